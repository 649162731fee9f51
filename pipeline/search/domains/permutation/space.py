"""A permutation puzzle's states as a space."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.control import StopFlag
from pipeline.search.domains.permutation.group import (
    SOLVABLE,
    UNDECIDED,
    UNSOLVABLE,
    Group,
    group_of,
)
from pipeline.search.domains.permutation.notation import Notation
from pipeline.search.domains.permutation.patterns.listing import Listing, listing
from pipeline.search.domains.permutation.patterns.sweep import FAR
from pipeline.search.domains.permutation.problem import problem_of
from pipeline.search.domains.permutation.sampling import Shuffle, mixed_radix
from pipeline.search.domains.permutation.symmetries import are_all_symmetries_known, symmetries_of
from pipeline.search.draws import scramble
from pipeline.search.space import Space, require_listable

_BLOCK_BYTES, _LISTED_BYTES = 16_000_000, 1_000_000_000
_SMALL = 200_000
"""So many states are listed in a moment."""
_FEWEST_IN_A_TABLE, _SPARSEST = 20_000, 64
_SPARSEST_TO_COUNT = 1024
"""To count needs no index of the states, and no file, so a sparser table still pays."""


class PermutationSpace(Space):
    _listed_bytes = _LISTED_BYTES

    def __init__(self, notation: Notation) -> None:
        self._notation, self._definition = notation, (definition := notation.definition)
        names, problem = [move.name for move in definition.moves], problem_of(definition)
        super().__init__(problem, definition.goal, names, definition.opposites)
        self._reverse = Space(problem.reversed(), definition.goal, names, definition.opposites)
        self.goals = definition.goals
        self.values = int(((self.goal // definition.twists_at + 1) * definition.twists_at).max())
        self.block_size = max(_BLOCK_BYTES // (len(names) * len(self.goal)), 1)
        self._shuffles: dict[int, Shuffle] = {}

    @property
    def reverse(self) -> Space:
        return self._reverse

    def write(self, states: States) -> list[str]:
        return self._notation.write(states)

    def read(self, texts: Sequence[str]) -> States:
        return self._notation.read(texts)

    def legal(self, states: States) -> Array:
        return np.ones((len(states), len(self.moves)), np.bool_)

    def images(self, states: States) -> Iterator[States]:
        """The symmetric images, and those of the inverse if that is as far from the goal."""
        yield from self._symmetric(states)
        if self._has_inverses:
            yield from self._symmetric(self._inverses(states))

    def invariants(self, states: States) -> Array | None:
        """A hash of how many pieces are at home for each goal, before and after each move.

        A symmetry only reorders those counts, and so does inversion.
        """
        if are_all_symmetries_known(self._definition):
            return None

        def at_home(rows: States) -> Array:
            return np.array([(rows == goal).sum(axis=1) for goal in self.goals], np.uint64)

        before, words = at_home(states) << 8, np.zeros(len(states), np.uint64)
        for move in range(len(self.moves)):
            after = at_home(self.play(states, np.full(len(states), move)))
            words += scramble(1 + before + after).sum(axis=0)
        return scramble(words)

    @property
    def group_order(self) -> int:
        """The size of the group that the moves and free moves generate: at least the states'."""
        return self._group.order

    @cached_property
    def size(self) -> int | None:
        if self._group.size:
            return self._group.size
        count = 0
        for layer in self.layers():
            if not len(layer):
                return count
            if (count := count + len(layer)) > _SMALL:
                break
        return None

    def solvable(self, states: States) -> Array:
        return np.asarray(self.decide(states) != UNSOLVABLE)

    def decide(self, states: States) -> Array:
        """UNSOLVABLE, SOLVABLE or UNDECIDED, for each."""
        answers = self._group.decide(states)
        if (is_open := answers == UNDECIDED).any() and self.size and self.size <= _SMALL:
            answers[is_open] = np.where(super().solvable(states[is_open]), SOLVABLE, UNSOLVABLE)
        return answers

    def numbered(self, start: int, stop: int) -> States:
        group = self._group
        if group.size == group.order:
            return group.states(
                mixed_radix(np.arange(start, min(stop, group.order)), group.radices)
            )
        if self._table:
            return self._table.states(np.array(self._used_indexes[start:stop], np.int64))
        return super().numbered(start, stop)

    def ranks(self, states: States) -> Array:
        return self._table.indexes(states) if self._table else super().ranks(states)

    @property
    def rank_count(self) -> int:
        return self._table.entries if self._table else super().rank_count

    def distances(self, stop: StopFlag) -> Array:
        return self._table.distances(stop) if self._table else super().distances(stop)

    def depth_counts(self, stop: StopFlag) -> list[int]:
        if not (table := self._table_within(_SPARSEST_TO_COUNT)):
            return super().depth_counts(stop)
        require_listable(table.entries)
        return list(table.depth_counts(stop))

    def sample(self, seed: int, start: int, stop: int) -> States:
        if seed not in self._shuffles:
            self._shuffles = {seed: Shuffle(self._group, seed)}
        return self._shuffles[seed].states(start, min(stop, self.size or stop))

    @cached_property
    def _group(self) -> Group:
        return group_of(self._definition)

    @cached_property
    def _table(self) -> Listing | None:
        return self._table_within(_SPARSEST)

    def _table_within(self, entries_per_state: int) -> Listing | None:
        """None where a sorted list of the states is quicker, or takes less memory."""
        size = self.size or 0
        found = listing(self._definition) if size > _FEWEST_IN_A_TABLE else None
        if found and found.entries <= entries_per_state * size:
            return found
        if size * len(self.moves) * len(self.goal) > _LISTED_BYTES:
            raise InputError("this puzzle has too many states to list; label a sample")
        return None

    @cached_property
    def _used_indexes(self) -> Array | range:
        assert self._table
        if self._table.entries == self.size:
            return range(self._table.entries)
        return np.flatnonzero(self._table.distances(StopFlag()) != FAR).astype(np.uint32)

    @cached_property
    def _has_inverses(self) -> bool:
        """Whether inverses are as far as their states, and join whole classes of symmetric images.

        The second may fail with several goals, where the symmetries are only a subgroup. What a
        symmetry does to the goals and their successors decides what it does to every state.
        """
        if not self._definition.are_pieces_distinct or self.opposites.min() < 0:
            return False
        if len(self.goals) == 1:
            return True
        probes = np.concatenate([self.goals, self.successors(self.goal[None])[2]])
        conjugates = map(self._inverses, self._symmetric(self._inverses(probes)))
        return {*map(bytes, conjugates)} == {*map(bytes, self._symmetric(probes))}

    def _symmetric(self, states: States) -> Iterator[States]:
        symmetries = symmetries_of(self._definition)
        return (symmetries.image(states, each) for each in range(len(symmetries.sources)))

    def _inverses(self, states: States) -> States:
        """What the goal becomes under the moves that solve each state."""
        twists_at, set_at = self._definition.twists_at, self._definition.set_at
        goal_kinds, goal_twists = np.divmod(self.goal, twists_at)
        kinds, twists = np.divmod(states, twists_at)
        home_of = np.zeros((set_at[-1] + 1, 256), np.int64)
        home_of[set_at, goal_kinds] = range(len(self.goal))
        homes, inverses = home_of[set_at, kinds], np.empty_like(states)
        undone = (goal_twists + goal_twists[homes] - twists) % twists_at
        np.put_along_axis(inverses, homes, goal_kinds * twists_at + undone, axis=1)
        return inverses
