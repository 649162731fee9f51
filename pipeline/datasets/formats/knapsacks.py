"""Knapsacks in the usual layouts, which the number of items tells apart.

3 10    10 3    3       3           name        item,weight,value
7 6     7 6     10      0 7 6       n 3         ...
6 4     6 4     7 6     1 6 4       c 10
8 7     8 7     6 4     2 8 7       z 13        with a column `capacity`, a line
1 1 0           8 7     10          1,7,6,1     `capacity: 10` above, or --capacity
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby, pairwise

from pipeline.analysis.table import plural
from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.columns import Need, Role
from pipeline.datasets.formats.detection import read_table, table_if_any
from pipeline.datasets.formats.numbers import is_number
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.table import Cells, Table, numbered, text_of
from pipeline.datasets.formats.text import Row, held, located
from pipeline.search.domains.knapsack.notation import (
    MOST_ITEMS,
    Amount,
    Item,
    amount,
    parse_bag,
    spell,
    to_state,
)

_ROLES = (
    Role("profit", ["(profit|value|price|benefit|val|p|v)s?"], is_number),
    Role("weight", ["(weight|wt|w)s?", "size|mass|volume"], is_number),
    Role("capacity", ["(max_)?capacity"], need=Need.OPTIONAL),
)
_ALONE = "for a file of items alone, give --capacity N"
_CAPACITY = re.compile(r"\W*capacity\W*?([0-9][0-9.,]*?)[,;\s]*", re.IGNORECASE)


def read_knapsacks(file: InputFile) -> Iterator[Entry]:
    """A file's name is its knapsack's id, unless it names its own."""
    lines = [(n, line.partition("#")[0]) for n, line in held(file.path, file.lines())]
    rows = [Row(number, cells) for number, line in lines if (cells := _words(line))]
    if ("n", "c") in pairwise(cells[0] for _, cells in rows):
        yield from _pisinger(file, rows)
        return
    first = next((n for n, row in enumerate(rows) if is_number(row.cells[0])), len(rows))
    has_heading = any(
        re.fullmatch("(?i)weights?|wt|w", c) for row in rows[:first] for c in row.cells[:20]
    )
    stated = [
        file.hint("capacity"),
        *(m[1] for _, line in lines if (m := _CAPACITY.fullmatch(line))),
    ]
    if (has_heading or file.hint("capacity")) and (table := _headed(file, bool(stated[0]))):
        state, expected = _from_table(table, next(filter(None, stated), None)), None
    else:
        file.passed_over["title line"] = first
        state, expected = _from_numbers(file, rows[first:])
    yield Entry(state, expected, file.path.name)


def _words(line: str) -> list[str]:
    """Commas divide the numbers, unless something else does and they could be decimal commas."""
    words = re.findall(r'[^\s;|"]+', line.strip(", \t"))
    if len(words) > 1 and all(is_number(word) and word[-1] != "," != word[0] for word in words):
        return words
    return re.findall(r'[^\s,;|"]+', line)


def _headed(file: InputFile, must: bool) -> Table | None:
    return read_table(file, _ROLES) if must else table_if_any(file, _ROLES)


def _from_table(table: Table, capacity: str | None) -> str:
    items, capacities = _items(table), {capacity}
    if not capacity and "capacity" in table.columns:
        capacities = {text_of(row["capacity"]) or None for _, row in table.rows()}
    if len(found := capacities - {None}) != 1:
        raise table.fault(None, "the file does not give one capacity; add --capacity N")
    return _state(table, str(found.pop()), items)


def _from_numbers(file: InputFile, rows: list[Row]) -> tuple[str, float | None]:
    """The count and the capacity are the first line, the first two, or the first and the last."""
    if len(rows) < 2:
        raise file.fault(None, "expected the number of items and the capacity, and then the items")
    (line, sizes), *rows = rows
    if len(sizes) == 1 and 1 in (len(rows[0].cells), len(rows[-1].cells)):
        sizes = sizes + rows.pop(0 if len(rows[0].cells) == 1 else -1).cells
    if len(sizes) != 2:
        raise file.fault(line, f"expected the number of items and the capacity; {_ALONE}")
    headings = rows.pop(0).cells if rows and not any(map(is_number, rows[0].cells)) else []
    counts = [float(size.replace(",", ".")) if is_number(size) else None for size in sizes]
    has_packing = (
        len(rows) - 1 == counts[0] == len(rows[-1].cells) and set(rows[-1].cells) <= {"0", "1"}
        if rows
        else False
    )
    packing = rows.pop().cells if has_packing else None
    if len(rows) not in counts or not rows:
        raise file.fault(line, f"expected {sizes[0][:20]} items, but found {len(rows)}; {_ALONE}")

    table = _table(file, headings, rows)
    items = _items(table)
    expected = None
    if packing:
        expected = _plain(
            sum(profit for (profit, _), bit in zip(items, packing, strict=True) if bit == "1")
        )
    return _state(table, sizes[counts[0] == len(rows)], items), expected


def _pisinger(file: InputFile, rows: list[Row]) -> Iterator[Entry]:
    """Many to a file, each ended by a line of hyphens."""
    blocks = [
        list(block)
        for is_rule, block in groupby(rows, lambda row: row.cells[0].startswith("--"))
        if not is_rule
    ]
    for block in blocks:
        facts = {cells[0]: cells[1] for _, cells in block if len(cells) == 2 and cells[0].isalpha()}
        body = [row for row in block[1:] if row.cells[0] not in facts]
        if facts.get("n") != str(len(body)) or "c" not in facts:
            raise file.fault(block[0].line, f"expected a name, then n {len(body)} and c CAPACITY")
        table = _table(file, ["item", "profit", "weight", "packed"], body)
        with located(file.path, block[0].line):
            expected = _plain(amount(facts["z"], "optimum")) if "z" in facts else None
        yield Entry(
            _state(table, facts["c"], _items(table)), expected, " ".join(block[0].cells)[:200]
        )
    file.report(f"{plural(len(blocks), 'knapsack')} in Pisinger's layout")


def _table(file: InputFile, headings: list[str], rows: list[Row]) -> Table:
    width = len(headings or rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise file.fault(line, f"found {len(cells)} values for an item, and not {width}")
    table = Cells(headings or [""] * width, lambda _: iter(rows))
    return Table(file, numbered(table, ["item", "profit", "weight"]), _ROLES)


def _items(table: Table) -> list[Item]:
    items: list[Item] = []
    for line, row in table.rows():
        if len(items) == MOST_ITEMS:
            raise table.fault(line, f"a knapsack has at most {MOST_ITEMS:,} items")
        profit, weight = (
            _amount(table, line, text_of(row[role]), role) for role in ("profit", "weight")
        )
        items.append((profit, weight))
    return items


def _amount(table: Table, line: int | None, text: str, what: str) -> Amount:
    value = table.number(line, text, what)
    with located(table.file.path, line):
        return amount(spell(Decimal(repr(value))), what)


def _state(table: Table, capacity: str, items: list[Item]) -> str:
    room = _amount(table, None, capacity, "capacity")
    if not items:
        raise table.fault(None, "the file has no items")
    with located(table.file.path):
        parse_bag(state := to_state(room, items))
    table.report(f"{plural(len(items), 'item')}, capacity {spell(room)}")
    return state


def _plain(profit: Amount) -> float:
    return int(profit) if profit == int(profit) else float(profit)
