"""The boards at each exact distance from the goal, for as deep as memory allows."""

from collections.abc import Iterator

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.domains.tiles.puzzle import Puzzle

_LARGEST_EXPANDED_BYTES = 16_000_000
"""Fixed, and not a share of this host's memory, so that a sample is the same everywhere."""


def layers(puzzle: Puzzle) -> Iterator[Boards]:
    """From depth 0. They end with an empty layer if the space is exhausted, and otherwise
    with one that is too large to expand.
    """
    layer = np.array([puzzle.goal], np.uint8)
    previous = _keys(layer)
    while True:
        yield layer
        if not 0 < layer.nbytes <= _LARGEST_EXPANDED_BYTES:
            return
        # A move changes the distance by exactly 1, so a child is new unless it is a step back.
        children = puzzle.successors(layer)[1]
        keys, firsts = np.unique(_keys(children), return_index=True)
        is_new = previous.take(np.searchsorted(previous, keys), mode="clip") != keys
        previous, layer = _keys(layer), children[firsts[is_new]]


def _keys(boards: Boards) -> Array:
    """One value for each board, and never the same for two. Words sort much faster than bytes."""
    cells = boards.shape[1]
    if cells > 16:
        return np.ascontiguousarray(boards).view(f"V{cells}").ravel()
    places = np.uint64(16) ** np.arange(cells, dtype=np.uint64)[::-1]
    return np.asarray(np.einsum("bc,c->b", boards, places, dtype=np.uint64))
