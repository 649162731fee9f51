"""Train, validation and test splits.

Each instance falls in one of a hundred buckets, and a split is a range of buckets. A board's
bucket depends only on the board and the goal, and is shared by its mirror images. So it is the
same in every dataset, whatever is added, and a test board is never another dataset's training.
"""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import from_states
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.space import fingerprints

SPLITS = ("train", "validation", "test")
BUCKETS = 100
PERCENTAGES = (80, 10, 10)
"""The default, which the view `labels` shows."""


def buckets_of(domain: Domain, states: Sequence[str]) -> list[int]:
    if isinstance(domain, TileDomain):
        return list(board_buckets(domain.tiles, from_states(states, domain.tiles.cells)).tolist())
    return [int.from_bytes(hashlib.sha256(state.encode()).digest()) % BUCKETS for state in states]


def board_buckets(puzzle: Puzzle, boards: Boards) -> Array:
    return symmetric_fingerprints(puzzle, boards) % BUCKETS


def symmetric_fingerprints(puzzle: Puzzle, boards: Boards) -> Array:
    """A number for each board that its mirror images share."""
    prints = [fingerprints(image, "split") for image in puzzle.mirror_images(boards)]
    return np.asarray(np.min(prints, axis=0))


def splits_of(buckets: Array, percentages: Sequence[int]) -> Array:
    """Places in SPLITS."""
    return np.searchsorted(np.cumsum(percentages), buckets, side="right")


@cache
def split_of(bucket: int) -> str:
    return SPLITS[int(splits_of(np.array(bucket), PERCENTAGES))]
