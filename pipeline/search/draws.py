"""Random numbers addressed by seed and index, from no generator that a library might change."""

import hashlib

import numpy as np

from pipeline.search.arrays import Array


def uniform(seed: int, index: int | str, count: int) -> Array:
    """`count` numbers from 0 up to 1."""
    stream = hashlib.shake_256(f"{seed}:{index}".encode()).digest(8 * count)
    return np.asarray((np.frombuffer(stream, "<u8") >> 11) * 2.0**-53)


def below(bound: int, seed: int, index: int | str, count: int) -> Array:
    """`count` whole numbers from 0 up to `bound`."""
    return (uniform(seed, index, count) * bound).astype(np.int64)
