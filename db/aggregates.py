"""PostgreSQL's statistics for SQLite, with the same spelling and the same definitions."""

import math
import re
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

_TOKENS = re.compile(
    r"""
    '[^']*' | "[^"]*" | `[^`]*` | \[[^]]*] | --[^\n]* | /\*.*?\*/
    | (?P<ordering> \) \s* WITHIN \s+ GROUP \s* \( \s* ORDER \s+ BY \b )
    | (?P<ascending> \b ASC \s* (?=\)) )
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def for_sqlite(query: str) -> str:
    """It cannot parse `f(a) WITHIN GROUP (ORDER BY b)`, so it gets `f(a, NULL, b)`.

    The null sets these apart from the functions of two arguments that some builds have.
    """
    return _TOKENS.sub(_respelled, query)


def _respelled(token: re.Match[str]) -> str:
    """ASC, which no argument may have, is the default wherever it ends a bracket."""
    return ", NULL," if token["ordering"] else "" if token["ascending"] else token[0]


def add_to(connection: sqlite3.Connection) -> list[str]:
    """Returns a list that gets the reason when one refuses its values, which SQLite would lose."""
    refusals: list[str] = []

    def add(name: str, arguments: int, kind: Callable[..., Any], *settings: Any) -> None:
        def refuse(reason: str) -> NoReturn:
            refusals.append(f"{name} {reason}")
            raise ValueError(reason)

        connection.create_aggregate(name, arguments, partial(kind, refuse, *settings))

    for name in ("variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop"):
        add(name, 1, _Spread, name.startswith("stddev"), not name.endswith("pop"))
    add("percentile_cont", 3, _Percentile, _interpolated)
    add("percentile_disc", 3, _Percentile, _first_reaching)
    return refusals


@dataclass(slots=True)
class _Spread:
    """Welford's method, which loses no digits to a large mean."""

    refuse: Callable[[str], NoReturn]
    takes_root: bool
    is_sample: bool
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def step(self, value: Any) -> None:
        if isinstance(value, str | bytes):
            self.refuse("takes numbers")
        if value is not None:
            self.count += 1
            gap = value - self.mean
            self.mean += gap / self.count
            self.squares += gap * (value - self.mean)

    def finalize(self) -> float | None:
        if self.count <= self.is_sample:
            return None
        variance = self.squares / (self.count - self.is_sample)
        return math.sqrt(variance) if self.takes_root else variance


@dataclass(slots=True)
class _Percentile:
    refuse: Callable[[str], NoReturn]
    choose: Callable[[list[Any], float], Any]
    share: Any = None
    values: list[Any] = field(default_factory=list)

    def step(self, share: Any, _: None, value: Any) -> None:
        if value is not None:
            if self.values and share != self.share:
                self.refuse("takes one share for a whole group")
            self.share = share
            self.values.append(value)

    def finalize(self) -> Any:
        if self.share is None:
            return None
        if isinstance(self.share, str | bytes) or not 0 <= self.share <= 1:
            self.refuse(f"takes a share between 0 and 1, not {self.share!r}")
        try:
            self.values.sort()
            return self.choose(self.values, self.share)
        except TypeError:
            self.refuse("takes numbers")


def _interpolated(values: list[float], share: float) -> float:
    rank = share * (len(values) - 1)
    below, above = values[math.floor(rank)], values[math.ceil(rank)]
    return below + rank % 1 * (above - below)


def _first_reaching(values: list[Any], share: float) -> Any:
    return values[max(math.ceil(share * len(values)), 1) - 1]
