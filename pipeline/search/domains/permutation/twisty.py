"""The notation of .tws puzzles: `piece:twist` for each place, and a slash between the sets."""

import re
from collections.abc import Sequence

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.notation import Notation, words_of
from pipeline.search.domains.permutation.scrambles import as_one_move, split_power
from pipeline.text import plural, shortened

_PIECE = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}|\?))?")
_ONLY_NUMBERS = str.maketrans(":/?", "  0")


class Twisty(Notation):
    def __init__(self, definition: Definition, aliases: tuple[Move, ...] = ()) -> None:
        super().__init__(definition)
        self.aliases = aliases
        named = (*definition.moves, *definition.rotations, *aliases)
        self._moves = {move.name: move for move in named}

    def spell(self, pieces: PieceSet, kind: int, twist: int) -> str:
        if pieces.twists == 1:
            return str(kind)
        return f"{kind}:{'?' if kind in pieces.untwistable else twist}"

    def read(self, texts: Sequence[str]) -> States:
        twists = self.definition.twists_at
        has_twist = twists > 1
        lasts = np.cumsum(1 + has_twist) - 1
        numbers = np.fromstring(" ".join(texts).translate(_ONLY_NUMBERS), np.uint8, sep=" ")
        numbers = numbers.reshape(len(texts), lasts[-1] + 1)
        states = numbers[:, lasts - has_twist] * twists + numbers[:, lasts] * has_twist
        return np.ascontiguousarray(states, np.uint8)

    def parse(self, text: str) -> Array:
        if not (words := words_of(text)):
            raise InputError(f"the state is empty; {self.example}, or a scramble")
        is_scramble = split_power(words[0], self._moves) is not None
        if _PIECE.fullmatch(words[0]):
            try:
                return self._from_pieces(words)
            except InputError:
                if not is_scramble:  # since a move may be named by a number
                    raise
        scramble = as_one_move("", text, self._moves, self.definition)
        return np.asarray(self.definition.play(self.definition.goals[:1], scramble)[0])

    def draw(self, state: Array) -> str:
        width = max(len(pieces.name) for pieces in self.definition.sets)
        rows = zip(self.definition.sets, super().draw(state).split(" / "), strict=True)
        return "\n".join(f"{pieces.name:<{width}}  {row}" for pieces, row in rows)

    def _from_pieces(self, words: list[str]) -> Array:
        if len(words) != (count := len(self.definition.goal)):
            raise InputError(f"a state has {plural(count, 'piece')}, not {len(words)}")
        row: list[int] = []
        for pieces, places in self.spans():
            kinds, twists = zip(*map(self._kind_and_twist, words[places]), strict=True)
            are_bytes = sorted(kind // pieces.twists for kind in kinds) == self.kinds[pieces.name]
            if are_bytes and not any(twists):
                row += kinds
                continue
            self.require_pieces(pieces, kinds)
            for kind, twist in zip(kinds, twists, strict=True):
                row.append(kind * pieces.twists + _twist(pieces, kind, twist or "0"))
        return self.from_row(row)

    def _kind_and_twist(self, word: str) -> tuple[int, str | None]:
        if not (match := _PIECE.fullmatch(word)):
            raise InputError(f"{shortened(word, 20)!r} is not a piece; {self.example}")
        return int(match[1]), match[2]


def _twist(pieces: PieceSet, kind: int, text: str) -> int:
    is_ignored = kind in pieces.untwistable
    if not (is_ignored if text == "?" else int(text) < pieces.twists):
        raise InputError(f"{kind}:{text} in {pieces.name} needs a twist below {pieces.twists}")
    return 0 if is_ignored else int(text)
