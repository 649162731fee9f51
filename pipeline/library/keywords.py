"""A keyword is the option of that name, and means the same in every call that takes it."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, TypeVar, get_args

from pipeline import errors
from pipeline.library import values
from pipeline.library.errors import plainly
from pipeline.search.domains.options import MOVE_CONVENTIONS

if TYPE_CHECKING:
    from pipeline.search.control import Limits

P = ParamSpec("P")
R = TypeVar("R")

Read = Callable[[Any], Any]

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


def _each(read: Read) -> Read:
    return lambda given: tuple(map(read, values.several(given)))


def _one_or_each(read: Read) -> Read:
    def read_all(given: Any) -> Any:
        is_one = isinstance(given, str) or not isinstance(given, Iterable)
        return read(given) if is_one else _each(read)(given)

    return read_all


_FROM_ZERO = partial(values.count, least=0)
_READERS: dict[str, Read] = {
    **dict.fromkeys(("sample", "per_depth", "max_nodes", "shard_rows"), values.count),
    **dict.fromkeys(("within", "max_depth", "trace"), _FROM_ZERO),
    **dict.fromkeys(("walk", "depths", "depth"), values.span),
    **dict.fromkeys(("name", "dataset", "pool", "query"), values.text),
    **dict.fromkeys(("exclude", "names"), _each(values.text)),
    "split": _each(partial(values.choice, among=values.SPLITS)),
    **dict.fromkeys(("workers", "concurrency"), partial(values.count, most=values.MOST_WORKERS)),
    "seed": _one_or_each(_FROM_ZERO),
    "weight": _one_or_each(values.amount),
    "batch_size": _one_or_each(values.count),
    "max_seconds": partial(values.amount, above_zero=True),
    "max_cost": values.amount,
    "max_memory": values.size,
    "moves": partial(values.choice, among=MOVE_CONVENTIONS),
    "file": values.path,
    "files": _each(values.path),
    "percentages": values.percentages,
    "status": _each(partial(values.choice, among=values.STATUSES)),
}


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Read its arguments by their names, and let only the library's own errors out."""
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    known = {each.name for each in parameters}
    for rest in (each for each in parameters if each.kind is each.VAR_KEYWORD):
        known |= get_args(rest.annotation)[0].__optional_keys__  # of Unpack[a TypedDict]

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> R:
        for unknown in sorted(keywords.keys() - known):
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown!r}")
        with plainly():
            named = zip(signature.parameters, args, strict=False)
            first = [read(name, value) for name, value in named]
            rest = {name: read(name, value) for name, value in keywords.items()}
            return function(*first, *args[len(first) :], **rest)

    return call


def read(name: str, value: Any, reader: Read | None = None) -> Any:
    """None leaves the default."""
    if value is None or not (reader := reader or _READERS.get(name)):
        return value
    try:
        return reader(value)
    except (errors.InputError, TypeError) as error:
        raise type(error)(f"{name}: {error}") from None


def limits_in(keywords: Mapping[str, Any]) -> "Limits":
    from pipeline.search.control import Limits

    return Limits(*map(keywords.get, LimitKeywords.__annotations__))


def besides_limits(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are given."""
    limits = LimitKeywords.__annotations__
    return {name: v for name, v in keywords.items() if name not in limits and v is not None}


def cores(workers: int | None = None) -> int:
    """As many as were asked for, or else all."""
    from pipeline import host

    return workers or host.cores()
