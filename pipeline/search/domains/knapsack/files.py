"""Knapsacks in the usual layouts, which the number of items tells apart.

Some of them, side by side:

    3 10     10 3     3      3         name       capacity: 10
    7 6      7 6      10     0 7 6     n 3        item,weight,value
    6 4      6 4      7 6    1 6 4     c 10       rope,6,7
    8 7      8 7      6 4    2 8 7     z 13       lamp,4,6
    1 1 0             8 7    10        1,7,6,1    tent,7,8
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby, pairwise, takewhile

from pipeline.files.columns import Need, Role
from pipeline.files.detection import read_table
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.table import Cells, InputTable, numbered, text_of
from pipeline.files.text import Case, Row, held, located
from pipeline.search.domains.knapsack.notation import (
    MOST_ITEMS,
    Amount,
    Item,
    amount,
    parse_bag,
    spell,
    to_state,
)
from pipeline.text import plural

_ROLES = (
    Role("profit", ["(profit|value|price|benefit|val|p|v)s?"], is_number),
    Role("weight", ["(weight|wt|w)s?", "size|mass|volume"], is_number),
    Role("capacity", ["(max_)?capacity"], need=Need.OPTIONAL),
)
_ALONE = "for a file of items alone, give --capacity N"
_CAPACITY = re.compile(r"\W*capacity\W*?([0-9][0-9.,]*?)[,;\s]*", re.IGNORECASE)


def read_knapsacks(file: InputFile) -> Iterator[NewInstance]:
    """A file's name is its knapsack's id, unless it names its own."""
    lines = [(n, line.partition("#")[0]) for n, line in held(file.path, file.lines())]
    rows = [Row(number, cells) for number, line in lines if (cells := _words(line))]
    if ("n", "c") in pairwise(cells[0] for _, cells in rows):
        yield from _pisinger(file, rows)
        return
    titles = list(takewhile(lambda row: not is_number(row.cells[0]), rows))
    numbers, words = rows[len(titles) :], {word.lower() for row in titles for word in row.cells}
    stated = (match[1] for _, line in lines if (match := _CAPACITY.fullmatch(line[:200])))
    capacity = file.hint("capacity") or next(stated, None)
    has_semicolons = any(";" in line for _, line in lines)
    file.passed_over["title line"] = len(titles) - bool(capacity and titles)
    if words & {"weight", "weights", "wt", "w", "mass"} or file.hint("capacity"):
        file.passed_over.clear()
        state, expected = _uncounted(read_table(file, _ROLES), capacity)
    elif numbers and capacity and capacity not in numbers[0].cells:
        state, expected = _uncounted(_table(file, [], numbers, has_semicolons), capacity)
    else:
        state, expected = _counted(file, numbers, has_semicolons)
    yield NewInstance(state, expected, file.path.name)


def _words(line: str) -> list[str]:
    """Commas divide the numbers, unless something else does and they could be decimal commas."""
    words = re.findall(r'[^\s;|"]+', line.strip(", \t"))
    if len(words) > 1 and all(is_number(word) and word == word.strip(",") for word in words):
        return words
    return re.findall(r'[^\s,;|"]+', line)


def _uncounted(table: InputTable, capacity: str | None) -> Case:
    items, capacities = _items(table), {capacity}
    could_count = items and len(items) - 1 in items[0] and not any(table.headings)
    if could_count and not table.file.hint("header"):
        raise table.fault(table.first_line, "this could count the items; if not, give --header no")
    if not capacity and "capacity" in table.columns:
        capacities = {text_of(row["capacity"]) or None for _, row in table.rows()}
    if len(found := capacities - {None}) != 1:
        raise table.fault(None, "the file does not give one capacity; add --capacity N")
    return _state(table, str(found.pop()), items), None


def _counted(file: InputFile, rows: list[Row], has_semicolons: bool) -> Case:
    """The count and the capacity are the first line, the first two, or the first and the last."""
    line, sizes = rows.pop(0) if rows else (None, [])
    if rows and len(sizes) == 1 and 1 in (len(rows[0].cells), len(rows[-1].cells)):
        sizes = sizes + rows.pop(0 if len(rows[0].cells) == 1 else -1).cells
    if len(sizes) != 2 or not rows:
        raise file.fault(
            line, f"expected the number of items, the capacity and the items; {_ALONE}"
        )
    headings = [] if any(map(is_number, rows[0].cells)) or not rows[1:] else rows.pop(0).cells
    counts = [float(size) if is_number(size) and "," not in size else None for size in sizes]
    last = rows[-1].cells
    is_packing = len(rows) - 1 == counts[0] == len(last) and set(last) <= {"0", "1"}
    packing = rows.pop().cells if is_packing else None
    if len(rows) not in counts:
        raise file.fault(line, f"expected {sizes[0][:20]} items, but found {len(rows)}; {_ALONE}")

    table = _table(file, headings, rows, has_semicolons)
    items, capacity = _items(table), sizes[1] if counts[0] == len(rows) else sizes[0]
    packed = (profit for (profit, _), bit in zip(items, packing or [], strict=False) if bit == "1")
    return _state(table, capacity, items), _plain(sum(packed)) if packing else None


def _pisinger(file: InputFile, rows: list[Row]) -> Iterator[NewInstance]:
    """Many to a file, each ended by a line of hyphens."""
    parts = groupby(rows, lambda row: row.cells[0].startswith("--"))
    blocks = [list(block) for is_rule, block in parts if not is_rule]
    for (line, name), *block in blocks:
        facts = {cells[0]: cells[1] for _, cells in block if len(cells) == 2 and cells[0].isalpha()}
        body = [row for row in block if row.cells[0] not in facts]
        if facts.get("n") != str(len(body)) or "c" not in facts:
            raise file.fault(line, f"expected a name, then n {len(body)} and c CAPACITY")
        table = _table(file, ["item", "profit", "weight", "packed"], body)
        optimum = _plain(table.number(line, facts["z"], "z")) if "z" in facts else None
        yield NewInstance(_state(table, facts["c"], _items(table)), optimum, " ".join(name)[:200])
    file.report(f"{plural(len(blocks), 'knapsack')} in Pisinger's layout")


def _table(
    file: InputFile, headings: list[str], rows: list[Row], semicolons: bool = False
) -> InputTable:
    width = len(headings or rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise file.fault(line, f"found {len(cells)} values for an item, and not {width}")
    table = Cells(headings or [""] * width, lambda _: iter(rows), semicolons=semicolons)
    return InputTable(file, numbered(table, ["item", "profit", "weight"]), _ROLES)


def _items(table: InputTable) -> list[Item]:
    items: list[Item] = []
    for line, row in table.rows():
        if len(items) == MOST_ITEMS:
            raise table.fault(line, f"a knapsack has at most {MOST_ITEMS:,} items")
        profit, weight = (
            _amount(table, line, text_of(row[role]), role) for role in ("profit", "weight")
        )
        items.append((profit, weight))
    return items


def _amount(table: InputTable, line: int | None, text: str, what: str) -> Amount:
    value = table.number(line, text, what)
    with located(table.file.path, line):
        return amount(spell(Decimal(repr(value))), what)


def _state(table: InputTable, capacity: str, items: list[Item]) -> str:
    room = _amount(table, None, capacity, "capacity")
    if not items:
        raise table.fault(None, "the file has no items")
    with located(table.file.path):
        parse_bag(state := to_state(room, items))
    table.report(f"{plural(len(items), 'item')}, capacity {spell(room)}")
    return state


def _plain(profit: Amount | float) -> float:
    return int(profit) if profit == int(profit) else float(profit)
