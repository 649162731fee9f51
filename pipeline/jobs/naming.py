"""The short names that users give to heuristics and experiments."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from db.records import LABELS
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, parse
from pipeline.text import tidy

GivenHeuristic = str | tuple[str, str]
"""`H` or `NAME=H`, as on the command line, or a pair of NAME and H."""

_LONGEST = 60
_NAME_AND_HEURISTIC = re.compile(r"([^=]+)=(.+)")


class NamedHeuristic(NamedTuple):
    formula: Formula
    short_name: str | None
    text: str
    """The formula as it was typed."""

    @property
    def name(self) -> str:
        return self.short_name or self.formula.name


def named_heuristics(domain: Domain, given: Iterable[GivenHeuristic]) -> list[NamedHeuristic]:
    """Each name once, with its first spelling. Two rows of one name would double every join."""
    by_name: dict[str, NamedHeuristic] = {}
    for each in given:
        new = _read(domain, each) if isinstance(each, str) else _named(domain, *each)
        if by_name.setdefault(new.name, new).formula.identity != new.formula.identity:
            raise InputError(f"{new.name!r} names both {by_name[new.name].text} and {new.text}")
    return list(by_name.values())


def short_name(text: str) -> str:
    name = tidy(text)
    if not (0 < len(name) <= _LONGEST and name.isprintable()):
        raise InputError(f"a name has 1 to {_LONGEST} printable characters, unlike {text[:99]!r}")
    if name == LABELS:
        raise InputError(f"{LABELS!r} is the name of a dataset's own labels; choose another")
    return name


def _read(domain: Domain, text: str) -> NamedHeuristic:
    """The whole text is tried first, since a file may be called `rate=0.1.csv`."""
    try:
        return NamedHeuristic(parse(domain, text), None, text)
    except InputError:
        if not (parts := _NAME_AND_HEURISTIC.fullmatch(text)):
            raise
    return _named(domain, parts[1], parts[2])


def _named(domain: Domain, name: str, text: str) -> NamedHeuristic:
    formula, name = parse(domain, text), short_name(name)
    if name == formula.name:
        return NamedHeuristic(formula, None, name)
    if name in domain.heuristics:
        raise InputError(f"{name!r} is a built-in heuristic; give {text} another name")
    return NamedHeuristic(formula, name, text)
