"""A *live* function is one that a Python program hands to the library, such as a model in memory.

It is written `python:NAME@DIGEST` wherever a heuristic is, and only the process that offers it can
load it. hstar cannot see all that it depends on, so it counts as a plug-in with a blind spot: no
stored result ever stands in for a call to it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pipeline.errors import UnfitHostError
from pipeline.search.plugins.watching import Watch

T = TypeVar("T")

PLACE = "python"
PREFIX = f"{PLACE}:"

_offers: list[tuple[str, Callable[..., Any]]] = []


@contextmanager
def offered(name: str, digest: str, function: Callable[..., Any]) -> Iterator[str]:
    """The heuristic's text, which is good until the block ends."""
    _offers.append(offer := (digest, function))
    try:
        yield f"{PREFIX}{name}@{digest}"
    finally:
        _offers.remove(offer)


def find(name: str, digest: str) -> Callable[..., Any]:
    if function := dict(_offers).get(digest):
        return function
    raise UnfitHostError(f"{name} is a function of the Python program that began this work")


class Unwatched(Watch):
    """What it reads is its program's business, and watching would reload that program's modules."""

    def __init__(self, name: str) -> None:
        self._unseen, self._is_declared = f"{name} is a live function", False
        self._inputs, self._sources, self._changed = {}, {}, None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)
