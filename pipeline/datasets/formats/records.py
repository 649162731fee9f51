"""What a file says about one instance, and which of a table's columns say it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.text import to_number
from pipeline.errors import InputError

LONGEST_ID = 1000

BOARD_HEADINGS = (
    *("state", "board", "states", "boards", "tiles", "initial_state", "start_state", "initial"),
    *("start", "instance", "configuration", "position", "scramble", "puzzle"),
)
STATE_HEADINGS = ("state",)
"""For the other domains, whose own tables use words like `start`."""
_EXPECTED_HEADINGS = (
    *("optimal_cost", "optimal_length", "optimal", "expected_cost", "expected_length", "expected"),
    *("solution_length", "h_star", "hstar", "cost", "length", "distance", "depth"),
    *("optimal_moves", "moves", "steps"),
)
_ID_HEADINGS = ("source_id", "id", "puzzle_id", "board_id", "name", "number", "no", "nr", "index")
_CELL_HEADING = re.compile(r"([a-z_]*)([0-9]{1,3})(?:_?c?o?l?_?([0-9]{1,2}))?")
_NO_COST = re.compile(r"|-+|n/?a|nan|none|null|inf|unsolvable|[udlr ,]+", re.IGNORECASE)
_GREATEST_COST = 1e18
_FEWEST_CELLS = 4


class Record(NamedTuple):
    """Values as the file has them. Any but the first two may be None."""

    place: str
    state: Any
    expected: Any = None
    source_id: Any = None
    puzzle: Any = None
    goal: Any = None

    def entry(self, state: str) -> Entry:
        return Entry(state, _cost(self.expected), _id(self.source_id))

    def fault(self, path: Path, reason: object) -> InputError:
        return InputError(f"{path}, {self.place}: {reason}")


class Layout(NamedTuple):
    """The places of a table's columns."""

    state: list[int]
    """One column, or one for each cell."""
    details: list[int | None]
    """For the rest of a Record's fields."""

    def record(self, place: str, values: Sequence[Any] | Mapping[int, Any]) -> Record:
        cells = [values[column] for column in self.state]
        details = (None if column is None else values[column] for column in self.details)
        return Record(place, cells if len(cells) > 1 else cells[0], *details)


def layout_of(headings: Sequence[str], state_headings: Sequence[str]) -> Layout | None:
    """None if no column holds the instances."""
    names = list(map(_plain, headings))

    def find(wanted: Sequence[str], taken: Sequence[int | None] = ()) -> int | None:
        for name in wanted:
            if names.count(name) > 1:
                raise InputError(f"two columns are headed {name}")
            if name in names and names.index(name) not in taken:
                return names.index(name)
        return None

    column = find(state_headings)
    cells = _cell_columns(names) if state_headings is BOARD_HEADINGS else []
    # Beside a column for each cell, `puzzle` or `instance` is a name and not a board.
    if column is not None and (not cells or names[column] in state_headings[:2]):
        cells = [column]
    if not cells:
        return None
    source_id = find([*_ID_HEADINGS, "instance"], cells)
    if source_id is None and names[0] in ("", "#", "unnamed_0") and cells[0]:
        source_id = 0
    return Layout(
        cells, [find(_EXPECTED_HEADINGS), source_id, find(["puzzle"], cells), find(["goal"])]
    )


def _plain(heading: str) -> str:
    """`Optimal length (moves)` is optimal_length."""
    words = re.findall(r"[^\W_]+", re.sub(r"\([a-z ]*\)", "", heading.lower()))
    return "_".join(words) or heading.strip()


def _cell_columns(names: list[str]) -> list[int]:
    """Headings such as t0, t1, ... or r1c1, r1c2, ..., in the order of their numbers."""
    groups: dict[str, list[tuple[int, int, int]]] = {}
    for column, name in enumerate(names):
        if match := _CELL_HEADING.fullmatch(name):
            groups.setdefault(match[1], []).append((int(match[2]), int(match[3] or 0), column))
    found = {prefix: cells for prefix, cells in groups.items() if len(cells) >= _FEWEST_CELLS}
    if len(found) > 1:
        raise InputError(f"the cells could be the columns {' or '.join(f'{p}N' for p in found)}")
    for prefix, cells in found.items():
        numbers = [number for number, _, _ in cells]
        # Bare numbers could be a board, unless they count up beside headings that are known.
        counts_up = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        others = set(names).difference(map(str, numbers))
        known = {"", "#", "unnamed_0", "goal", *_ID_HEADINGS, *_EXPECTED_HEADINGS}
        if prefix or (counts_up and others and others <= known):
            return [column for _, _, column in sorted(cells)]
    return []


def text_of(value: Any) -> str:
    """An instance as one would type it, from text, a list of tiles or a list of rows."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return "" if value is None else str(value)
    if value and isinstance(value[0], list):
        return "/".join(map(str, value))
    return " ".join(map(str, value))


def _cost(value: Any) -> float | None:
    """A negative cost is how arrays say that none is known."""
    if value is None or _NO_COST.fullmatch(text := str(value).partition("#")[0].strip()):
        return None
    try:
        cost = to_number(text)
    except InputError as error:
        raise InputError(f"expected cost: {error}") from None
    if cost > _GREATEST_COST:
        raise InputError(f"the expected cost {text[:40]} is too great")
    return None if cost < 0 else int(cost) if cost.is_integer() else cost


def _id(value: Any) -> str | None:
    text = "" if value is None else " ".join(str(value).split())
    if len(text) > LONGEST_ID or not text.isprintable():
        raise InputError(f"an id must be at most {LONGEST_ID:,} printable characters")
    return text or None
