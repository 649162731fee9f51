"""What can be checked: built-ins, functions and predictions, under max, sum and scaling."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files.text import plain_name
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import require_patterns
from pipeline.search.methods import resolve_heuristic
from pipeline.search.plugins import file_of, require_distinct
from pipeline.text import listed, number

BUILT_IN, FUNCTION, PREDICTIONS = "built-in", "function", "predictions"
PREDICTION_SUFFIXES = (".csv", ".tsv", ".parquet", ".npz")

_LONGEST = 1000
_DEEPEST = 20
_LARGEST = 1e150
"""An estimate of this size can still be scaled by any factor, or summed over any dataset."""
_FACTOR = r"([+-]?(?:[0-9]{1,15}\.?[0-9]*|\.[0-9]+)(?:[eE]-?[0-9]{1,2})?)"


class Formula(NamedTuple):
    """A leaf has a `name`, which ends in a digest if it comes from a file."""

    kind: str
    name: str = ""
    parts: tuple["Formula", ...] = ()
    factor: float = 1.0

    def __str__(self) -> str:
        """The same for two formulas only if they are the same heuristic."""
        if self.kind == "scale":
            return f"{number(self.factor)}*{self.parts[0]}"
        return self.name or f"{self.kind}({','.join(map(str, self.parts))})"

    def leaves(self) -> Iterator["Formula"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    def evaluate(self, leaf: Callable[["Formula"], Array]) -> Array:
        """NaN, a missing prediction, carries through."""
        values = self._combine(leaf)
        sizes = np.abs(values)
        if np.any((sizes > _LARGEST) & (sizes < np.inf)):
            raise InputError(f"{self} gives estimates beyond {_LARGEST:g}, too large to add up")
        return values

    def _combine(self, leaf: Callable[["Formula"], Array]) -> Array:
        if not self.parts:
            return leaf(self)
        values = [part.evaluate(leaf) for part in self.parts]
        if self.kind == "scale":
            return self.factor * values[0]
        return reduce(np.maximum if self.kind == "max" else np.add, values)

    def dumps(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @classmethod
    def loads(cls, text: str) -> "Formula":
        def build(kind: str, name: str, parts: list[Any], factor: float) -> Formula:
            return cls(kind, name, tuple(build(*part) for part in parts), factor)

        return build(*json.loads(text))


class Parser:
    """Reads formulas for one domain, and remembers the files that they name."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.files: dict[Formula, Path] = {}

    def parse(self, text: str) -> Formula:
        if len(text) > _LONGEST or not text.isprintable():
            raise InputError(f"a heuristic is at most {_LONGEST} printable characters")
        formula = self._parse(text, 0)
        formula.evaluate(lambda _: np.ones(1))  # refuses factors that are too large by themselves
        return formula

    def _parse(self, text: str, depth: int) -> Formula:
        def each(texts: list[str]) -> tuple[Formula, ...]:
            return tuple(sorted((self._parse(part, depth + 1) for part in texts), key=str))

        text = text.strip()
        if depth > _DEEPEST:
            raise InputError(f"a heuristic is nested at most {_DEEPEST} deep")
        # A name or a file may have brackets or signs of its own.
        if text in self._domain.heuristics or os.path.isfile(file_of(text) or text):  # noqa: PTH113
            return self._leaf(text)
        if len(terms := _split(text, "+")) > 1:
            return Formula("sum", parts=each(terms))
        if match := re.fullmatch(rf"{_FACTOR}\s*\*(.+)", text):
            return Formula("scale", parts=each([match[2]]), factor=float(match[1]))
        if match := re.fullmatch(rf"(.+)\*\s*{_FACTOR}", text):
            return Formula("scale", parts=each([match[1]]), factor=float(match[2]))
        if match := re.fullmatch(r"(max|sum)\s*\((.*)\)", text):
            return Formula(match[1], parts=each(_split(match[2], ",")))
        if text.startswith("(") and text.endswith(")"):
            return self._parse(text[1:-1], depth + 1)
        return self._leaf(text)

    def _leaf(self, text: str) -> Formula:
        domain = self._domain
        if text in domain.heuristics:
            return Formula(BUILT_IN, text)
        if path := file_of(text):
            leaf = Formula(FUNCTION, resolve_heuristic(domain, text))
            require_distinct([self.files.get(leaf, path), path])
        elif plain_name(path := Path(text).expanduser()).suffix.lower() in PREDICTION_SUFFIXES:
            leaf = Formula(PREDICTIONS, f"{path.name}@{_digest(path)}")
        else:
            if text == "pdb" and isinstance(domain, TileDomain):
                require_patterns(domain.tiles)
            function = ["FILE.py:FUNCTION"] if isinstance(domain, TileDomain) else []
            others = ["FILE.csv, .parquet or .npz", "max(a,b)", "sum(a,b)", "2*a"]
            choices = listed([*built_ins(domain), *function, *others])
            raise InputError(f"unknown heuristic {text!r} for {domain.name}; use {choices}")
        self.files[leaf] = path
        return leaf


def leaves_of(formulas: Iterable[Formula], kind: str) -> list[Formula]:
    """Each once, in the order of first mention."""
    found = (leaf for formula in formulas for leaf in formula.leaves() if leaf.kind == kind)
    return list(dict.fromkeys(found))


def coded(formulas: Sequence[Formula]) -> list[str]:
    """The heuristics that may be users' code. In a user's domain, the built-ins are."""
    return [leaf.name for kind in (BUILT_IN, FUNCTION) for leaf in leaves_of(formulas, kind)]


def built_ins(domain: Domain) -> list[str]:
    return sorted(domain.heuristics, key=lambda name: name == "pdb")


def _split(text: str, mark: str) -> list[str]:
    """At the marks that are outside all brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == mark and not depth:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
