"""A permutation puzzle's solvable states, in a seeded shuffle that needs no list of them."""

import math

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.group import Group
from pipeline.search.draws import feistel, fingerprints, keys_of, scramble

_MOST_SHUFFLED = 2**60
_LEAST_HALF, _ROUNDS = 8, 24
_FEWEST_DRAWS, _MOST_DRAWS = 1024, 1 << 18
_DRAWS_A_STATE = 100
"""Drawing all of n states takes about ln n for each."""
_NEVER_REPEATS = 10**30


class Shuffle:
    """A uniform element of the group makes a uniform state of the goal."""

    def __init__(self, group: Group, seed: int) -> None:
        self._group, self._seed = group, seed
        self._drawn = 0
        self._firsts, self._seen = np.empty(0, np.uint64), np.empty(0, np.uint64)
        """The draws that were no repeat, and their sorted fingerprints."""

    def states(self, start: int, stop: int) -> States:
        group, places = self._group, np.arange(start, stop, dtype=np.uint64)
        if group.size == group.order:
            return group.states(self._distinct_elements(places))
        if (group.size or 0) < _NEVER_REPEATS:
            while len(self._firsts) < stop:
                self._draw_more(stop)
            places = self._firsts[start:stop]
        return group.states(self._independent_elements(places))

    def _independent_elements(self, places: Array) -> Array:
        radices = np.array(self._group.radices, np.uint64)
        keys = keys_of(f"element {self._seed}", 1 + len(radices))
        return np.asarray(scramble(scramble(places + keys[0])[:, None] + keys[1:]) % radices)

    def _distinct_elements(self, places: Array) -> Array:
        """As many digits as fit a word are those of a shuffled number, and so never repeat."""
        digits, radices = self._independent_elements(places), self._group.radices.copy()
        while math.prod(radices) > _MOST_SHUFFLED:
            radices.pop()
        digits[:, : len(radices)] = mixed_radix(self._shuffled(places, math.prod(radices)), radices)
        return digits

    def _shuffled(self, places: Array, size: int) -> Array:
        """A Feistel network permutes a square of numbers, and is repeated until one is in range."""
        if len(places) and places[-1] >= size:
            raise ValueError(f"a shuffle of {size} states has no place {places[-1]}")
        half = max(math.isqrt(size - 1) + 1, _LEAST_HALF)
        keys = keys_of(f"shuffle {self._seed}", _ROUNDS)
        numbers, rest = places.copy(), np.arange(len(places))
        while len(rest):
            high, low = np.divmod(numbers[rest], half)
            high, low = feistel(high, low, (half, half), keys)
            numbers[rest] = high * half + low
            rest = rest[numbers[rest] >= size]
        return numbers

    def _draw_more(self, wanted: int) -> None:
        """Where many elements make one state, a repeat is known only by remembering the others."""
        if self._drawn > _DRAWS_A_STATE * wanted:
            raise InputError(f"found only {len(self._firsts):,} states, not {wanted:,}")
        count = min(max(self._drawn, _FEWEST_DRAWS), _MOST_DRAWS)
        draws = np.arange(self._drawn, self._drawn + count, dtype=np.uint64)
        states = self._group.states(self._independent_elements(draws))
        prints, firsts = np.unique(fingerprints(states, "repeat"), return_index=True)
        slots = np.searchsorted(self._seen, prints)
        is_new = slots == np.searchsorted(self._seen, prints, "right")
        self._seen = np.insert(self._seen, slots[is_new], prints[is_new])
        self._firsts = np.append(self._firsts, draws[np.sort(firsts[is_new])])
        self._drawn += count


def mixed_radix(numbers: Array, radices: list[int]) -> Array:
    digits = np.empty((len(numbers), len(radices)), numbers.dtype)
    for level, radix in reversed(list(enumerate(radices))):
        numbers, digits[:, level] = np.divmod(numbers, radix)
    return digits
