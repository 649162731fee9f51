"""MovingAI maps and scenarios, and maps typed as rows of 0 (open) and 1 (blocked)."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.datasets.formats.text import Case, fault, lines, located, to_count, to_number
from pipeline.errors import InputError
from pipeline.search.domains.grid.world import LONGEST_SIDE, OPEN, WALL, GridWorld

_TERRAIN = {**dict.fromkeys("0.GS", OPEN), **dict.fromkeys("1#@OTW", WALL)}
_SEPARATORS = re.compile(r"""[\s,;|\[\]"']""")
_NUMBERS = re.compile(r"[0-9][\s,;]+[0-9]")
_DECIMAL = re.compile(r"(?<![0-9.])([01])(?:[.]0+)?(?:[eE][+]0+)?(?![0-9.])")
"""How NumPy and spreadsheets write 0 and 1."""
_COMMENT = re.compile(r"\s*#.*[a-z]")


def read_map(path: Path, connectivity: int | None = None) -> GridWorld:
    """By default a MovingAI map is 8-connected, and any other is 4-connected."""
    # A row of the map may begin with a wall, so a comment is known by its words.
    found = [(n, line) for n, line in lines(path, comment=None) if not _COMMENT.match(line)]
    header: dict[str, tuple[int, str]] = {}
    while found and re.search("[a-z]{3}", found[0][1]) and not _NUMBERS.search(found[0][1]):
        number, line = found.pop(0)
        key, *values = line.lower().replace(",", " ").split()
        header[key] = number, "".join(values)

    rows: list[str] = []
    for number, line in found:
        if cells := _SEPARATORS.sub("", _DECIMAL.sub(r"\1", line)):
            with located(path, number):
                rows.append(_row(cells, rows))
    if not rows:
        raise fault(path, None, "the file has no rows of cells")
    for key, size in (("height", len(rows)), ("width", len(rows[0]))):
        if key in header and header[key][1] != str(size):
            raise fault(path, header[key][0], f"the {key} is {header[key][1]}, but found {size}")
    with located(path):
        return GridWorld(rows, connectivity or (8 if "map" in header else 4))


def _row(cells: str, above: list[str]) -> str:
    if max(len(cells), len(above) + 1) > LONGEST_SIDE:
        raise InputError(f"a map has at most {LONGEST_SIDE} cells on a side")
    if unknown := set(cells).difference(_TERRAIN):
        raise InputError(f"{min(unknown)!r} is not a cell; use 0 or . if open, 1 or # if blocked")
    if {"0", "1"} & set(cells) and not {"0", "1"} >= set(cells):
        raise InputError("a row of numbers may hold only 0 if open and 1 if blocked")
    if above and len(cells) != len(above[0]):
        raise InputError(f"found {len(cells)} cells, but the first row has {len(above[0])}")
    return cells.translate(str.maketrans(_TERRAIN))


def are_scenarios(path: Path, first_lines: Sequence[str]) -> bool:
    has_version = any(line.lower().startswith("version") for line in first_lines)
    return has_version or path.suffix.lower() == ".scen"


def read_scenarios(path: Path, world: GridWorld) -> Iterator[Case]:
    """Their costs are for diagonal moves, so a 4-connected world is given none."""
    for number, line in lines(path):
        cells = line.replace(";", " ").split()
        if cells[0].lower() == "version":
            continue
        with located(path, number):
            if len(cells) < 9:
                raise InputError("expected bucket, map, width, height, x, y, x, y and cost")
            width, height, x, y, goal_x, goal_y = map(to_count, cells[-7:-1])
            if (height, width) != world.shape:
                raise InputError(f"this is for a map of {height}x{width}, not {world.puzzle}")
            state = world.parse_state(f"{y},{x} -> {goal_y},{goal_x}")
            cost = to_number(cells[-1])
        yield state, cost if world.connectivity == 8 else None
