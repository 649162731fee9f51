"""From heuristics as a program gives them to the text that the rest of hstar reads."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from db.records import without_digests
from pipeline.errors import InputError
from pipeline.jobs.naming import GivenHeuristic, short_name
from pipeline.library import values
from pipeline.library.fingerprint import fingerprint
from pipeline.library.keywords import Heuristic, Heuristics
from pipeline.library.models import Model
from pipeline.search.plugins import blame, live


@contextmanager
def spelled(heuristic: Heuristic | None) -> Iterator[str | None]:
    """For a call that stores nothing."""
    if not callable(heuristic):
        yield None if heuristic is None else values.text(heuristic)
        return
    with _offering(_name_of(heuristic), heuristic, lambda *_: secrets.token_hex(32)) as text:
        yield text


@contextmanager
def all_spelled(heuristics: Heuristics | None) -> Iterator[list[GivenHeuristic]]:
    """For a call that stores results under their names."""
    named: list[tuple[str | None, Heuristic]]
    if isinstance(heuristics, Mapping) and not callable(heuristics):
        named = [(short_name(values.text(name)), each) for name, each in heuristics.items()]
    else:
        named = [(_name_of(h) if callable(h) else None, h) for h in values.several(heuristics)]
    names = [name for name, _ in named if name]
    for twice in (name for name in names if names.count(name) > 1):
        raise InputError(f"two heuristics are called {twice}; name them, as in {{'a': f, 'b': g}}")
    with ExitStack() as stack:
        given: list[GivenHeuristic] = []
        for name, each in named:
            if callable(each):
                text = stack.enter_context(_offering(str(name), each, fingerprint))
            else:
                text = values.text(each)
            given.append((name, text) if name else text)
        yield given


def has_callable(heuristics: object) -> bool:
    each = heuristics.values() if isinstance(heuristics, Mapping) else heuristics
    return any(map(callable, values.several(each)))


@contextmanager
def _offering(name: str, function: Callable[..., Any], digest: Callable[..., str]) -> Iterator[str]:
    with Model.of(function) as model, live.offered(name, digest(name, function), model) as text:
        try:
            yield text
        except InputError as error:
            if live.PREFIX + name not in str(error):
                raise
            # Its traceback shows the user the line at fault.
            causes = (each for each in model.errors if f"{name} raised {blame(each)}" in str(error))
            message = without_digests(str(error)).replace(live.PREFIX + name, name)
            raise InputError(message) from next(causes, error.__cause__)


def _name_of(function: object) -> str:
    return short_name(getattr(function, "__name__", type(function).__name__).strip("<>"))
