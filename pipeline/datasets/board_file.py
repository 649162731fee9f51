"""Read a file with a board on each line.

The whole file is checked, and spooled to disk, before any of it is stored. So an error on its
last line leaves nothing behind, and memory does not grow with its length.
"""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import numpy as np

from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.search.arrays import Boards
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.puzzle import Puzzle

LONGEST_LINE = 10_000

_STATED_GOAL = re.compile(r"\s*#\s*goal\s*[:=]\s*(.*\S)", re.IGNORECASE)


class BoardFile(NamedTuple):
    puzzle: Puzzle
    source: Source


@contextmanager
def read_boards(file: IO[str], shape: str, goal: str | None) -> Iterator[BoardFile]:
    rows, columns = notation.parse_shape(shape)
    puzzle = notation.parse_puzzle(shape, goal) if goal else None
    digest, size = hashlib.sha256(), 0
    with tempfile.TemporaryFile() as spool:
        for place, line in _lines(file):
            try:
                if stated := _STATED_GOAL.match(line):
                    puzzle = _agree(puzzle, notation.parse_puzzle(shape, stated[1]))
                elif (text := line.partition("#")[0]).strip(' \t\n,;"\xa0'):
                    board = bytes(notation.parse_board(text, rows, columns))
                    spool.write(board)
                    digest.update(board)
                    size += 1
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
        if not size:
            raise InputError(f"{file.name} holds no boards")
        if not puzzle:
            raise InputError(
                f"{file.name} does not state its goal, and files that look alike differ in it; "
                "add --goal blank-last, blank-first, spiral or a board"
            )

        def states(start: int, stop: int) -> list[str]:
            spool.seek(start * rows * columns)
            boards: Boards = np.frombuffer(spool.read((stop - start) * rows * columns), np.uint8)
            return notation.to_states(boards.reshape(stop - start, -1))

        yield BoardFile(puzzle, Source("file", size, states, sha256=digest.hexdigest()))


def _lines(file: IO[str]) -> Iterator[tuple[str, str]]:
    try:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise InputError(f"{file.name}, line {number}: over {LONGEST_LINE:,} characters")
            yield f"{file.name}, line {number}", line
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text; save it as UTF-8") from None


def _agree(given: Puzzle | None, stated: Puzzle) -> Puzzle:
    if given not in (None, stated):
        assert given
        raise InputError(
            f"the file's goal is {notation.goal_name(stated)}, not {notation.goal_name(given)}"
        )
    return stated
