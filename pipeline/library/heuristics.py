"""From heuristics as a program gives them to the text that the rest of hstar reads.

A callable is registered for the length of a `with` block, and its text refers to it there.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pipeline.errors import InputError
from pipeline.library import values
from pipeline.library.fingerprint import fingerprint
from pipeline.library.keywords import Heuristic, Heuristics
from pipeline.library.models import Model
from pipeline.search.plugins import blame, live

if TYPE_CHECKING:
    from pipeline.jobs.naming import GivenHeuristic


@contextmanager
def as_text(heuristic: Heuristic | None) -> Iterator[str | None]:
    """For a call that stores nothing."""
    if not callable(heuristic):
        yield None if heuristic is None else values.text(heuristic)
        return
    with _registered(_name_of(heuristic), heuristic, lambda *_: secrets.token_hex(32)) as text:
        yield text


@contextmanager
def named_as_text(heuristics: Heuristics | None) -> "Iterator[list[GivenHeuristic]]":
    """For a call that stores results under their names."""
    from pipeline.jobs.naming import short_name  # with the database, which `solve` does without

    named: list[tuple[str | None, Heuristic]]
    if isinstance(heuristics, Mapping) and not callable(heuristics):
        named = list(heuristics.items())
    else:
        named = [(_name_of(h) if callable(h) else None, h) for h in values.several(heuristics)]
    named = [(name if name is None else short_name(values.text(name)), h) for name, h in named]
    names = [name for name, _ in named if name]
    for twice in (name for name in names if names.count(name) > 1):
        raise InputError(f"two heuristics are called {twice}; name them, as in {{'a': f, 'b': g}}")
    with ExitStack() as stack:
        given: list[GivenHeuristic] = []
        for name, each in named:
            if callable(each):
                text = stack.enter_context(_registered(str(name), each, fingerprint))
            else:
                text = values.text(each)
            given.append((name, text) if name else text)
        yield given


def has_callable(heuristics: object) -> bool:
    each = heuristics.values() if isinstance(heuristics, Mapping) else heuristics
    return any(map(callable, values.several(each)))


@contextmanager
def _registered(
    name: str, function: Callable[..., Any], digest: Callable[..., str]
) -> Iterator[str]:
    with Model.of(function) as model, live.offered(name, digest(name, function), model) as text:
        try:
            yield text
        except InputError as error:
            if live.PREFIX + name not in str(error):
                raise
            # As the cause, the callable's own error shows the user the line at fault.
            causes = (each for each in model.errors if f"{name} raised {blame(each)}" in str(error))
            message = str(error).replace(text, name).replace(live.PREFIX + name, name)
            raise InputError(message) from next(causes, error.__cause__)


def _name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
