"""A permutation puzzle for the generic algorithms.

A move is played in place, by carrying pieces round its cycles. At each *step*, the piece in hand is
twisted and put down, and the one that lay there is picked up.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined
from pipeline.search.domains.permutation.definition import Definition, Move
from pipeline.search.intrinsics import unsigned
from pipeline.search.problem import same


class Permutations(NamedTuple):
    steps: Array
    """A place and a row of `twisted` for each."""
    forward: Array
    """For each move, where its steps start and stop."""
    backward: Array
    """The same for the steps that undo it, which need not be a move."""
    twisted: Array
    opposites: Array
    goals: States

    def degree(self, state: Array) -> int:
        return len(self.opposites)

    def cost(self, state: Array, move: int) -> float:
        return 1.0

    def play(self, state: Array, move: int) -> int:
        _carry(self.steps, self.forward[unsigned(move)], self.twisted, state)
        return move

    def undo(self, state: Array, token: int) -> None:
        _carry(self.steps, self.backward[unsigned(token)], self.twisted, state)

    def is_goal(self, state: Array) -> bool:
        goal = 0
        while goal < len(self.goals) and not same(state, self.goals[goal]):
            goal += 1
        return goal < len(self.goals)

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return depth > 0 and self.opposites[unsigned(move)] == tokens[unsigned(depth - 1)]

    def reversed(self) -> "Permutations":
        return self._replace(forward=self.backward, backward=self.forward)


def problem_of(definition: Definition) -> Permutations:
    twisted, first_rows = twist_table(definition)
    moves = [*definition.moves, *map(definition.inverse_of, definition.moves)]
    each = [_steps(move, first_rows.tolist()) for move in moves]
    ends = np.cumsum([0, *map(len, each)], dtype=np.uint32)
    forward, backward = np.column_stack([ends[:-1], ends[1:]]).reshape(2, -1, 2)
    steps = np.array([step for own in each for step in own], np.uint32).reshape(-1, 2)
    opposites = np.array(definition.opposites, np.int32)
    return Permutations(steps, forward, backward, twisted, opposites, definition.goals)


def twist_table(definition: Definition) -> tuple[Array, Array]:
    """`table[rows[place] + t, byte]` is that byte of a state after a twist by t. Returns both."""
    tables = []
    for each in definition.sets:
        kinds, twists = np.divmod(np.arange(256), each.twists)
        turned = (twists + np.arange(each.twists)[:, None]) % each.twists
        tables.append(kinds * each.twists + turned * ~np.isin(kinds, each.untwistable))
    rows = np.cumsum([0, *map(len, tables)], dtype=np.uint32)[definition.set_at]
    return np.concatenate(tables).astype(np.uint8), rows


def _steps(move: Move, first_rows: list[int]) -> list[tuple[int, int]]:
    """A cycle starts and ends at one place, so what its first step puts down is overwritten."""
    targets = {source: place for place, source in enumerate(move.sources)}
    steps = []
    for place, source in enumerate(move.sources):
        if place in targets and (source != place or move.twists[place]):
            cycle = [place]
            while cycle[-1] in targets:
                cycle.append(targets.pop(cycle[-1]))
            steps += [(each, first_rows[each] + move.twists[each]) for each in cycle]
    return steps


@inlined
def _carry(steps: Array, span: Array, twisted: Array, state: Array) -> None:
    in_hand = state[0]
    for step in range(span[0], span[1]):
        place, row = steps[step, 0], steps[step, 1]
        in_hand, state[place] = state[place], twisted[row, in_hand]
