"""A state as where each piece is, and not as what each place holds.

A *point* is a place with a twist. A move takes every point to another whatever lies there, so any
few pieces can be followed without the rest. That is all that a pattern database needs.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.permutation.definition import Definition, Move

NO_TEAM = -1


class Team(NamedTuple):
    """The pieces of one kind in one orbit, which no state tells apart."""

    set: int
    kind: int
    orbit: tuple[int, ...]
    """The places that they can reach."""
    pieces: range
    twists: int
    """How many must be told apart: 1 if their twist is ignored, or can never change."""


class Finder(NamedTuple):
    """For each place and byte, what lies there."""

    teams: Array
    points: Array
    first_pieces: Array
    """The first piece of each team, and then the number of pieces."""


class Points:
    def __init__(self, definition: Definition) -> None:
        self.definition, twists_at = definition, definition.twists_at
        self.first_at = np.cumsum(twists_at) - twists_at
        self.place_of = np.repeat(np.arange(len(twists_at)), twists_at)
        self.twist_of = np.arange(len(self.place_of)) - self.first_at[self.place_of]
        self.teams = _teams_of(definition)
        self.after = np.array([self.moved_by(move) for move in definition.moves])
        """For each move and point, where a piece goes."""

        kinds, twists = np.divmod(np.arange(256), twists_at[:, None])
        teams = np.full(kinds.shape, NO_TEAM, np.int16)
        for number, team in enumerate(self.teams):
            teams[list(team.orbit)] += (number - NO_TEAM) * (kinds[team.orbit[0]] == team.kind)
        firsts = np.array([*(team.pieces.start for team in self.teams), len(twists_at)])
        self.finder = Finder(teams, (self.first_at[:, None] + twists).astype(np.uint16), firsts)
        self.goals = self.of(definition.goals)

    def moved_by(self, move: Move) -> Array:
        targets = np.argsort(move.sources)[self.place_of]
        twists = self.twist_of + np.take(move.twists, targets)
        twists %= self.definition.twists_at[targets]
        return np.asarray(self.first_at[targets] + twists, np.uint16)

    def of(self, states: States) -> Array:
        """A point for each piece. The states must have each orbit's pieces in that orbit."""
        points = np.empty(states.shape, np.uint16)
        if not _find_each(self.finder, np.array(states, order="C"), self.scratch(), points):
            raise ValueError("a piece is outside its orbit")
        return points

    def bytes_of(self, team: Team) -> Array:
        """For each point, what a state holds where one of the team is there. 0 off its orbit."""
        pieces = self.definition.sets[team.set]
        found = team.kind * pieces.twists + self.twist_of * (team.kind not in pieces.untwistable)
        return np.where(np.isin(self.place_of, team.orbit), found, 0)

    def inverses(self) -> tuple[Array, Array]:
        """If piece p is at point q, the inverse state has piece `first[q]` at `second[p, q]`."""
        places, twists = self.place_of[self.goals[0]], self.twist_of[self.goals[0]]
        owners = np.argsort(places)[self.place_of]
        undone = twists[:, None] + twists[owners] - self.twist_of
        undone %= self.definition.twists_at[places, None]
        return owners, self.first_at[places, None] + undone

    def numbers_of(self, teams: Sequence[Team]) -> list[int]:
        numbers = {team.pieces: number for number, team in enumerate(self.teams)}
        return [numbers[team.pieces] for team in teams]

    def scratch(self) -> Array:
        """For `find`."""
        return np.empty(len(self.teams), np.int64)


@lru_cache(8)
def points_of(definition: Definition) -> Points:
    return Points(definition)


@inlined
def find(finder: Finder, state: Array, scratch: Array, points: Array) -> bool:
    """Fill in the point of each piece. Returns False if some piece is outside its orbit."""
    for team in range(len(scratch)):
        scratch[team] = finder.first_pieces[team]
    for place in range(len(finder.teams)):
        team = finder.teams[place, state[place]]
        if team == NO_TEAM or scratch[team] == finder.first_pieces[team + 1]:
            return False
        points[scratch[team]] = finder.points[place, state[place]]
        scratch[team] += 1
    return True


@kernel
def _find_each(finder: Finder, states: States, scratch: Array, points: Array) -> bool:
    row = 0
    while row < len(states) and find(finder, states[row], scratch, points[row]):
        row += 1
    return row == len(states)


def _teams_of(definition: Definition) -> tuple[Team, ...]:
    moves = definition.moves + definition.free_moves
    is_twisted = np.any([move.twists for move in moves], axis=0)
    teams, first = [], 0
    for orbit in _orbits(moves):
        pieces = definition.sets[number := int(definition.set_at[orbit[0]])]
        kinds = np.unique(np.take(definition.goal, orbit) // pieces.twists, return_counts=True)
        for kind, copies in np.transpose(kinds).tolist():
            varies = kind not in pieces.untwistable and (copies > 1 or is_twisted[orbit].any())
            own = range(first, first := first + copies)
            teams.append(Team(number, kind, tuple(orbit), own, pieces.twists if varies else 1))
    return tuple(teams)


def _orbits(moves: tuple[Move, ...]) -> list[list[int]]:
    sources, least = np.array([move.sources for move in moves]), np.arange(len(moves[0].sources))
    while ((lesser := np.minimum(least, least[sources].min(axis=0))) < least).any():
        least = lesser
    return [np.flatnonzero(least == place).tolist() for place in np.unique(least)]
