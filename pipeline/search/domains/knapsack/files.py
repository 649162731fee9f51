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
from typing import Any

from pipeline.files.columns import Cells, Need, Role
from pipeline.files.instances import Record
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile, Row
from pipeline.files.table import InputTable, numbered, text_of
from pipeline.search.domains.knapsack.notation import MOST_ITEMS, Amount, amount, spell, to_state
from pipeline.text import plural

_PROFIT, _WEIGHT = "(profit|value|price|benefit|val|p|v)s?", "(weight|wt|w)s?"
_ROLES = (
    Role("profit", [_PROFIT], is_number, lists=["items"]),
    Role("weight", [_WEIGHT, "size|mass|volume"], is_number),
    Role("capacity", ["(max_)?capacity"], need=Need.OPTIONAL, shared="capacity"),
    Role("quantity", ["quantity|qty|copies|pieces"], need=Need.OPTIONAL),
)
_ALONE = "for a file of items alone, give --capacity N"
_CAPACITY = re.compile(r"\W*capacity\W*?([0-9][0-9.,]*?)[,;\s]*", re.IGNORECASE)
_WEIGHT_FIRST = re.compile(rf"#.*\b{_WEIGHT}\W+{_PROFIT}\W*$", re.IGNORECASE)
"""A comment that serves as headings."""


def read_knapsacks(file: InputFile) -> Iterator[Record]:
    lines = file.all_lines() if file.is_plain_text else []
    lines = [(number, line.partition("#")[0]) for number, line in lines]
    rows = [(number, cells) for number, line in lines if (cells := _words(line))]
    if ("n", "c") in pairwise(cells[0] for _, cells in rows):
        yield from _pisinger(file, rows)
        return
    titles = list(takewhile(lambda row: not is_number(row[1][0]), rows))
    numbers, words = rows[len(titles) :], {word.lower() for _, row in titles for word in row}
    stated = (match[1] for _, line in lines if (match := _CAPACITY.fullmatch(line[:200])))
    capacity = file.hint("capacity") or next(stated, None)
    file.passed_over["title line"] = len(titles) - bool(capacity and titles)
    if words & {"weight", "weights", "wt", "w", "mass"} or file.hint("capacity") or not lines:
        yield _uncounted(InputTable(file, _ROLES), capacity)
    elif numbers and capacity and capacity not in numbers[0][1]:
        yield _uncounted(_table(file, [], numbers), capacity)
    else:
        yield _counted(file, numbers)


def _words(line: str) -> list[str]:
    """Commas divide the numbers, unless something else does and they could be decimal commas."""
    words = re.findall(r'[^\s;|"]+', line.strip(", \t"))
    if len(words) > 1 and all(is_number(word) and word == word.strip(",") for word in words):
        return words
    return re.findall(r'[^\s,;|"]+', line)


def _uncounted(table: InputTable, capacity: str | None) -> Record:
    rows = [row for _, row in table.rows()]
    if rows and str(len(rows) - 1) in (rows[0]["profit"], rows[0]["weight"]):
        table.doubt_first_row("count the items", f"--lines {table.first_line + 1}-")
    found = {capacity} if capacity else {text_of(row.get("capacity")) for row in rows} - {""}
    if len(found) != 1:
        raise table.fault(None, "the file does not give one capacity; add --capacity N")
    return _knapsack(table, found.pop())


def _counted(file: InputFile, rows: list[Row]) -> Record:
    """The count and the capacity are the first line, the first two, or the first and the last."""
    line, sizes = rows.pop(0) if rows else (None, [])
    if rows and len(sizes) == 1 and 1 in (len(rows[0][1]), len(rows[-1][1])):
        sizes = sizes + rows.pop(0 if len(rows[0][1]) == 1 else -1)[1]
    if len(sizes) != 2 or not rows:
        raise file.fault(line, f"expected the items' number, the capacity and the items; {_ALONE}")
    headings = [] if any(map(is_number, rows[0][1])) or not rows[1:] else rows.pop(0)[1]
    counts = [float(size) if is_number(size) and "," not in size else None for size in sizes]
    last = rows[-1][1]
    is_packing = len(rows) - 1 == counts[0] == len(last) and set(last) <= {"0", "1"}
    packing = rows.pop()[1] if is_packing else None
    if len(rows) not in counts:
        raise file.fault(line, f"expected {sizes[0][:20]} items, but found {len(rows)}; {_ALONE}")
    return _knapsack(_table(file, headings, rows), sizes[counts[0] == len(rows)], packing)


def _pisinger(file: InputFile, rows: list[Row]) -> Iterator[Record]:
    """Many to a file, each with a name, and ended by a line of hyphens."""
    parts = groupby(rows, lambda row: row[1][0].startswith("--"))
    blocks = [list(block) for is_rule, block in parts if not is_rule]
    for (line, name), *block in blocks:
        facts = {cells[0]: cells[1] for _, cells in block if len(cells) == 2 and cells[0].isalpha()}
        body = [row for row in block if row[1][0] not in facts]
        if facts.get("n") != str(len(body)) or "c" not in facts:
            raise file.fault(line, f"expected a name, then n {len(body)} and c CAPACITY")
        table = _table(file, ["item", "profit", "weight", "packed"], body)
        best = _plain(table.number(line, facts["z"], "z")) if "z" in facts else None
        yield _knapsack(table, facts["c"])._replace(expected=best, source_id=" ".join(name)[:200])
    file.report(f"{plural(len(blocks), 'knapsack')} in Pisinger's layout")


def _table(file: InputFile, headings: list[str], rows: list[Row]) -> InputTable:
    width = len(headings or rows[0][1])
    for line, cells in rows:
        if len(cells) != width:
            raise file.fault(line, f"found {len(cells)} values for an item, and not {width}")
    is_swapped = any(_WEIGHT_FIRST.search(line[:200]) for _, line in file.head)
    order = ["weight", "profit"] if is_swapped else ["profit", "weight"]
    headings = headings or (order if is_swapped and width == 2 else [""] * width)
    table = Cells(headings, lambda _: iter(rows), any(";" in line for line in file.sample.values()))
    return InputTable(file, _ROLES, numbered(table, ["item", *order]))


def _knapsack(table: InputTable, capacity: str, packing: list[str] | None = None) -> Record:
    """`packing` has a 1 for each item of a solution. The id is the file's name."""

    def read(line: int | None, value: Any, what: str) -> Amount:
        with table.file.at(line):
            return amount(spell(Decimal(repr(table.number(line, value, what)))), what)

    items: list[tuple[Amount, Amount]] = []
    for line, row in table.rows():
        if len(items) == MOST_ITEMS:
            raise table.fault(line, f"a knapsack has at most {MOST_ITEMS:,} items")
        if table.number(line, row.get("quantity", 1), "quantity") != 1:
            advice = "give each copy a row, or --column quantity=none for one of each"
            raise table.fault(line, f"an item is packed once or not at all; {advice}")
        items.append((read(line, row["profit"], "profit"), read(line, row["weight"], "weight")))
    if not items:
        raise table.fault(None, "the file has no items")
    room = read(None, capacity, "capacity")
    table.report(f"{plural(len(items), 'item')}, capacity {spell(room)}")
    packed = (profit for (profit, _), bit in zip(items, packing or [], strict=False) if bit == "1")
    expected, file = _plain(sum(packed)) if packing else None, table.file
    return Record(file, None, to_state(room, items), expected, file.name, f"{len(items)} items")


def _plain(profit: Amount | float) -> float:
    return int(profit) if profit == int(profit) else float(profit)
