"""A permutation puzzle as data: sets of pieces, a goal, and moves that rearrange and twist them.

A state has a byte for each place, set after set. The byte is `kind * twists + twist`, where `kind`
is the piece's number as the user sees it, and identical pieces are of one kind.
"""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States

MOST_PLACES = 255
MOST_MOVES = 255
METRICS = HALF_TURN, QUARTER_TURN = "half-turn", "quarter-turn"


class PieceSet(NamedTuple):
    """Places whose pieces are only ever exchanged with each other."""

    name: str
    size: int
    twists: int = 1
    """How many orientations a piece has."""
    untwistable: tuple[int, ...] = ()
    """The kinds whose orientation does not matter. Their twist is always 0."""


class Move(NamedTuple):
    """Place i gets the piece from `sources[i]`, with `twists[i]` added to its twist. It costs 1."""

    name: str
    sources: tuple[int, ...]
    twists: tuple[int, ...]


def is_odd(order: Array) -> bool:
    """Whether it takes an odd number of swaps to sort these distinct numbers."""
    return bool(np.triu(order[:, None] > order).sum() % 2)


@dataclass(frozen=True)
class Definition:
    """Only the listed moves exist, with every power that the metric counts spelled out."""

    sets: tuple[PieceSet, ...]
    goal: tuple[int, ...]
    moves: tuple[Move, ...]
    free_moves: tuple[Move, ...] = ()
    """They lead from the goal to the other goals. Each conjugates the set of moves to itself."""
    rotations: tuple[Move, ...] = ()
    """What a file says are symmetries. None is used before it is proven to be one."""

    @cached_property
    def set_at(self) -> Array:
        """For each place, the index of its set."""
        return np.repeat(np.arange(len(self.sets)), [each.size for each in self.sets])

    @cached_property
    def twists_at(self) -> Array:
        return np.array([each.twists for each in self.sets])[self.set_at]

    @cached_property
    def goals(self) -> States:
        """Every goal, with `goal` first."""
        found = [self.goal]
        for state in found:
            for move in self.free_moves:
                child = tuple(self.play(np.array([state], np.uint8), move)[0].tolist())
                found += [] if child in found else [child]
        return np.array(found, np.uint8)

    @cached_property
    def opposites(self) -> tuple[int, ...]:
        """For each move, the one that undoes it, or -1 if it is one-way."""
        numbers = {move[1:]: number for number, move in enumerate(self.moves)}
        return tuple(numbers.get(self.inverse_of(move)[1:], -1) for move in self.moves)

    @cached_property
    def are_pieces_distinct(self) -> bool:
        """Whether a state tells where each piece is, and how it is twisted."""
        kinds = set(zip(self.set_at.tolist(), (self.goal // self.twists_at).tolist(), strict=True))
        return len(kinds) == len(self.goal) and not any(each.untwistable for each in self.sets)

    def inverse_of(self, move: Move) -> Move:
        sources = np.argsort(move.sources)
        twists = -np.array(move.twists)[sources] % self.twists_at
        return Move(move.name, tuple(sources.tolist()), tuple(twists.tolist()))

    def product(self, first: Move, second: Move) -> Move:
        """The move that plays one and then the other, under the name of the first."""
        sources = np.take(first.sources, second.sources)
        twists = (np.take(first.twists, second.sources) + second.twists) % self.twists_at
        return Move(first.name, tuple(sources.tolist()), tuple(twists.tolist()))

    def identity(self, name: str) -> Move:
        return Move(name, tuple(range(len(self.goal))), (0,) * len(self.goal))

    def power(self, move: Move, times: int) -> Move:
        """The move played so many times, and named as cubers would: R2, R' or R2'."""
        count = "" if abs(times) == 1 else str(abs(times))
        found = self.identity(move.name + count + "'" * (times < 0))
        step = self.inverse_of(move) if times < 0 else move
        for bit in f"{abs(times):b}":
            found = self.product(found, found)
            found = self.product(found, step) if bit == "1" else found
        return found

    def order_of(self, move: Move) -> int:
        """How often it must be played to bring every piece back as it was."""
        order, seen = 1, set()
        for first, twists in enumerate(self.twists_at.tolist()):
            place, length, twist = first, 0, 0
            while place not in seen:
                seen.add(place)
                place, length, twist = move.sources[place], length + 1, twist + move.twists[place]
            order = math.lcm(order, length * twists // math.gcd(twist, twists) or 1)
        return order

    def turns_of(self, move: Move, metric: str) -> Iterator[Move]:
        """The move, and those of its powers that also cost 1."""
        order = max(self.order_of(move), 2)
        for times in range(1, order) if metric == HALF_TURN else sorted({1, order - 1}):
            yield self.power(move, times if 2 * times <= order else times - order)

    def play(self, states: States, move: Move) -> States:
        """The plain rule, against which every faster way is tested."""
        kinds, twists = np.divmod(states[:, move.sources], self.twists_at)
        twists = (twists + move.twists) % self.twists_at
        for index, each in enumerate(self.sets):
            twists[np.isin(kinds, each.untwistable) & (self.set_at == index)] = 0
        return np.asarray(kinds * self.twists_at + twists, np.uint8)

    def as_json(self) -> dict[str, Any]:
        return dict(json.loads(self._text))

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Definition":
        def frozen(kind: Any, rows: list[list[Any]]) -> tuple[Any, ...]:
            return tuple(kind(*(tuple(x) if isinstance(x, list) else x for x in r)) for r in rows)

        moves = (frozen(Move, fields[name]) for name in ("moves", "free_moves", "rotations"))
        return cls(frozen(PieceSet, fields["sets"]), tuple(fields["goal"]), *moves)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._text.encode()).hexdigest()

    @cached_property
    def _text(self) -> str:
        return json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__})
