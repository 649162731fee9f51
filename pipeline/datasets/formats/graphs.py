"""Graphs as edge lists, distance matrices or DIMACS files, and the tables that go with them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.datasets.formats.records import Record
from pipeline.datasets.formats.text import (
    Row,
    columns,
    fault,
    is_number,
    located,
    place_of,
    table,
    to_count,
    to_number,
    words,
)
from pipeline.errors import InputError
from pipeline.search.domains.graph.world import ARROW, GREATEST_COST, Edge, GraphWorld

MOST_PLACES = 1_000_000
_PLACE = "place|name|node|city|town|state|vertex|id"
_EDGE = (
    "from|source|src|start|origin|(node|city) ?_?1",
    "to|target|dst|goal|destination|end|(node|city) ?_?2",
    "cost|weight|distance|dist|length|km|miles|time|w",
)
_ESTIMATE = _PLACE, "estimate|h|heuristic|value|distance|cost"
_POINT = _PLACE, "x|lon|lng|longitude", "y|lat|latitude"
_NO_EDGE = ("", "-", "x", "inf", "∞")


def read_graph(
    path: Path,
    directed: bool | None = None,
    goal: str | None = None,
    estimates: Sequence[Path] = (),
    coordinates: Path | None = None,
) -> GraphWorld:
    """Each file of `estimates` becomes a heuristic, named after it, for reaching `goal`.

    By default, DIMACS files and asymmetric matrices are directed, and edge lists are not.
    """
    if path.suffix.lower() == ".gr":
        places, edges = _dimacs(path)
        directed = directed is not False
    else:
        rows = table(path)
        matrix = _matrix(path, rows)
        listed = matrix or columns(path, rows, _EDGE, required=2)
        places, edges = _edges(path, listed)
        conflict = _first_conflict(edges)
        if conflict is not None and directed is None and not matrix:
            line, (source, target, _) = listed[conflict]
            reason = f"{source} to {target} costs differently each way; say that it is directed"
            raise fault(path, line, reason)
        directed = conflict is not None if directed is None else directed

    tables: dict[str, list[float]] = {}
    for file in estimates:
        name = re.sub(r"[^\w-]+", "-", file.stem)
        if name in ("zero", "straight-line", *tables):
            raise fault(file, None, f"a heuristic is already named {name}; rename the file")
        values = _by_place(file, columns(file, table(file), _ESTIMATE, required=2), places)
        tables[name] = [value for (value,) in values]
    points = _points(coordinates, places) if coordinates else None
    with located(path):
        return GraphWorld(places, edges, directed, points, goal, tables)


def are_routes(path: Path, first_lines: Sequence[str]) -> bool:
    """Whether the file is a table, and not instances as they are typed."""
    if any(map(ARROW.search, first_lines)):
        return False
    has_cells = any(re.search("[,;\t|]", line) for line in first_lines)
    return has_cells or path.suffix.lower() in (".csv", ".tsv")


def read_routes(path: Path) -> Iterator[Record]:
    """Rows of from, to and, optionally, the expected cost and a column headed as the id."""
    rows, ids = table(path), {}
    if (column := place_of("id|number|no", rows[0].cells)) is not None:
        ids = {line: "".join(cells[column : column + 1]) for line, cells in rows}
        rows = [Row(line, cells[:column] + cells[column + 1 :]) for line, cells in rows]
    for line, (source, target, cost) in columns(path, rows, _EDGE, required=2):
        yield Record(f"line {line}", f"{source} -> {target}", cost, ids.get(line))


def _matrix(path: Path, rows: list[Row]) -> list[Row] | None:
    """The rows of an edge list, if `rows` are a matrix with the same places along both sides."""
    (line, header), *body = rows
    # The corner is a word, is empty, or is left out. An edge list may otherwise look square.
    cornerless = len(header) == len(body) and any(len(row.cells) > len(header) for row in body)
    names = header if cornerless else header[1:]
    square = len(body) > 1 and sorted(set(names)) == sorted(row.cells[0] for row in body)
    if not square or len(names) != len(body) or (is_number(header[0]) and not cornerless):
        if len(header) > 2 and not header[0]:
            raise fault(path, line, "a matrix needs the same places along both sides")
        return None

    edges = []
    for line, (source, *costs) in body:
        if len(costs) > len(names):
            raise fault(path, line, f"found {len(costs)} costs for {len(names)} places")
        # A loop keeps a place that has no edges, and gives the places their order.
        edges.append(Row(line, [source, source, "0"]))
        for target, cost in zip(names, costs, strict=False):
            if target != source and cost.lower() not in _NO_EDGE:
                if not cost.strip("0.,"):
                    reason = "0 could mean a free edge or none; leave the cell empty for none"
                    raise fault(path, line, f"{source} to {target}: {reason}")
                edges.append(Row(line, [source, target, cost]))
    return edges


def _edges(path: Path, rows: list[Row]) -> tuple[list[str], list[Edge]]:
    numbers: dict[str, int] = {}
    weighted, edges = any(row.cells[2] for row in rows), []
    for line, (source, target, cost) in rows:
        with located(path, line):
            if ARROW.search(f"{source} {target}"):
                raise InputError("a place's name cannot hold an arrow")
            ends = [numbers.setdefault(place, len(numbers)) for place in (source, target)]
            if len(numbers) > MOST_PLACES:
                raise InputError(f"a graph has at most {MOST_PLACES} places")
            if weighted and not cost:
                raise InputError("the cost is missing")
            edges.append((ends[0], ends[1], _cost(cost) if weighted else 1.0))
    return list(numbers), edges


def _first_conflict(edges: list[Edge]) -> int | None:
    """The index of an edge whose two directions are both given, at different costs."""
    cheapest: dict[tuple[int, int], float] = {}
    for source, target, cost in edges:
        cheapest[source, target] = min(cost, cheapest.get((source, target), cost))
    differing = (
        index
        for index, (source, target, _) in enumerate(edges)
        if cheapest.get((target, source)) not in (None, cheapest[source, target])
    )
    return next(differing, None)


def _cost(text: str) -> float:
    cost = to_number(text)
    if not 0 <= cost <= GREATEST_COST:
        raise InputError(f"the cost {text} is {'negative' if cost < 0 else 'too great'}")
    return cost


def _dimacs(path: Path) -> tuple[list[str], list[Edge]]:
    places, arcs, edges = 0, 0, []
    for line, (kind, *cells) in words(path):
        with located(path, line):
            if kind == "p" and len(cells) == 3 and not places:
                places, arcs = map(to_count, cells[1:])
                if places > MOST_PLACES:
                    raise InputError(f"a graph has at most {MOST_PLACES} places")
            elif kind == "a" and len(cells) == 3 and places:
                source, target = map(to_count, cells[:2])
                if not (1 <= source <= places and 1 <= target <= places):
                    raise InputError(f"places are numbered from 1 to {places}")
                edges.append((source - 1, target - 1, _cost(cells[2])))
            elif kind != "c":
                raise InputError(f"expected {'a FROM TO COST' if places else 'p sp PLACES ARCS'}")
    if not places or len(edges) != arcs:
        raise fault(path, None, f"found {len(edges)} arcs, but needs a p line that says so")
    return [str(place + 1) for place in range(places)], edges


def _points(path: Path, places: list[str]) -> list[list[float]]:
    if path.suffix.lower() != ".co":
        return _by_place(path, columns(path, table(path), _POINT, required=3), places)
    rows = [Row(line, cells[1:]) for line, cells in words(path) if cells[0] == "v"]
    return _by_place(path, columns(path, rows, _POINT, required=3), places)


def _by_place(path: Path, rows: list[Row], places: list[str]) -> list[list[float]]:
    known, values = set(places), dict[str, list[float]]()
    for line, (place, *cells) in rows:
        with located(path, line):
            if place not in known:
                raise InputError(f"the graph has no place {place[:80]!r}")
            if place in values:
                raise InputError(f"{place} is given twice")
            values[place] = [to_number(cell) for cell in cells]
            if max(map(abs, values[place])) > GREATEST_COST:
                raise InputError(f"numbers must be within {GREATEST_COST:g} of 0")
    if missing := [place for place in places if place not in values]:
        raise fault(path, None, f"no row for {missing[0]} ({len(missing)} missing in all)")
    return [values[place] for place in places]
