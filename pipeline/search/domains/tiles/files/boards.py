"""Files of boards in any format, read as a stream, and the puzzle and goal that they share."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files.columns import Need, Role
from pipeline.files.detection import table_if_any
from pipeline.files.instances import EXPECTED, ID, PUZZLE, Record, table_records
from pipeline.files.new_instance import NewInstance
from pipeline.files.reading import InputFile, Reading
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.files.lines import Statements, read_board_lines
from pipeline.search.domains.tiles.notation import (
    goal_name,
    highest_as_blank,
    parse_puzzle,
    parse_shape,
)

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
        known = "|".join([*ID.headings, *EXPECTED.headings, "goal"])
        if prefix or (counts_up and any(re.fullmatch(known, name) for name in names)):
            return [column for _, _, column in sorted(cells)]
    return []


BOARD = Role(
    "state",
    (
        *("state", "board", "states", "boards", "tiles", "initial_state", "start_state", "initial"),
        *("start", "instance", "configuration", "position", "scramble"),
        *("(init|initial|start|starting)_?(state|board|position)?", "puzzle"),
    ),
    _COULD_BE_BOARD.fullmatch,
    spread=_cell_columns,
)
_ROLES = (
    BOARD,
    EXPECTED,
    ID,
    PUZZLE,
    Role("goal", ["goal", "(goal|target)_(state|board)"], need=Need.OPTIONAL),
)


def read_boards(
    paths: Sequence[Path], shape: str | None, goal: str | None, reading: Reading | None = None
) -> tuple[TileDomain, Iterator[NewInstance]]:
    """`shape` and `goal` are the user's. What they leave out, each file must state."""
    files = [InputFile(path, reading) for path in paths]
    records = _records(files[0], shape)
    first = next(records)
    _require_stated(files[0], first, shape, goal)
    if shape and goal:
        domain = TileDomain(shape, goal)
    else:
        try:
            domain = TileDomain(shape or _shape_of(first) or "", goal or first.goal)
        except InputError as error:
            raise first.fault(files[0], error) from None

    def entries() -> Iterator[NewInstance]:
        for index, file in enumerate(files):
            own = _records(file, domain.puzzle) if index else itertools.chain([first], records)
            # Among many files, a name is what tells a board from the others.
            yield from _entries(file, own, domain, goal, file.path.name if len(files) > 1 else None)

    return domain, entries()


def _records(file: InputFile, shape: str | None) -> Iterator[Record]:
    stated = Statements()
    if table := table_if_any(file, _ROLES, stated.read):
        records: Iterator[Record] = map(stated.fill, table_records(table, "board"))
    else:
        records = read_board_lines(file, shape)
    if not (first := next(records, None)):
        raise InputError(f"{file.path} holds no boards")
    return itertools.chain([first], records)


def _entries(
    file: InputFile,
    records: Iterator[Record],
    domain: TileDomain,
    goal: str | None,
    name: str | None,
) -> Iterator[NewInstance]:
    tiles, checked = set(domain.goal.split()), None
    for record in records:
        is_new = (record.puzzle, record.goal) != checked
        if is_new:
            _require_stated(file, record, domain.puzzle, goal)
        try:
            if is_new:
                _require_agreement(record, domain)
                checked = record.puzzle, record.goal
            text = record.state.partition("#")[0]
            words = text.split(" ")
            if len(words) != len(tiles) or tiles != set(words):
                # Only where the blank comes last is it natural to give it the highest number.
                # An array is more likely to have every tile's number raised by 1.
                may_rename = domain.tiles.goal[-1] == 0 and not record.place.startswith("row")
                if may_rename and (renamed := highest_as_blank(text, len(tiles))):
                    text, file.facts["blank"] = renamed, f"{len(tiles)} is the blank"
                text = domain.parse_state(text)
            entry = record.entry(text)
        except InputError as error:
            raise record.fault(file, error) from None
        yield entry._replace(source_id=name) if name and not entry.source_id else entry


def _shape_of(record: Record) -> str | None:
    """A column headed `puzzle` may hold names, and those say nothing of the shape."""
    try:
        return "{}x{}".format(*parse_shape(record.puzzle or ""))
    except InputError:
        return None


def _require_stated(file: InputFile, record: Record, shape: str | None, goal: str | None) -> None:
    if not (shape or _shape_of(record)):
        raise InputError(f"{file.path} does not state its puzzle; add --puzzle RxC")
    if not (goal or record.goal):
        raise InputError(
            f"{file.path} does not state its goal, and files that look alike differ in it; "
            "add --goal blank-last, blank-first, spiral or a board"
        )


def _require_agreement(record: Record, domain: TileDomain) -> None:
    if (shape := _shape_of(record)) not in (None, domain.puzzle):
        raise InputError(f"the file's puzzle is {shape}, not {domain.puzzle}")
    if record.goal and (own := parse_puzzle(domain.puzzle, record.goal)) != domain.tiles:
        raise InputError(f"the file's goal is {goal_name(own)}, not {goal_name(domain.tiles)}")
