"""How many states of a space lie at each distance from the goal."""

import itertools
from contextlib import suppress
from typing import NamedTuple

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.control import StopFlag
from pipeline.search.space import Space

_QUICK_BYTES, _PATIENT_BYTES = 8_000_000, 100_000_000
_SORTING_OVERHEAD = 8
"""Finding a layer's new states takes this many times the memory of all its parents."""


class Depths(NamedTuple):
    counts: list[int]
    is_whole: bool
    """Whether no state lies deeper."""


def count_depths(space: Space, deepest: int | None) -> Depths:
    """A space that is too large to list is counted for some seconds, or else down to `deepest`."""
    if deepest is not None:
        quick = _by_layers(space, deepest, _QUICK_BYTES)
        if quick.is_whole or len(quick.counts) > deepest:
            return quick
    with suppress(InputError):
        counts = space.depth_counts(StopFlag())
        shown = counts if deepest is None else counts[: deepest + 1]
        return Depths(shown, shown == counts)
    room = host.free_memory() // _SORTING_OVERHEAD
    return _by_layers(space, deepest, min(room, _PATIENT_BYTES) if deepest is None else room)


def _by_layers(space: Space, deepest: int | None, most_bytes: int) -> Depths:
    layers = itertools.islice(space.layers(most_bytes), None if deepest is None else deepest + 1)
    counts = list(map(len, layers))
    return Depths(list(filter(None, counts)), not counts[-1] or sum(counts) == space.size)
