"""Routes in a graph, to label."""

import re
from collections.abc import Iterator

from pipeline.files.columns import Need, Role
from pipeline.files.detection import structured_cells
from pipeline.files.instances import (
    EXPECTED,
    NO_COST,
    entries_of,
    first_lines,
    has_lone_heading,
    read_states,
    table_of_states,
    table_records,
)
from pipeline.files.new_instance import NewInstance
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import InputTable
from pipeline.files.text import plain_name
from pipeline.search.domains.graph.domain import ARROW, GraphDomain
from pipeline.search.domains.graph.files.edge_lists import COST, FROM, TO, headings_or_places


def read_in_graph(file: InputFile, domain: GraphDomain) -> Iterator[NewInstance]:
    """Routes as they are typed, or a table with a column for each end."""
    cells = structured_cells(file)
    if cells:
        has_ends = "state" not in map(str.lower, cells.headings)
    else:
        lines = first_lines(file)
        has_cells = any(re.search("[,;\t|]", line) for line in lines) or file.hint("delimiter")
        is_table = has_cells or plain_name(file.path).suffix.lower() in (".csv", ".tsv")
        is_typed = any(map(ARROW.search, lines)) or has_lone_heading(file)
        has_ends = bool(is_table and lines and not is_typed and not table_of_states(file, domain))
    if not has_ends:
        return read_states(file, domain)

    def is_cost(text: str) -> object:
        return is_number(text) or NO_COST.fullmatch(text)

    roles = (
        FROM._replace(name="start", fits=domain.has_place),
        TO._replace(name="end", fits=domain.has_place),
        Role(
            "expected",
            [*EXPECTED.headings[:6], *COST.headings, *EXPECTED.headings],
            is_cost,
            Need.USUAL,
        ),
        Role("id", ["(id|number|no)(_.*)?"], need=Need.OPTIONAL),
    )
    table = InputTable(file, cells or Sheet(file, roles).cells(), roles)
    ends = [table.columns[end][0] for end in ("start", "end")]
    if all(domain.has_place(table.headings[end]) for end in ends) and not (
        cells or file.hint("header")
    ):
        raise headings_or_places(table, ends)
    return entries_of(file, table_records(table, "route"), domain)
