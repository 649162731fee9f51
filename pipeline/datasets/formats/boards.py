"""Files of boards in any format, read as a stream, and the puzzle and goal that they share."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.board_lines import read_board_lines
from pipeline.datasets.formats.detection import records_of
from pipeline.datasets.formats.records import BOARD_HEADINGS, Record, text_of
from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import goal_name, parse_puzzle, parse_shape
from pipeline.search.domains.tiles.world import TileWorld


def read_boards(
    paths: Sequence[Path], shape: str | None, goal: str | None
) -> tuple[TileWorld, Iterator[Entry]]:
    """`shape` and `goal` are the user's. What they leave out, each file must state."""
    records = _records(paths[0], shape)
    first = next(records)
    _require_stated(paths[0], first, shape, goal)
    if shape and goal:
        world = TileWorld(shape, goal)
    else:
        try:
            world = TileWorld(shape or _shape_of(first) or "", goal or text_of(first.goal))
        except InputError as error:
            raise first.fault(paths[0], error) from None

    def entries() -> Iterator[Entry]:
        for index, path in enumerate(paths):
            own = _records(path, world.puzzle) if index else itertools.chain([first], records)
            # Among many files, a name is what tells a board from the others.
            yield from _entries(path, own, world, goal, path.name if len(paths) > 1 else None)

    return world, entries()


def _records(path: Path, shape: str | None) -> Iterator[Record]:
    records = records_of(path, BOARD_HEADINGS) or read_board_lines(path, shape)
    if not (first := next(records, None)):
        raise InputError(f"{path} holds no boards")
    return itertools.chain([first], records)


def _entries(
    path: Path, records: Iterator[Record], world: TileWorld, goal: str | None, name: str | None
) -> Iterator[Entry]:
    tiles, checked = set(world.goal.split()), None
    for record in records:
        is_new = (record.puzzle, record.goal) != checked
        if is_new:
            _require_stated(path, record, world.puzzle, goal)
        try:
            if is_new:
                _require_agreement(record, world)
                checked = record.puzzle, record.goal
            text = text_of(record.state).partition("#")[0]
            words = text.split(" ")
            is_canonical = len(words) == len(tiles) and tiles == set(words)
            entry = record.entry(text if is_canonical else world.parse_state(text))
        except InputError as error:
            raise record.fault(path, error) from None
        yield entry._replace(source_id=name) if name and not entry.source_id else entry


def _shape_of(record: Record) -> str | None:
    """A column headed `puzzle` may hold names, and those say nothing of the shape."""
    try:
        return "{}x{}".format(*parse_shape(text_of(record.puzzle)))
    except InputError:
        return None


def _require_stated(path: Path, record: Record, shape: str | None, goal: str | None) -> None:
    if not (shape or _shape_of(record)):
        raise InputError(f"{path} does not state its puzzle; add --puzzle RxC")
    if not (goal or record.goal):
        raise InputError(
            f"{path} does not state its goal, and files that look alike differ in it; "
            "add --goal blank-last, blank-first, spiral or a board"
        )


def _require_agreement(record: Record, world: TileWorld) -> None:
    if (shape := _shape_of(record)) not in (None, world.puzzle):
        raise InputError(f"the file's puzzle is {shape}, not {world.puzzle}")
    if record.goal and (own := parse_puzzle(world.puzzle, text_of(record.goal))) != world.tiles:
        raise InputError(f"the file's goal is {goal_name(own)}, not {goal_name(world.tiles)}")
