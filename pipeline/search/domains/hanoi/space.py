"""The states of the Towers of Hanoi as a space. Every placing of the discs is one."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.control import StopFlag
from pipeline.search.domains.hanoi.breadth_first import BreadthFirst, memory_for
from pipeline.search.domains.hanoi.problem import GOAL_PEG, MOVES, Towers, states_of
from pipeline.search.draws import feistel, keys_of
from pipeline.search.space import Space

_ROUNDS = 24
_MOST_LISTED_DISCS = 18
"""With more, a distance would not fit in a byte."""


class HanoiSpace(Space):
    values = GOAL_PEG + 1

    def __init__(self, discs: int) -> None:
        names = [f"{source}>{target}" for source, target in MOVES]
        opposites = [MOVES.index((target, source)) for source, target in MOVES]
        super().__init__(Towers(np.array(MOVES, np.uint8)), [GOAL_PEG] * discs, names, opposites)
        self.discs = discs

    def images(self, states: States) -> Iterator[States]:
        """The states under each renaming of the pegs other than the goal's."""
        for pegs in permutations(range(1, GOAL_PEG)):
            yield np.array([0, *pegs, GOAL_PEG], np.uint8)[states]

    @property
    def size(self) -> int:
        return 1 << 2 * self.discs

    def solvable(self, states: States) -> Array:
        return np.asarray(((states >= 1) & (states <= GOAL_PEG)).all(axis=1))

    def numbered(self, start: int, stop: int) -> States:
        return states_of(np.arange(start, min(stop, self.size)), self.discs)

    def sample(self, seed: int, start: int, stop: int) -> States:
        half = 1 << self.discs
        high, low = np.divmod(np.arange(start, min(stop, self.size), dtype=np.uint64), half)
        high, low = feistel(high, low, (half, half), keys_of(seed, _ROUNDS))
        return states_of(high * half + low, self.discs)

    def ranks(self, states: States) -> Array:
        weights = 4 ** np.arange(self.discs)
        return np.asarray(np.einsum("bc,c->b", GOAL_PEG - states, weights, dtype=np.int64))

    def distances(self, stop: StopFlag) -> Array:
        return self._search(stop, keeps_distances=True)[0]

    def depth_counts(self, stop: StopFlag) -> list[int]:
        return self._search(stop, keeps_distances=False)[1]

    def _search(self, stop: StopFlag, *, keeps_distances: bool) -> tuple[Array, list[int]]:
        memory = memory_for(self.discs, keeps_distances=keeps_distances)
        if self.discs > _MOST_LISTED_DISCS or memory > host.free_memory():
            raise InputError(
                f"hanoi-{self.discs} has too many states to list in this host's memory"
            )
        search, counts = BreadthFirst(self.discs, keeps_distances=keeps_distances), list[int]()
        while sum(counts) < self.size:
            level = 0
            for chunk in search.chunks:
                stop.raise_if_set()
                level += search.expand(len(counts), chunk)
            counts.append(level)
        return search.distances, counts
