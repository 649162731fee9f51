"""A puzzle's states as text. The plain notation is a number for each place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.text import plural, shortened

_WORD = re.compile(r"""[^\s,;/|()\[\]{}"]+""")
_NUMBER = re.compile(r"([-+]?[0-9]{1,9})(\.0*)?")


class Notation:
    aliases: tuple[Move, ...] = ()
    """What a scramble may name besides the definition's moves and rotations."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition

    def write(self, states: States) -> list[str]:
        """Each place is spelled in a word of fixed width, whose padding is then dropped."""
        words = self._spellings[np.arange(states.shape[1]), states]
        return words.tobytes().translate(None, b"\0").decode().split("\n")[1:]

    def read(self, texts: Sequence[str]) -> States:
        """The inverse of `write`. For what a user typed, see `parse`."""
        numbers = np.fromstring(" ".join(texts), np.uint8, sep=" ")
        return numbers.reshape(len(texts), len(self.definition.goal))

    def parse(self, text: str) -> Array:
        """One state as a user typed it, which need not be solvable. Raises InputError."""
        return self.from_row(self.numbers_in(text))

    def faults(self, state: Array) -> list[str]:
        """What makes it unsolvable, where the puzzle has words for that."""
        return []

    def draw(self, state: Array) -> str:
        return self.write(state[None])[0]

    def spell(self, pieces: PieceSet, kind: int, twist: int) -> str:
        return str(kind)

    def numbers_in(self, text: str) -> list[int]:
        """The numbers that a user typed, of which there must be one for each place."""
        numbers = []
        for word in words_of(text):
            if not (match := _NUMBER.fullmatch(word)):
                raise InputError(f"{shortened(word, 20)!r} is not a whole number; {self.example}")
            numbers.append(int(match[1]))
        if len(numbers) != (places := len(self.definition.goal)):
            raise InputError(f"a state has {plural(places, 'number')}, not {len(numbers)}")
        return numbers

    def from_row(self, row: Sequence[int]) -> Array:
        """The state with these bytes, once it is seen to have the goal's pieces."""
        for pieces, places in self.spans():
            self.require_pieces(pieces, [value // pieces.twists for value in row[places]])
            if any(
                v % pieces.twists for v in row[places] if v // pieces.twists in pieces.untwistable
            ):
                raise InputError(f"a piece of {pieces.name} has a twist that should be ignored")
        return np.array(row, np.uint8)

    def require_pieces(self, pieces: PieceSet, kinds: Sequence[int], shift: int = 0) -> None:
        """The user's numbers are `shift` below the goal's."""
        wanted = [kind - shift for kind in self.kinds[pieces.name]]
        if sorted(kinds) != wanted:
            extra, missing = Counter(kinds) - Counter(wanted), Counter(wanted) - Counter(kinds)
            first = min(extra)
            fault = "appears too often" if first in wanted else "is not a piece"
            where = f"in {pieces.name}, " * (len(self.definition.sets) > 1)
            raise InputError(f"{where}{first} {fault}, and {min(missing)} is missing")

    def spans(self) -> Iterator[tuple[PieceSet, slice]]:
        """Each set, and its places."""
        stop = 0
        for pieces in self.definition.sets:
            yield pieces, slice(stop, stop := stop + pieces.size)

    @cached_property
    def kinds(self) -> dict[str, list[int]]:
        """For each set, the kinds of its pieces in ascending order."""
        goal = self.definition.goal
        return {s.name: sorted(v // s.twists for v in goal[places]) for s, places in self.spans()}

    @property
    def example(self) -> str:
        goal = self.write(np.array([self.definition.goal], np.uint8))[0]
        return f"write a state like {shortened(goal, 60)}"

    @cached_property
    def _spellings(self) -> Array:
        """For each place and byte, the word and what comes before it."""
        rows = []
        for index, pieces in enumerate(self.definition.sets):
            words = [self.spell(pieces, *divmod(value, pieces.twists)) for value in range(256)]
            rows += [[(" / " if index else "\n") + word for word in words]]
            rows += [[" " + word for word in words]] * (pieces.size - 1)
        return np.array(rows, "S")


def words_of(text: str) -> list[str]:
    """The words of a state. Commas, brackets and the like only divide them."""
    return _WORD.findall(text.replace("\N{MINUS SIGN}", "-"))
