"""The language of heuristics: built-ins, functions and predictions, under max, sum and scaling."""

import hashlib
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files.reading import plain_name
from pipeline.search.arrays import Array
from pipeline.search.combined import Greater, Scaled, Sum
from pipeline.search.domain import Domain
from pipeline.search.partitions import Partition
from pipeline.search.plugins import file_of, pin, require_distinct
from pipeline.search.problem import Heuristic
from pipeline.search.tables import PDB
from pipeline.text import listed, number

BUILT_IN, FUNCTION, PREDICTIONS = "built-in", "function", "predictions"
PREDICTION_SUFFIXES = (".csv", ".tsv", ".parquet", ".npz")

_LONGEST = 1000
_DEEPEST = 20
_LARGEST = 1e150
"""An estimate of this size can still be scaled by any factor, or summed over any dataset."""
_FACTOR = r"([+-]?(?:[0-9]{1,16}\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)"


class Formula(NamedTuple):
    kind: str
    leaf: str = ""
    """A leaf's identity, which ends in a digest if it comes from a file."""
    parts: tuple["Formula", ...] = ()
    factor: float = 1.0
    typed: str = ""
    """A leaf from a file, as the user named it."""

    @property
    def identity(self) -> str:
        """The same for two formulas only if they are the same heuristic. It parses back."""
        return self._spelled(lambda leaf: leaf.leaf)

    @property
    def name(self) -> str:
        """What every view calls it, however it was spaced or ordered."""
        return self._spelled(lambda leaf: leaf.typed or leaf.leaf)

    @property
    def path(self) -> Path:
        return file_of(self.typed) or Path(self.typed).expanduser()

    def leaves(self) -> Iterator["Formula"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    def evaluate(self, leaf: Callable[["Formula"], Array]) -> Array:
        """Its values for many states, from those of each leaf. A missing one, NaN, stays so."""

        def bounded(values: Array) -> Array:
            if np.any(((sizes := np.abs(values)) > _LARGEST) & (sizes < np.inf)):
                raise InputError(
                    f"{self.name} gives estimates beyond {_LARGEST:g}, too large to add up"
                )
            return values

        # Each product is checked, since a further factor could make it infinite.
        return bounded(self._fold(leaf, np.maximum, np.add, lambda a, b: bounded(a * b)))

    def compose(self, leaf: Callable[["Formula"], Heuristic]) -> Heuristic:
        """It as the heuristic of a search, from that of each leaf."""
        composed: Heuristic = self._fold(leaf, Greater, Sum, Scaled)
        return composed

    def is_admissible(self, domain: Domain) -> bool:
        """Each part is worth at most so many times the true cost, and the whole at most once."""

        def worth(leaf: Formula) -> float:
            # The only built-ins that a domain does not list are partitions of its tables.
            is_known = leaf.kind == BUILT_IN and domain.heuristics.get(leaf.leaf, True)
            return int(leaf.leaf != "zero") if is_known else math.inf

        def scaled(factor: float, part: Any) -> Any:
            return math.inf if factor < 0 or part == math.inf else Fraction(str(factor)) * part

        return bool(self._fold(worth, max, lambda a, b: a + b, scaled) <= 1)

    def dumps(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @classmethod
    def loads(cls, text: str) -> "Formula":
        def build(kind: str, leaf: str, parts: list[Any], *rest: Any) -> Formula:
            return cls(kind, leaf, tuple(build(*part) for part in parts), *rest)

        return build(*json.loads(text))

    def _fold(self, leaf: Any, greater: Any, plus: Any, times: Any) -> Any:
        if not self.parts:
            return leaf(self)
        parts = [part._fold(leaf, greater, plus, times) for part in self.parts]
        if self.kind == "scale":
            return times(self.factor, parts[0])
        return reduce(greater if self.kind == "max" else plus, parts)

    def _spelled(self, leaf: Callable[["Formula"], str]) -> str:
        parts = ",".join(part._spelled(leaf) for part in self.parts)
        if self.kind == "scale":
            return f"{number(self.factor)}*{parts}"
        return f"{self.kind}({parts})" if self.parts else leaf(self)


def parse(domain: Domain, text: str | None) -> Formula:
    """What a user typed, or an identity. None is the heuristic of an uninformed search."""
    if text is not None and not (len(text) <= _LONGEST and text.isprintable()):
        raise InputError(f"a heuristic is at most {_LONGEST} printable characters")
    formula = _parse(domain, "zero" if text is None else text, 0)
    formula.evaluate(lambda _: np.ones(1))  # refuses factors that are too large by themselves
    return formula


def leaves_of(formulas: Iterable[Formula], kind: str) -> list[Formula]:
    """The leaves of one kind, each once, in the order of first mention."""
    found = (leaf for formula in formulas for leaf in formula.leaves() if leaf.kind == kind)
    return list(dict.fromkeys(found))


def files_to_run(formulas: Iterable[Formula]) -> list[Path]:
    """The Python files that the user named in these formulas, and so allows to run here."""
    paths = [leaf.path for leaf in leaves_of(formulas, FUNCTION) if leaf.typed]
    require_distinct(paths)
    return paths


def partitions_of(domain: Domain, formulas: Iterable[Formula]) -> list[Partition]:
    """One for each leaf that reads tables. Without a space, `pdb` is a name like any other."""
    leaves = leaves_of(formulas, BUILT_IN) if domain.space else []
    return [partition for each in leaves if (partition := Partition.parse(each.leaf)) is not None]


def uses_tables(domain: Domain, formulas: Iterable[Formula]) -> bool:
    return bool(partitions_of(domain, formulas))


def built_ins(domain: Domain) -> list[str]:
    return sorted(domain.heuristics, key=lambda name: name == PDB)


def _parse(domain: Domain, text: str, depth: int) -> Formula:
    def each(texts: list[str]) -> list[Formula]:
        parts = (_parse(domain, part, depth + 1) for part in texts)
        return sorted(parts, key=lambda part: part.identity)

    text = text.strip()
    if depth > _DEEPEST:
        raise InputError(f"a heuristic is nested at most {_DEEPEST} deep")
    scaling = re.fullmatch(rf"{_FACTOR}\s*\*(.+)", text)
    is_identity = re.search("@[0-9a-f]{64}$", text)
    # A name or a file may have brackets or signs of its own.
    is_file = os.path.isfile(file_of(text) or text) or (is_identity and not scaling)  # noqa: PTH113
    if text in domain.heuristics or is_file:
        return _leaf(domain, text)
    if not is_identity and len(terms := _split(text, "+")) > 1:
        return Formula("sum", parts=tuple(each(terms)))
    if scaling:
        return Formula("scale", parts=tuple(each([scaling[2]])), factor=float(scaling[1]))
    if match := re.fullmatch(rf"(.+)\*\s*{_FACTOR}", text):
        return Formula("scale", parts=tuple(each([match[1]])), factor=float(match[2]))
    if match := re.fullmatch(r"(max|sum)\s*\((.*)\)", text):
        parts = each(_split(match[2], ","))
        parts = list(dict.fromkeys(parts)) if match[1] == "max" else parts
        return Formula(match[1], parts=tuple(parts)) if len(parts) > 1 else parts[0]
    if text.startswith("(") and text.endswith(")"):
        return _parse(domain, text[1:-1], depth + 1)
    return _leaf(domain, text)


def _leaf(domain: Domain, text: str) -> Formula:
    if text in domain.heuristics:
        return Formula(BUILT_IN, text)
    if reference := pin(text):
        if not domain.space:
            choices = listed(list(domain.heuristics))
            raise InputError(f"FILE.py:FUNCTION takes a puzzle's states; use {choices}")
        return Formula(FUNCTION, str(reference), typed=text if file_of(text) else "")
    if plain_name(path := Path(text)).suffix.lower() in PREDICTION_SUFFIXES:
        return Formula(PREDICTIONS, f"{path.name}@{_digest(path.expanduser())}", typed=text)
    if domain.space and (partition := Partition.parse(text)):
        databases = domain.pattern_databases()  # says why, if there are none
        groups = databases.spelled(partition.groups) if partition.groups else ()
        return Formula(BUILT_IN, str(partition._replace(groups=tuple(groups))))
    function = ["pdb(1-3/4-6)"] * (PDB in domain.heuristics) + ["FILE.py:FUNCTION"]
    others = ["FILE.csv, .parquet or .npz", "max(a,b)", "sum(a,b)", "2*a"]
    choices = listed([*built_ins(domain), *(function if domain.space else []), *others])
    raise InputError(f"unknown heuristic {text!r} for {domain.name}; use {choices}")


def _split(text: str, mark: str) -> list[str]:
    """Split at each `mark` that is outside all brackets, and is not an exponent's sign."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == mark and not depth and not re.fullmatch(r"\s*[0-9.]+[eE]", pieces[-1]):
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
