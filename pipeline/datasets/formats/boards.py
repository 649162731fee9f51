"""Files with a board on each line, read as a stream."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.datasets.formats.text import Case, fault, located
from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import goal_name
from pipeline.search.domains.tiles.world import TileWorld

LONGEST_LINE = 10_000

_STATED_GOAL = re.compile(r"\s*#\s*goal\s*[:=]\s*(.*\S)", re.IGNORECASE)


def read_boards(
    paths: Sequence[Path], shape: str, goal: str | None
) -> tuple[TileWorld, Iterator[Case]]:
    lines = itertools.chain.from_iterable(map(_lines, paths))
    first = next(lines, None)
    if not first:
        raise InputError(f"{paths[0]} holds no boards")
    stated = _STATED_GOAL.match(first[2])
    if not (goal := goal or (stated[1] if stated else None)):
        raise InputError(
            f"{paths[0]} does not state its goal, and files that look alike differ in it; "
            "add --goal blank-last, blank-first, spiral or a board"
        )
    world = TileWorld(shape, goal)
    return world, _cases(world, itertools.chain([first], lines))


def _cases(world: TileWorld, lines: Iterator[tuple[Path, int, str]]) -> Iterator[Case]:
    for path, number, line in lines:
        with located(path, number):
            if not (stated := _STATED_GOAL.match(line)):
                yield world.parse_state(line.partition("#")[0]), None
            elif (own := TileWorld(world.puzzle, stated[1]).tiles) != world.tiles:
                raise InputError(
                    f"the file's goal is {goal_name(own)}, not {goal_name(world.tiles)}"
                )


def _lines(path: Path) -> Iterator[tuple[Path, int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise fault(path, number, f"over {LONGEST_LINE:,} characters")
                if line.partition("#")[0].strip(' \t\n,;"\xa0') or _STATED_GOAL.match(line):
                    yield path, number, line
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
