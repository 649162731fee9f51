"""The .tws format of twsearch, as its docs/architecture.md specifies it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.files.reading import CONTENT, InputFile
from pipeline.search.domains.permutation.definition import (
    HALF_TURN,
    MOST_MOVES,
    MOST_PLACES,
    Definition,
    Move,
    PieceSet,
)
from pipeline.search.domains.permutation.files.rules import require_name, require_permutation
from pipeline.search.domains.permutation.scrambles import as_one_move, split_power
from pipeline.text import plural, shortened

_ROTATION = re.compile(r"[xyz][2']?|[A-Z_]+v")
_FIRST_NUMBER = {"Solved": 1, "StartState": 0, "Move": 1, "MoveTransformation": 0}
_COMMANDS = {"Name", "Set", "MoveAlias", "MoveSequence", "Illegal", *_FIRST_NUMBER}
_MOST_TWISTS = 127
_LONGEST_SEQUENCE = 500
_MOST_NAMES = 2 * MOST_MOVES
"""Of moves, rotations and aliases together."""


class _Row(NamedTuple):
    line: int
    words: list[str]


def read_tws(path: Path, metric: str) -> tuple[Definition, tuple[Move, ...]]:
    """The puzzle, and the aliases that only scrambles may use."""
    file = InputFile(path)
    lines = ((number, text.partition("#")[0]) for number, text in file.all_lines())
    rows = (_Row(number, text.split()) for number, text in lines if CONTENT.search(text))
    reader = _Reader(iter([row for row in rows if row.words]))
    try:
        return reader.read(metric)
    except InputError as error:
        raise file.fault(reader.line, error) from None


class _Reader:
    def __init__(self, rows: Iterator[_Row]) -> None:
        self.line: int | None = None
        """The one to blame for an error."""
        self._rows = rows
        self._sets: dict[str, PieceSet] = {}
        self._declared: dict[str, _Row] = {}
        self._moves: dict[str, Move] = {}

    def read(self, metric: str) -> tuple[Definition, tuple[Move, ...]]:
        bare = None
        for row in self._rows:
            match self._at(row):
                case ["Name", *_]:
                    pass
                case ["Set", name, size, twists] if not bare:
                    self._add_set(name, _number(size), _number(twists))
                case ["Solved" | "StartState" as command] if self._sets and not bare:
                    bare = self._goal(_FIRST_NUMBER[command])
                case ["Move" | "MoveTransformation" as command, name] if bare:
                    self._declare(name, row)
                    self._moves[name] = self._move(name, command)
                case ["MoveAlias", name, _] | ["MoveSequence", name, _, *_] if bare:
                    self._declare(name, row)
                case [command, *_]:
                    raise InputError(_why_not(command))
        if not bare:
            raise InputError("the file ends with no Solved block")
        self._spell_out_sequences(bare)
        return self._with_moves(bare, metric)

    def _at(self, row: _Row) -> list[str]:
        self.line = row.line
        return row.words

    def _add_set(self, name: str, size: int, twists: int) -> None:
        require_name(name)
        if name in self._sets:
            raise InputError(f"the set {name} is defined twice")
        if not size or not 1 <= twists <= _MOST_TWISTS:
            raise InputError(
                f"a set needs at least one piece, and 1 to {_MOST_TWISTS} orientations"
            )
        self._sets[name] = PieceSet(name, size, twists)
        if (places := sum(each.size for each in self._sets.values())) > MOST_PLACES:
            raise InputError(f"{places:,} pieces are past the limit of {MOST_PLACES}")

    def _declare(self, name: str, row: _Row) -> None:
        require_name(name)
        if name in self._declared:
            raise InputError(f"{name} is already defined on line {self._declared[name].line}")
        if len(self._declared) == _MOST_NAMES:
            raise InputError(f"a file may name at most {_MOST_NAMES} moves, rotations and aliases")
        if len(" ".join(row.words[2:])) > _LONGEST_SEQUENCE:
            raise InputError(f"a sequence may have at most {_LONGEST_SEQUENCE} characters")
        self._declared[name] = row

    def _block(self, first: int) -> Iterator[tuple[PieceSet, _Row, _Row]]:
        """Every set, with its rows of pieces and of twists, given or by default."""
        opening, name = self.line or 1, None
        given: dict[str, list[_Row]] = {}
        for row in self._rows:
            word, *others = self._at(row)
            if word in self._sets and not others:
                if word in given:
                    raise InputError(f"the set {word} is given twice in this block")
                self._require_filled(name, given)
                given[name := word] = []
            elif row.words == ["End"]:
                self._require_filled(name, given)
                break
            elif word in _COMMANDS:
                raise InputError(f"the block from line {opening} has no End")
            elif word[0] not in "-?0123456789":
                raise InputError(f"{shortened(' '.join(row.words), 40)!r} is not a set's name")
            elif not name or len(given[name]) == 2:
                raise InputError("expected a set's name or End, and found numbers")
            elif len(row.words) != (size := self._sets[name].size):
                raise InputError(f"{name} has {plural(size, 'piece')}, not {len(row.words)}")
            else:
                given[name].append(row)
        else:
            raise InputError(f"the block from line {opening} has no End")
        for name, pieces in self._sets.items():
            in_order = [str(first + place) for place in range(pieces.size)]
            rows = [*given.get(name, [_Row(opening, in_order)]), _Row(opening, ["0"] * pieces.size)]
            yield pieces, rows[0], rows[1]

    @staticmethod
    def _require_filled(name: str | None, given: dict[str, list[_Row]]) -> None:
        if name and not given[name]:
            raise InputError(f"the set {name} is followed by no numbers")

    def _goal(self, first: int) -> Definition:
        sets, goal = [], list[int]()
        for pieces, kinds_row, twists_row in self._block(first):
            kinds = list(map(_number, self._at(kinds_row)))
            if min(kinds) < first:
                raise InputError("Solved numbers pieces from 1; StartState numbers them from 0")
            if max(kinds) > (last := 256 // pieces.twists - 1):
                raise InputError(
                    f"a piece and its twist must fit in a byte, so with "
                    f"{plural(pieces.twists, 'orientation')} the limit is piece {last}"
                )
            pairs = list(zip(kinds, self._at(twists_row), strict=True))
            ignored = {kind for kind, word in pairs if word == "?"}
            for kind, word in pairs:
                if kind in ignored and word != "?":
                    raise InputError(f"either all the pieces {kind} must have the twist ?, or none")
                goal.append(kind * pieces.twists + (0 if word == "?" else _twist(word, pieces)))
            sets.append(pieces._replace(untwistable=tuple(sorted(ignored)) * (pieces.twists > 1)))
        return Definition(tuple(sets), tuple(goal), ())

    def _move(self, name: str, command: str) -> Move:
        first, sources, twists = _FIRST_NUMBER[command], list[int](), list[int]()
        for pieces, sources_row, twists_row in self._block(first):
            numbers = list(map(_number, self._at(sources_row)))
            require_permutation(name, numbers, first)
            added = [_twist(word, pieces) for word in self._at(twists_row)]
            # Move lists each twist under the place that its piece leaves.
            twists += [added[number - first] for number in numbers] if command == "Move" else added
            sources += [len(sources) + number - first for number in numbers]
        return Move(name, tuple(sources), tuple(twists))

    def _spell_out_sequences(self, bare: Definition) -> None:
        """Each may use any other, wherever that is defined."""
        needs = {}
        for name, row in self._declared.items():
            words = " ".join(self._at(row)[2:]).replace(",", " ").split()
            powers = (split_power(word, self._declared) for word in set(words))
            needs[name] = {power[0] for power in powers if power}
        while waiting := [name for name in self._declared if name not in self._moves]:
            name = next((each for each in waiting if needs[each] <= self._moves.keys()), waiting[0])
            scramble = " ".join(self._at(self._declared[name])[2:])
            if not needs[name] <= self._moves.keys():
                raise InputError(f"{name} rests on a sequence that is defined by itself")
            if not self._moves:
                raise InputError(f"{name} has no Move to be made of")
            self._moves[name] = as_one_move(name, scramble, self._moves, bare)

    def _with_moves(self, bare: Definition, metric: str) -> tuple[Definition, tuple[Move, ...]]:
        moves: dict[str, Move] = {}
        rotations, aliases = [], []
        for name, row in self._declared.items():
            move = self._moves[name]
            if self._at(row)[0] == "MoveAlias":
                aliases.append(move)
            elif _ROTATION.fullmatch(name):
                rotations.append(move)
            else:
                for turn in bare.turns_of(move, metric):
                    namesakes = moves.setdefault(turn.name, turn), self._moves.get(turn.name, turn)
                    if namesakes != (turn, turn):
                        raise InputError(f"{turn.name} is a power of {name}, and also another move")
                    if len(moves) > MOST_MOVES:
                        advice = "; try --metric quarter-turn" * (metric == HALF_TURN)
                        raise InputError(
                            f"moves and their powers are past the limit of {MOST_MOVES}{advice}"
                        )
        if not moves:
            self.line = None
            raise InputError("the file has no Move, other than rotations")
        definition = replace(bare, moves=tuple(moves.values()), rotations=tuple(rotations))
        return definition, tuple(aliases)


def _number(word: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word):
        raise InputError(f"expected a whole number, and found {shortened(word, 20)!r}")
    return int(word)


def _twist(word: str, pieces: PieceSet) -> int:
    if (twist := _number(word)) >= pieces.twists:
        raise InputError(f"the twists of {pieces.name} are 0 to {pieces.twists - 1}, not {twist}")
    return twist


def _why_not(command: str) -> str:
    if command == "Illegal":
        return "Illegal is not supported: every move must be possible in every state"
    if command not in _COMMANDS:
        return f"the command {shortened(command, 40)!r} is not supported"
    return {
        "Set": "write Set NAME PIECES ORIENTATIONS, before Solved",
        "MoveAlias": "write MoveAlias NAME MOVE, after Solved",
        "MoveSequence": "write MoveSequence NAME MOVE..., after Solved",
        "Move": "write Move NAME, after Solved",
        "MoveTransformation": "write MoveTransformation NAME, after Solved",
    }.get(command, f"write {command} once, on a line of its own, after the sets")
