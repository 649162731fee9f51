"""The keywords that the library's calls share. Each is the command's option of that name."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from pipeline.search.control import Limits

File = str | PathLike[str]
Names = str | Sequence[str]
Span = int | range | str
Tiles = str | Sequence[str | Sequence[int]]

Heuristic = File | Callable[[Any], Any]
"""What --heuristic takes, or a callable that gives a number for each row of an array of states."""
Heuristics = Heuristic | Sequence[Heuristic] | Mapping[str, Heuristic]
"""One, several, or several by name."""


class LimitKeywords(TypedDict, total=False):
    max_nodes: int | float | None
    max_seconds: float | None
    max_cost: float | None
    max_memory: int | str | None


class SearchKeywords(LimitKeywords, total=False):
    algorithm: str | None
    weight: float | None
    batch_size: int | None
    ties: str | None
    seed: int | None


class RunKeywords(LimitKeywords, total=False):
    algorithm: Names | None
    weight: float | Sequence[float] | None
    batch_size: int | Sequence[int] | None
    ties: Names | None
    seed: int | Sequence[int] | None


class LabelKeywords(LimitKeywords, total=False):
    files: File | Sequence[File]
    sample: int | float | None
    seed: int | None
    walk: Span | None
    backtrack: bool | None
    all: bool
    within: int | None
    per_depth: int | None
    depths: Span | None
    pool: str | None
    exclude: Names


class ExportKeywords(TypedDict, total=False):
    split: Names
    percentages: str | Sequence[int]
    status: Names
    depth: Span | None
    moves: str | None
    paths: bool
    disjoint: bool | None
    unfinished: bool


def limits_in(keywords: Mapping[str, Any]) -> "Limits":
    from pipeline.search.control import Limits

    return Limits(*map(keywords.get, LimitKeywords.__annotations__))


def given_besides_limits(keywords: Mapping[str, Any]) -> dict[str, Any]:
    limits = LimitKeywords.__annotations__
    return {name: v for name, v in keywords.items() if name not in limits and v is not None}


def cores(workers: int | None = None) -> int:
    """As many as were asked for, or else all."""
    from pipeline import host

    return workers or host.cores()
