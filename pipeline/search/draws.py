"""Random numbers addressed by seed and index, from no generator that a library might change."""

import hashlib

import numpy as np

from pipeline.search.arrays import Array, States


def uniform(seed: int, index: int | str, count: int) -> Array:
    """`count` numbers from 0 up to 1."""
    stream = hashlib.shake_256(f"{seed}:{index}".encode()).digest(8 * count)
    return np.asarray((np.frombuffer(stream, "<u8") >> 11) * 2.0**-53)


def below(bound: int, seed: int, index: int | str, count: int) -> Array:
    """`count` whole numbers from 0 up to `bound`."""
    return (uniform(seed, index, count) * bound).astype(np.int64)


def keys_of(seed: int | str, count: int) -> Array:
    return np.frombuffer(hashlib.shake_256(str(seed).encode()).digest(8 * count), "<u8")


def fingerprints(states: States, seed: int | str) -> Array:
    """A random word for each state, which depends on nothing but the state and the seed."""
    keys = keys_of(seed, states.shape[1])
    return scramble(np.einsum("bc,c->b", states, keys, dtype=np.uint64))


def feistel(high: Array, low: Array, sizes: tuple[int, int], keys: Array) -> tuple[Array, Array]:
    """A seeded bijection of the pairs below `sizes`, with one round for each key.

    So a sample has no repeats and needs no memory, and any part of it can be drawn alone. The
    rounds add, since an exclusive or would give only the even permutations.
    """
    for high_key, low_key in keys.reshape(-1, 2):
        high = (high + scramble(low + high_key) % sizes[0]) % sizes[0]
        low = (low + scramble(high + low_key) % sizes[1]) % sizes[1]
    return high, low


def scramble(words: Array) -> Array:
    """The output function of SplitMix64."""
    words = (words ^ words >> 30) * 0xBF58476D1CE4E5B9
    words = (words ^ words >> 27) * 0x94D049BB133111EB
    return np.asarray(words ^ words >> 31)
