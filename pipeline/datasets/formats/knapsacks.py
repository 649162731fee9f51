"""A knapsack file: `items capacity`, a line `profit weight` for each, and perhaps a solution."""

from pathlib import Path

from pipeline.datasets.formats.text import Case, fault, is_number, located, words
from pipeline.errors import InputError
from pipeline.search.domains.knapsack.world import Item, KnapsackWorld, to_state, whole


def read_knapsack(path: Path) -> tuple[KnapsackWorld, Case]:
    """A last line with a 0 or 1 for each item gives the expected profit."""
    rows = words(path)
    first = next((n for n, row in enumerate(rows) if is_number(row.cells[0])), None)
    if first is None:
        raise fault(path, None, "expected a line with the number of items and the capacity")
    (line, cells), *rows = rows[first:]
    with located(path, line):
        count, capacity = _pair(cells, "number of items", "capacity")
        world = KnapsackWorld(count)

    headings = [cell.lower() for cell in rows[0].cells] if rows else []
    weight_first = headings[:1] == ["weight"]
    if weight_first or headings[1:] == ["weight"]:
        rows = rows[1:]
    if len(rows) < count:
        raise fault(path, line, f"expected {count} items, but found {len(rows)}")
    items = []
    for line, cells in rows[:count]:
        with located(path, line):
            items.append(_pair(cells[::-1] if weight_first else cells, "profit", "weight"))

    expected = None
    for line, bits in rows[count:]:
        if expected is not None or len(bits) != count or not set(bits) <= {"0", "1"}:
            raise fault(path, line, f"found more than the {count} items that the file announces")
        expected = sum(item[0] for item, bit in zip(items, bits, strict=True) if bit == "1")
    return world, (to_state(capacity, items), expected)


def _pair(cells: list[str], first: str, second: str) -> Item:
    if len(cells) != 2:
        raise InputError(f"expected the {first} and the {second}, but found {len(cells)} values")
    return whole(cells[0], first), whole(cells[1], second)
