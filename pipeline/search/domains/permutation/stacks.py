"""Puzzles in which a move reverses a run of pieces: pancakes, burnt pancakes and TopSpin."""

from collections.abc import Sequence

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.notation import Notation, words_of

_WIDEST_PANCAKE = 30
"""In characters, from its middle to its rim."""


def pancakes(size: int, is_burnt: bool = False) -> Definition:
    sides = 2 if is_burnt else 1
    flips = (
        Move(
            str(count),
            (*reversed(range(count)), *range(count, size)),
            tuple(int(is_burnt and place < count) for place in range(size)),
        )
        for count in range(1 if is_burnt else 2, size + 1)
    )
    goal = tuple(sides * pancake for pancake in range(1, size + 1))
    return Definition((PieceSet("pancakes", size, sides),), goal, tuple(flips))


def topspin(size: int, run: int, any_rotation: bool = False) -> Definition:
    def reversal(first: int) -> Move:
        sources = list(range(size))
        for step in range(run):
            sources[(first + step) % size] = (first + run - 1 - step) % size
        return Move(str(first + 1), tuple(sources), (0,) * size)

    slide = Move("slide", (*range(1, size), 0), (0,) * size)
    mirror = Move("mirror", tuple(reversed(range(size))), (0,) * size)
    goal, moves = tuple(range(1, size + 1)), tuple(map(reversal, range(size)))
    free_moves = (slide,) if any_rotation else ()
    return Definition((PieceSet("tokens", size),), goal, moves, free_moves, (mirror, slide))


class _Counted(Notation):
    """The pieces are 1 to N, and input may number them from 0."""

    def parse(self, text: str) -> Array:
        return self.from_one(self.numbers_in(text))

    def from_one(self, numbers: Sequence[int]) -> Array:
        shift = int(0 in numbers)
        self.require_pieces(self.definition.sets[0], numbers, shift)
        return np.array([number + shift for number in numbers], np.uint8)


class Stack(_Counted):
    def draw(self, state: Array) -> str:
        """From the side. A burnt side that is up is drawn as #."""
        pieces = self.definition.sets[0]
        widest, rows = min(pieces.size, _WIDEST_PANCAKE), []
        for value in state.tolist():
            size, is_up = divmod(value, pieces.twists)
            bar = "=#"[is_up] * 2 * -(-size * widest // pieces.size)
            rows.append(f"{self.spell(pieces, size, is_up):>4} {bar:^{2 * widest}}".rstrip())
        return "\n".join(rows)


class BurntStack(Stack):
    def spell(self, pieces: PieceSet, kind: int, twist: int) -> str:
        return f"{'-' * twist}{kind}"

    def read(self, texts: Sequence[str]) -> States:
        signed = np.fromstring(" ".join(texts), np.int16, sep=" ")
        states = np.asarray(2 * abs(signed) + (signed < 0), np.uint8)
        return states.reshape(len(texts), len(self.definition.goal))

    def parse(self, text: str) -> Array:
        numbers = self.numbers_in(text)
        if sorted(number // 2 for number in numbers) == self.kinds["pancakes"]:
            return self.from_row(numbers)
        # The signs come from the text, because a stack that is numbered from 0 may hold -0.
        are_up = [word.startswith("-") for word in words_of(text)]
        return np.asarray(2 * self.from_one(list(map(abs, numbers))) + are_up, np.uint8)


class Ring(_Counted):
    def draw(self, state: Array) -> str:
        """Clockwise, from place 1 at the top left."""
        tokens = [f"{token:>{len(str(len(state)))}}" for token in state.tolist()]
        half = (len(tokens) + 1) // 2
        top, bottom = " ".join(tokens[:half]), " ".join(reversed(tokens[half:]))
        return f"/ {top} \\\n\\ {bottom:>{len(top)}} /"
