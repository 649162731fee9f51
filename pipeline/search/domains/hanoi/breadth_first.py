"""Breadth-first search back from the goal, over sets of states that are held as bits.

Bit `rank % 64` of word `rank // 64` stands for a state. So a word holds every placing of the three
smallest discs, under one placing of the others. Moves of those three shift bits within the word.
A larger disc moves only when the three are on the other two pegs, and takes such bits, as they are,
to another word. A level is thus searched 64 states at a time.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.hanoi.problem import PAIRS, change_between
from pipeline.search.intrinsics import count_ones, set_shared_bits, signed, trailing_zeros, unsigned
from pipeline.search.tables import chunks_of

_WORD_DISCS = 3
_WORDS_PER_CHUNK = 1 << 18


class _Masks(NamedTuple):
    rising: Array
    """For each pair of pegs and small disc, the bits where it can move to the higher code."""
    vacant: Array
    """For each pair of pegs, the bits where no small disc is on either."""


class BreadthFirst:
    """Threads may `expand` the chunks of one level together, and the levels follow in order."""

    def __init__(self, discs: int, *, keeps_distances: bool) -> None:
        self._discs, self._masks, words = discs, _masks(discs), _words(discs)
        self._reached = np.zeros(words, np.uint64)
        self._candidates = np.zeros((2, words), np.uint64)
        """The successors of the odd levels, and of the even ones."""
        self._candidates[0, 0] = 1
        self.distances = np.zeros(4**discs * keeps_distances, np.uint8)
        self.arrays = self._reached, self._candidates, self.distances
        """All that a checkpoint needs, between two levels."""
        self.chunks = chunks_of(words, _WORDS_PER_CHUNK)

    def expand(self, depth: int, chunk: range) -> int:
        """Returns how many states of the chunk lie at that depth."""
        return _expand(self._discs, self._masks, *self.arrays, depth, chunk.start, chunk.stop)


def memory_for(discs: int, *, keeps_distances: bool) -> int:
    return int(3 * 8 * _words(discs) + 4**discs * keeps_distances)


def _words(discs: int) -> int:
    return 1 << 2 * max(discs - _WORD_DISCS, 0)


def _masks(discs: int) -> _Masks:
    small = min(discs, _WORD_DISCS)
    rising, vacant = np.zeros((len(PAIRS), _WORD_DISCS), np.uint64), np.zeros(len(PAIRS), np.uint64)
    for pair, (code, other) in enumerate(PAIRS):
        for rank in range(4**small):
            change = change_between(rank, small, code, other)
            if not change:
                vacant[pair] |= np.uint64(1 << rank)
            elif rank ^ change > rank:
                rising[pair, (change.bit_length() - 1) // 2] |= np.uint64(1 << rank)
    return _Masks(rising, vacant)


@kernel
def _expand(
    discs: int,
    masks: _Masks,
    reached: Array,
    candidates: Array,
    distances: Array,
    depth: int,
    start: int,
    stop: int,
) -> int:
    current, following = candidates[depth & 1], signed(candidates[~depth & 1].ctypes.data)
    count, large = 0, max(discs - _WORD_DISCS, 0)
    for word in range(start, stop):
        place = unsigned(word)
        if not current[place]:
            continue
        level, current[place] = current[place] & ~reached[place], 0
        if not level:
            continue
        reached[place] |= level
        count += count_ones(signed(level))
        if len(distances):
            _write(distances, word, signed(level), depth)
        within = _after_small_moves(masks, level) & ~reached[place]
        set_shared_bits(following + 8 * word, signed(within))
        for pair in range(len(PAIRS)):
            leaving = signed(level & masks.vacant[pair])
            if leaving:
                target = word ^ change_between(word, large, PAIRS[pair][0], PAIRS[pair][1])
                set_shared_bits(following + 8 * target, leaving)
    return count


@inlined
def _after_small_moves(masks: _Masks, bits: int) -> int:
    found = unsigned(0)
    for pair in range(len(PAIRS)):
        for disc in range(_WORD_DISCS):
            rising = masks.rising[pair, disc]
            shift = unsigned(PAIRS[pair][1] - PAIRS[pair][0] << 2 * disc)
            found |= (bits & rising) << shift | bits >> shift & rising
    return found


@inlined
def _write(distances: Array, word: int, bits: int, depth: int) -> None:
    while bits:
        distances[unsigned(64 * word + trailing_zeros(bits))] = depth
        bits &= bits - 1
