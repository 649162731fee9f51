"""The decorator of every public call. A keyword is read the same way in each call that takes it."""

import functools
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, ParamSpec, TypeVar, get_args

from pipeline import errors
from pipeline.library import values
from pipeline.library.errors import public_errors
from pipeline.library.keywords import RunKeywords
from pipeline.search.domains.options import MOVE_CONVENTIONS

P = ParamSpec("P")
R = TypeVar("R")

Read = Callable[[Any], Any]


def _each(read: Read) -> Read:
    return lambda given: tuple(map(read, values.several(given)))


_FROM_ZERO = partial(values.count, least=0)
_READERS: dict[str, Read] = {
    **dict.fromkeys(("sample", "per_depth", "max_nodes", "shard_rows"), values.count),
    **dict.fromkeys(("within", "max_depth", "trace"), _FROM_ZERO),
    **dict.fromkeys(("walk", "depths", "depth"), values.span),
    **dict.fromkeys(("name", "dataset", "pool", "query"), values.text),
    **dict.fromkeys(("exclude", "names"), _each(values.text)),
    "split": _each(partial(values.choice, among=values.SPLITS)),
    **dict.fromkeys(("workers", "concurrency"), partial(values.count, most=values.MOST_WORKERS)),
    "seed": _FROM_ZERO,
    "weight": values.amount,
    "batch_size": values.count,
    "max_seconds": partial(values.amount, above_zero=True),
    "max_cost": values.amount,
    "max_memory": values.size,
    "moves": partial(values.choice, among=MOVE_CONVENTIONS),
    "file": values.path,
    "files": _each(values.path),
    "percentages": values.percentages,
    "status": _each(partial(values.choice, among=values.STATUSES)),
}
_RUN_READERS = {name: _each(_READERS[name]) for name in ("seed", "weight", "batch_size")}
"""Only `run` takes several of these, and tries each."""


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Read its arguments by their names, and let only the library's own errors out."""
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    # The annotation of **keywords is Unpack[a TypedDict].
    shared = [get_args(each.annotation)[0] for each in parameters if each.kind is each.VAR_KEYWORD]
    known = set(signature.parameters).union(*(each.__optional_keys__ for each in shared))
    own = _RUN_READERS if RunKeywords in shared else {}

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> R:
        for unknown in sorted(keywords.keys() - known):
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown!r}")
        with public_errors():
            named = zip(signature.parameters, args, strict=False)
            first = [read(name, value) for name, value in named]
            rest = {name: read(name, value, own.get(name)) for name, value in keywords.items()}
            return function(*first, *args[len(first) :], **rest)

    return call


def read(name: str, value: Any, reader: Read | None = None) -> Any:
    """By `reader`, or else by the reader for that name. None stays None, for the default."""
    if value is None or not (reader := reader or _READERS.get(name)):
        return value
    try:
        return reader(value)
    except (errors.InputError, TypeError) as error:
        raise type(error)(f"{name}: {error}") from None
