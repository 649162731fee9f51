"""A number for each look that one set of pieces can have, once the pieces are *coloured*.

A colouring has a letter for each piece, in the goal's order. Pieces with the same letter look
alike, and a capital also shows its twist. So `AAAABBBB` shows which of a cube's corners are in the
top layer, and how each is twisted.

Each place then shows a *symbol*. A *key* has the symbols of half of the places as the digits of its
upper bits, and those of the rest in its lower. So a key is a sum of one weight for each
piece, and a move or a symmetry is only another array of weights. Two small arrays turn a key into
its number:

    number = offsets[upper half] + ranks[lower half]
"""

import math
from collections import Counter
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.permutation.patterns.points import Points
from pipeline.search.intrinsics import signed, unsigned


class Numbering(NamedTuple):
    offsets: Array
    ranks: Array
    lower_bits: int


class KeyMap(NamedTuple):
    """What each half of a key adds to the key of its image."""

    upper: Array
    lower: Array


class _Halves(NamedTuple):
    lowers: Array
    """The lower halves, sorted by the colours and the twist that they hold."""
    ranks: Array
    """For each lower half, how many that hold the same come before it."""
    firsts: Array
    counts: Array
    """For each upper half, the run of `lowers` that fit it."""


@inlined
def number_of(numbering: Numbering, key: int) -> int:
    upper, lower = _split(numbering, key)
    return signed(numbering.offsets[upper]) + signed(numbering.ranks[lower])


@inlined
def number_of_image(numbering: Numbering, key_map: KeyMap, key: int) -> int:
    upper, lower = _split(numbering, key)
    return number_of(numbering, key_map.upper[upper] + key_map.lower[lower])


@inlined
def _split(numbering: Numbering, key: int) -> tuple[int, int]:
    return unsigned(key >> numbering.lower_bits), unsigned(key & (1 << numbering.lower_bits) - 1)


class Coordinate:
    """A *cell* is a piece at a point, and a *mapping* gives each cell the one that it becomes."""

    def __init__(self, points: Points, set_number: int, colouring: str) -> None:
        definition = points.definition
        self._places = places = np.flatnonzero(definition.set_at == set_number)
        self._points, self._twists = points, definition.sets[set_number].twists
        self._colouring, self._copies = colouring, Counter(colouring)
        self._symbols = [
            (colour, twist)
            for colour in self._copies
            for twist in range(self._twists if colour.isupper() else 1)
        ]
        self._upper_places = len(places) // 2
        self.longest_half = len(self._symbols) ** (len(places) - self._upper_places)
        self._lower_bits = (self.longest_half - 1).bit_length()
        added = np.array([move.twists for move in definition.moves])[:, places].sum(axis=1)
        is_total_known = colouring.isupper() and not (added % self._twists).any()
        self._modulus = self._twists if is_total_known else 1

    @cached_property
    def size(self) -> int:
        ways = math.factorial(len(self._places))
        for colour, copies in self._copies.items():
            ways = ways // math.factorial(copies) * self._twists ** (copies * colour.isupper())
        return ways // self._modulus

    @cached_property
    def cells(self) -> Array:
        """The cells of this set of pieces."""
        return np.flatnonzero(self._looks >= 0)

    @cached_property
    def weights(self) -> Array:
        """What each cell adds to a key."""
        powers = len(self._symbols) ** np.arange(len(self._places) - self._upper_places)
        units = np.concatenate([powers[: self._upper_places] << self._lower_bits, powers])
        places, symbols = np.divmod(self._looks, len(self._symbols))
        return np.where(self._looks < 0, 0, units[places] * symbols)

    @cached_property
    def numbering(self) -> Numbering:
        _, ranks, _, counts = self._halves
        return Numbering(
            (np.cumsum(counts) - counts).astype(np.uint32),
            ranks.astype(np.uint32),
            self._lower_bits,
        )

    def keys(self) -> Array:
        """The key of each number."""
        lowers, _, firsts, counts = self._halves
        chosen = np.arange(self.size) + np.repeat(firsts - self.numbering.offsets, counts)
        return np.asarray(
            np.repeat(np.arange(len(counts)) << self._lower_bits, counts) | lowers[chosen]
        )

    def number(self, cells: Array) -> int:
        return int(number_of(self.numbering, int(self.weights[cells].sum())))

    def numbers(self, keys: Array, mapping: Array) -> Array:
        """The numbers of the images of these keys."""
        return np.asarray(number_of_image(self.numbering, self.key_map(mapping), keys))  # type: ignore[arg-type]

    def is_kept_by(self, mapping: Array) -> bool:
        """Whether what looks alike before it does so after it."""
        before, after = self._looks[self.cells], self._looks[mapping[self.cells]]
        return len({*zip(before, after, strict=True)}) == len({*before}) and after.min() >= 0

    def key_map(self, mapping: Array) -> KeyMap:
        """What a mapping does to keys. It must keep the colouring."""
        weights = np.zeros((len(self._places), len(self._symbols)), np.int64)
        weights.flat[self._looks[self.cells]] = self.weights[mapping[self.cells]]
        return KeyMap(*self._summed(weights))

    @cached_property
    def _looks(self) -> Array:
        """For each cell, its place times the number of symbols, plus its symbol. Else -1."""
        points, first = self._points, self._places[0]
        looks = np.full((len(points.teams), len(points.place_of)), -1)
        own = np.flatnonzero(np.isin(points.place_of, self._places))
        for piece, home in enumerate(points.place_of[points.goals[0]]):
            if home in self._places:
                colour = self._colouring[home - first]
                symbols = self._symbols.index((colour, 0)) + points.twist_of[own] * colour.isupper()
                looks[piece, own] = (points.place_of[own] - first) * len(self._symbols) + symbols
        return looks.ravel()

    @cached_property
    def _halves(self) -> _Halves:
        """Two halves fit if the lower holds just the colours and the twist that the upper lacks."""
        size, colours = len(self._places), list(self._copies)
        worth = {colour: (size + 1) ** number for number, colour in enumerate(colours)}
        amounts = self._summed(np.tile([worth[colour] for colour, _ in self._symbols], (size, 1)))
        twists = self._summed(np.tile([twist for _, twist in self._symbols], (size, 1)))
        total_twist = sum(self._points.definition.goal[place] for place in self._places)
        lacking = sum(map(worth.__getitem__, self._colouring)) - amounts[0]
        lacked = lacking * self._modulus + (total_twist - twists[0]) % self._modulus
        held = amounts[1] * self._modulus + twists[1] % self._modulus
        lowers = np.argsort(held, kind="stable")
        in_order = held[lowers]
        firsts, ends = in_order.searchsorted(lacked), in_order.searchsorted(lacked, "right")
        ranks = np.argsort(lowers) - in_order.searchsorted(held)
        return _Halves(lowers, ranks, firsts, ends - firsts)

    def _summed(self, values: Array) -> tuple[Array, Array]:
        """For each half of a key, the sum of the values of its places and their symbols."""
        upper, lower = (
            reduce(np.add.outer, half[::-1], np.zeros(1, np.int64)).ravel()
            for half in np.split(values, [self._upper_places])
        )
        return upper, lower
