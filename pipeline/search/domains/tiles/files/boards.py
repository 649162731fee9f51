"""Files of boards in any format, read as a stream, and the puzzle and goal that they share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files.columns import Need, Role
from pipeline.files.instances import EXPECTED, ID, PUZZLE, Record, instances_of, table_records
from pipeline.files.new_instance import NewInstance
from pipeline.files.reading import InputFile, Reading
from pipeline.files.table import InputTable, cells_if_any
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.files.lines import read_board_lines, statements

_FEWEST_CELLS = 4
_CELL_HEADING = re.compile(r"([a-z_]*)([0-9]{1,3})(?:_?c?o?l?_?([0-9]{1,2}))?")
_COULD_BE_BOARD = re.compile(r"[^\w#]*+(?:[0-9xXbB_][\W_]*+(?:[eE][+]0++\W*+)?){3,}+(#.*)?")


def _cell_columns(names: list[str]) -> list[int]:
    """Headings such as t0, t1, ... or r1c1, r1c2, ..., in the order of their numbers."""
    if {"state", "board"} & set(names):
        return []
    groups = defaultdict(list)
    for column, name in enumerate(names):
        if match := _CELL_HEADING.fullmatch(name):
            groups[match[1]].append((int(match[2]), int(match[3] or 0), column))
    found = {prefix: cells for prefix, cells in groups.items() if len(cells) >= _FEWEST_CELLS}
    if len(found) > 1:
        rivals = " or ".join(f"{prefix}N" for prefix in found)
        raise InputError(f"the cells could be the columns {rivals}; give --column state=FIRST-LAST")
    for prefix, cells in found.items():
        numbers = [number for number, _, _ in cells]
        # Bare numbers could be a board, unless they count up beside a heading that is known.
        counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        known = "|".join([*_ID.headings, *EXPECTED.headings, "goal"])
        if prefix or (counts_up and any(re.fullmatch(known, name) for name in names)):
            return [column for _, _, column in sorted(cells)]
    return []


_HEADINGS = """
    state board states boards tiles initial_state start_state initial start instance configuration
    position scramble (init|initial|start|starting)_?(state|board|position)? puzzle
"""
BOARD = Role(
    "state",
    _HEADINGS.split(),
    _COULD_BE_BOARD.fullmatch,
    spread=_cell_columns,
    joins=lambda words: set(words) == set(map(str, range(len(words)))),
    lists=["boards", "puzzles"],
)
_ID = ID._replace(headings=[*ID.headings[:3], "board_id", *ID.headings[3:]])
_GOAL = Role("goal", ["goal", "(goal|target)_(state|board)"], need=Need.OPTIONAL, shared="goal")
_ROLES = BOARD, EXPECTED, _ID, PUZZLE, _GOAL


def read_boards(
    paths: Sequence[Path], shape: str | None, goal: str | None, reading: Reading | None = None
) -> tuple[TileDomain, Iterator[NewInstance]]:
    """`shape` and `goal` are the user's. What they leave out, each file must state."""
    records = _records(InputFile(paths[0], reading), shape, goal)
    first = next(records)
    with nullcontext() if shape and goal else first.file.at(first.line):
        domain = TileDomain(shape or _shape_of(first.puzzle), goal or first.goal)
    others = (_records(InputFile(path, reading), domain.puzzle, goal) for path in paths[1:])
    records = chain([first], records, chain.from_iterable(others))
    if len(paths) > 1:  # a file's name is then what tells its board from the others
        records = (r if r.source_id.strip() else r._replace(source_id=r.file.name) for r in records)
    tiles = set(domain.goal.split())

    @lru_cache
    def require_agreement(puzzle: str, goal: str) -> None:
        if _shape_of(puzzle) not in ("", domain.puzzle):
            raise InputError(f"the file's puzzle is {_shape_of(puzzle)}, not {domain.puzzle}")
        if goal and (own := notation.parse_puzzle(domain.puzzle, goal)) != domain.tiles:
            names = map(notation.goal_name, (own, domain.tiles))
            raise InputError("the file's goal is {}, not {}".format(*names))

    def parse(record: Record) -> str:
        require_agreement(record.puzzle, record.goal)
        words = (text := record.state.partition("#")[0]).split(" ")
        if len(words) == len(tiles) and set(words) == tiles:
            return text
        # Only where the blank comes last is it natural to give it the highest number.
        # An array is more likely to have every tile's number raised by 1.
        may_rename = domain.tiles.goal[-1] == 0 and record.file.unit != "row"
        if may_rename and (renamed := notation.highest_as_blank(text, len(tiles))):
            text, record.file.facts["blank"] = renamed, f"{len(tiles)} is the blank"
        return domain.parse_state(text)

    return domain, instances_of(records, parse)


def _records(file: InputFile, shape: str | None, goal: str | None) -> Iterator[Record]:
    """A file's boards, at least one. Each has a puzzle and a goal, unless the user gave them."""
    cells, record = cells_if_any(file, _ROLES), None
    stated = statements(file) if file.is_plain_text else {}
    if cells:
        records = table_records(InputTable(file, _ROLES, cells), "board")
    else:
        records = read_board_lines(file, shape or stated.get("puzzle"))
    for record in records if file.is_plain_text else _whole_boards(records):
        if stated:
            puzzle = record.puzzle or stated.get("puzzle", "")
            record = record._replace(puzzle=puzzle, goal=record.goal or stated.get("goal", ""))
        if not (shape or _shape_of(record.puzzle)):
            raise InputError(f"{file.path} does not state its puzzle; add --puzzle RxC")
        if not (goal or record.goal):
            raise InputError(
                f"{file.path} does not state its goal, and files that look alike differ in it; "
                "add --goal blank-last, blank-first, spiral or a board"
            )
        yield record
    if not record:
        raise InputError(f"{file.path} holds no boards")


def _whole_boards(records: Iterator[Record]) -> Iterator[Record]:
    """A list may be one board's tiles or rows. Rows share no tile, where boards share them all."""
    first = list(islice(records, notation.MOST_CELLS + 1))
    if 1 < len(first) <= notation.MOST_CELLS and len({each.source_id for each in first}) == 1:
        one, two = (each.state for each in first[:2])
        is_tile = re.fullmatch(r"\w\w?(\.[0-9]+)?", one)
        is_row = re.fullmatch(r"[\w.]+( [\w.]+)+", one) and " " in two and "/" not in two
        if is_tile or (is_row and set(one.split()).isdisjoint(two.split())):
            board = (" " if is_tile else "/").join(each.state for each in first)
            first = [first[0]._replace(state=board)]
            first[0].file.report("1 board")
    return chain(first, records)


@lru_cache
def _shape_of(puzzle: str) -> str:
    """A column headed `puzzle` may hold names, and those say nothing of the shape."""
    try:
        return "{}x{}".format(*notation.parse_shape(puzzle))
    except InputError:
        return ""
