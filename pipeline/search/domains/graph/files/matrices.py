"""Graphs as matrices of costs, with names along both sides, the top alone, or neither."""

import math
from itertools import filterfalse, repeat
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files.numbers import Decimals, is_number
from pipeline.files.reading import SAMPLE_ROWS, InputFile
from pipeline.files.sheets import TOTAL, Sheet
from pipeline.search.arrays import Array
from pipeline.search.domains.graph.domain import EDGE, GREATEST_COST
from pipeline.search.domains.graph.files.edge_lists import Network
from pipeline.search.domains.graph.files.places import name_places
from pipeline.text import tidy

LONGEST_SIDE = 8000

# A cell with no edge is held as one of these. Only blanks can be the unwritten half of a table.
_BLANK, _NO_EDGE = math.nan, math.inf
_BLANKS = "", "-", "x", "X", "\u2013", "\u2014", "NA", "N/A", "n/a", "nan", "NaN"
_INFINITIES = "inf", "Inf", "INF", "Infinity", "∞"
_MARKS = dict.fromkeys(_BLANKS, _BLANK) | dict.fromkeys(_INFINITIES, _NO_EDGE)


class Layout(NamedTuple):
    line: int
    names: list[str]
    has_top: bool
    has_side: bool


def layout_of(sheet: Sheet, asked: str | None) -> Layout | None:
    """None if the table is no matrix. `asked` is the user's --format."""
    (line, top), *below = sheet.top()
    rows = [cells for _, cells in below if cells]
    width = max(map(len, [top, *rows]))
    if asked in ("matrix-from-0", "matrix-from-1"):
        return Layout(line, [str(int(asked[-1]) + n) for n in range(width)], False, False)

    def has_rows(count: int) -> bool:
        return len(rows) == count or (len(sheet.file.head) == SAMPLE_ROWS and count > len(rows))

    # The corner is a word, is empty, or is left out.
    names, side = top if width > len(top) else top[1:], {tidy(row[0]) for row in rows}
    is_side_named = len(side) == len(rows) and side <= set(map(tidy, names))
    if len(names) > 1 and has_rows(len(names)) and is_side_named:
        has_number_in_corner = width == len(top) and is_number(top[0])
        could_be_edges = top[0] and (sheet.header or (width == 3 and is_number(top[-1])))
        if asked or not (could_be_edges or has_number_in_corner):
            return Layout(line, names, True, True)
        if not has_number_in_corner and _has_no_loops([row[1:] for row in rows]):
            raise _doubt(sheet.file, line, "", "--format matrix")
    if sheet.header and not asked:
        return None
    words = {name.casefold() for name in side if not is_number(name)}
    shared = words.intersection(map(str.casefold, top[1:]))
    if len(shared) > 2 or (len(top) > 2 and not top[0] and _are_costs([row[1:] for row in rows])):
        raise sheet.file.fault(line, "a matrix needs the same places along both sides")

    has_names = has_rows(width) and len(set(top)) == width and _are_costs(rows)
    if has_names and (asked or (_has_no_loops(rows) and width > (3 if is_number(top[-1]) else 2))):
        return Layout(line, top, True, False)
    is_square = has_rows(width - 1) and width > 1 and _are_costs([top, *rows])
    if asked or (is_square and (width > 3 or _has_no_loops([top, *rows]))):
        raise _doubt(sheet.file, line, " without names", "--format matrix-from-0 or matrix-from-1")
    return None


def _are_costs(rows: list[list[str]]) -> bool:
    return all(is_number(cell) or cell in _MARKS for row in rows for cell in row)


def _has_no_loops(rows: list[list[str]]) -> bool:
    diagonal = ("".join(row[n : n + 1]) for n, row in enumerate(rows))
    return all(cell in _MARKS or not cell.strip("0.,e+") for cell in diagonal)


def read_matrix(sheet: Sheet, layout: Layout, directed: bool | None) -> Network:
    file, size = sheet.file, len(layout.names)
    if size > LONGEST_SIDE:
        raise file.fault(layout.line, f"a matrix has at most {LONGEST_SIDE:,} places")
    if (TOTAL.fullmatch(last := layout.names[-1]) or last == "All") and not file.hint("format"):
        advice = "remove that row and column, or give --format matrix"
        raise file.fault(layout.line, f"{last[:40]} could be a place or totals; {advice}")
    costs, order = _costs(sheet, layout)
    _settle_zeros(file, costs, layout.names)
    if directed is None:
        directed = _is_directed(costs)

    names, _ = name_places(file, layout.names, lambda _, reason: file.fault(layout.line, reason))
    if len(names) < size:
        raise file.fault(layout.line, "a matrix names each place once along a side")

    # A loop keeps a place that has no edges. Places are numbered as the rows first name them.
    places, numbers = list[str](), np.full(size, -1)
    edges, filled = np.empty(size + np.isfinite(costs).sum(), EDGE), 0
    for source in order:
        targets = np.concatenate([[source], np.flatnonzero(np.isfinite(costs[source]))])
        for new in targets[numbers[targets] < 0]:
            numbers[new] = len(places)
            places.append(names[new])
        row, filled = edges[filled : filled + len(targets)], filled + len(targets)
        row["source"], row["target"] = numbers[source], numbers[targets]
        row["cost"], row["cost"][0] = costs[source, targets], 0
    return Network(places, edges, directed, lambda size: file.report(size, "a matrix"))


def _costs(sheet: Sheet, layout: Layout) -> tuple[Array, list[int]]:
    """The matrix in the order of its names, and the order in which the file has its rows."""
    file, size = sheet.file, len(layout.names)
    sample = (cells for _, cells in sheet.top())
    decimals = Decimals(file.hint("decimal"), sample, sheet.dialect.delimiter == ";")
    costs, order = np.full((size, size), _BLANK), list[int]()
    awaited = {tidy(name): n for n, name in enumerate(layout.names)}
    columns = {"from": [0]} if layout.has_side else {}
    for line, cells in sheet.rows(layout.line, columns, layout.has_top):
        with file.at(line):
            name = tidy(cells.pop(0)) if layout.has_side else next(iter(awaited), "")
            if name not in awaited:
                raise InputError("a matrix needs the same places along both sides")
            if any(cells[size:]):
                raise InputError(f"found {len(cells)} costs for {size} places")
            order.append(source := awaited.pop(name))
            cells = cells[:size]
            cells[source : source + 1] = ["0"] * (source < len(cells))
            costs[source, : len(cells)] = _row(cells, decimals, file.hint("no-edge"))
            costs[source, source] = _BLANK
    if len(order) < size:
        raise file.fault(None, f"found {len(order)} rows for the matrix's {size} places")
    return costs, order


def _row(cells: list[str], decimals: Decimals, no_edge: str | None) -> Array:
    costs = np.fromiter(map(_MARKS.get, cells, repeat(0.0)), np.float64)
    given = list(filterfalse(_MARKS.__contains__, cells))
    values = decimals.read_plain(given)
    costs[costs == 0] = list(map(decimals.read, given)) if values is None else values
    if no_edge not in (None, "none"):
        costs[costs == float(no_edge)] = _NO_EDGE
    costs[costs == -1] = _NO_EDGE
    for column in np.flatnonzero((costs < 0) | ((costs > GREATEST_COST) & (costs < _NO_EDGE))):
        cell = cells[column]
        raise InputError(f"the cost {cell} is out of range; for no edge, give --no-edge {cell}")
    return costs


def _settle_zeros(file: InputFile, costs: Array, names: list[str]) -> None:
    zeros = costs == 0
    if file.hint("no-edge") or not zeros.any():
        return
    if zeros.sum() + (costs == 1).sum() < costs.size - len(costs):
        source, target = (names[n] for n in np.unravel_index(zeros.argmax(), costs.shape))
        advice = "give --no-edge 0, or --no-edge none if it is free"
        raise InputError(f"{source} to {target}: 0 could mean a free edge or none; {advice}")
    costs[zeros], file.facts["zeros"] = _NO_EDGE, "1 is an edge and 0 is none"


def _is_directed(costs: Array) -> bool:
    has_edge = np.isfinite(costs)
    if ((costs == costs.T) | ~(has_edge | has_edge.T)).all():
        return False
    for half in (np.tril, np.triu):
        if not half(~np.isnan(costs)).any():
            return False
        if not half(has_edge).any():
            advice = "give --directed or --undirected"
            raise InputError(f"one half has no edges, so they could be one-way; {advice}")
    return True


def _doubt(file: InputFile, line: int, kind: str, option: str) -> InputError:
    doubt = f"this could be a matrix{kind} or a list of edges"
    return file.fault(line, f"{doubt}; give {option}, or --format edges")
