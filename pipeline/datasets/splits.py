"""Train, validation and test splits.

Each instance falls in one of a hundred buckets, and a split is a range of buckets. A state's
bucket depends only on the state and the goal, and is shared by its mirror images. So it is the
same in every dataset, whatever is added, and a test state is never another dataset's training.
"""

import hashlib
from collections.abc import Sequence
from functools import cache, reduce

import numpy as np

from db.splits import PERCENTAGES, SPLITS
from pipeline.search.arrays import Array, States
from pipeline.search.domain import Domain
from pipeline.search.draws import fingerprints
from pipeline.search.space import Space

BUCKETS = 100


def buckets_of(domain: Domain, states: Sequence[str]) -> list[int]:
    if space := domain.space:
        return list(buckets_in(space, space.read(states)).tolist())
    return [int.from_bytes(hashlib.sha256(state.encode()).digest()) % BUCKETS for state in states]


def buckets_in(space: Space, states: States) -> Array:
    words = space.invariants(states)
    return (symmetric_fingerprints(space, states) if words is None else words) % BUCKETS


def symmetric_fingerprints(space: Space, states: States) -> Array:
    """A number for each state that its mirror images share."""
    prints = (fingerprints(image, "split") for image in space.images(states))
    return np.asarray(reduce(np.minimum, prints))


def splits_of(buckets: Array, percentages: Sequence[int]) -> Array:
    """Places in SPLITS."""
    return np.searchsorted(np.cumsum(percentages), buckets, side="right")


@cache
def split_of(bucket: int) -> str:
    return SPLITS[int(splits_of(np.array(bucket), PERCENTAGES))]
