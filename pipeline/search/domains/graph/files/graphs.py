"""A graph from a file in any format, with its tables of estimates and coordinates."""

import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files.columns import Role
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile, Reading, plain_name
from pipeline.files.sheets import Sheet
from pipeline.files.table import InputTable, structured_cells, texts_of
from pipeline.search.domains.graph.domain import GREATEST_COST, GraphDomain
from pipeline.search.domains.graph.files import dimacs, edge_lists, matrices, networkx
from pipeline.search.domains.graph.files.edge_lists import ROLES, Network
from pipeline.search.domains.graph.files.places import place_finder
from pipeline.text import plural

_PLACE_HEADINGS = ["(place|name|node|city|town|state|vertex|id|osmid|label)(_.*)?", "#"]
_ESTIMATE = [
    Role("estimate", ["(estimate|h|heuristic)(_.*)?", "(value|distance|cost)(_.*)?"], is_number)
]
_POINT = [
    Role("x", ["x", "(x|lon|long|lng|longitude|easting)(_.*)?"], is_number),
    Role("y", ["y", "(y|lat|latitude|northing)(_.*)?"], is_number),
]
_OTHER_FORMATS = {
    r"\s*<(\?xml|graphml|gexf)": "XML, such as GraphML",
    r"graph \[": "GML",
    r"(strict )?(di)?graph\b.*\{": "DOT",
    r"(?i)\*vertices": "Pajek",
    r"# GMT ": "an adjacency list",
}


def read_graph(
    path: Path,
    directed: bool | None = None,
    goal: str | None = None,
    estimates: Sequence[Path] = (),
    coordinates: Path | None = None,
    reading: Reading | None = None,
) -> GraphDomain:
    """Each file of `estimates` becomes a heuristic, named after it, for reaching `goal`."""
    file = InputFile(path, reading)
    with file.at():
        places, edges, directed, report = _network(file, directed)
    tables: dict[str, list[float]] = {}
    for each in (InputFile(path, reading) for path in estimates):
        name = re.sub(r"[^\w-]+", "-", plain_name(Path(each.name)).stem)
        if name in ("zero", "straight-line", *tables):
            raise each.fault(None, f"a heuristic is already named {name}; rename the file")
        tables[name] = [value for (value,) in _by_place(each, _ESTIMATE, places)]
    points = _by_place(InputFile(coordinates, reading), _POINT, places) if coordinates else None

    with file.at():
        domain = GraphDomain(places, edges, directed, points, goal, tables)
        domain.require_fine_sums()
    joined = len(domain.graph.targets) // (1 if directed else 2)
    kind = "directed edge" if directed else "undirected edge"
    report(f"{plural(len(places), 'place')}, {plural(joined, kind)}")
    return domain


def _network(file: InputFile, directed: bool | None) -> Network:
    if cells := structured_cells(file, ROLES):
        _, first = next(cells.rows(()), (0, []))
        if cells.headings == ["state"] or all(isinstance(each, list | dict) for each in first[:2]):
            advice = "give a record for each edge, with from, to and cost, or save a matrix as CSV"
            raise InputError(f"this is no table of edges; {advice}")
        return edge_lists.read_edges(InputTable(file, ROLES, cells), directed)
    asked = file.hint("format")
    if asked == "dimacs" or (not asked and dimacs.is_dimacs(file)):
        return dimacs.read_arcs(file, directed)
    for pattern, name in _OTHER_FORMATS.items():
        if not asked and any(re.match(pattern, line) for _, line in file.head[:2]):
            advice = "save an edge list, as networkx.write_edgelist does"
            raise InputError(f"this is {name}, which hstar does not read; {advice}")
    if cells := networkx.cells(file):
        return edge_lists.read_edges(InputTable(file, ROLES, cells), directed)
    sheet = Sheet(file, ROLES)
    if asked != "edges" and (layout := matrices.layout_of(sheet, asked)):
        return matrices.read_matrix(sheet, layout, directed)
    return edge_lists.read_sheet(sheet, directed)


def _by_place(file: InputFile, roles: list[Role], places: list[str]) -> list[list[float]]:
    """The numbers that a table gives each place. Those of places with no edges are passed over."""
    find = place_finder(places)
    wanted = [Role("place", _PLACE_HEADINGS, lambda name: find(name) is not None), *roles]
    cells = structured_cells(file, wanted)
    if not cells and dimacs.is_dimacs(file):
        cells = dimacs.cells(file, "v", ["place", "x", "y"])
    table = InputTable(file, wanted, cells)
    values, strangers = dict[int, list[float]](), list[str]()
    for batch in table.batches():
        columns = (table.numbers(batch, role.name).tolist() for role in roles)
        names = texts_of(batch.values["place"])
        for line, name, *numbers in zip(batch.lines, names, *columns, strict=True):
            if (place := find(name)) is None:
                strangers[1:] = [name]
                file.passed_over["unknown place"] += 1
            elif place in values:
                raise table.fault(line, f"{name} is given twice")
            elif max(map(abs, numbers)) > GREATEST_COST:
                raise table.fault(line, f"numbers must be within {GREATEST_COST:g} of 0")
            else:
                values[place] = numbers
    if missing := [name for place, name in enumerate(places) if place not in values]:
        stranger = f", and the graph has no place {strangers[0][:80]!r}" if strangers else ""
        raise file.fault(None, f"no row for {missing[0]} ({len(missing)} missing in all){stranger}")
    table.report(plural(len(values), "place"))
    return [values[place] for place in range(len(values))]
