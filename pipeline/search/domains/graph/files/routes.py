"""Routes in a graph, as a table with a column for each end."""

import re
from collections.abc import Iterator

from pipeline.files.answers import SOLUTION
from pipeline.files.columns import Need, Role
from pipeline.files.instances import EXPECTED, NO_COST, Record, table_records
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.table import InputTable, cells_if_any
from pipeline.search.domains.graph.domain import ARROW, GraphDomain
from pipeline.search.domains.graph.files.edge_lists import COST, FROM, TO, headings_or_places

_SUFFIXES = ".csv", ".tsv"
_EXPECTED = Role(
    "expected",
    [*EXPECTED.headings[:6], *COST.headings, *EXPECTED.headings],
    lambda text: is_number(text) or NO_COST.fullmatch(text),
    Need.USUAL,
)
_ID = Role("id", ["(id|number|no)(_.*)?"], need=Need.OPTIONAL)
_PATH = SOLUTION._replace(headings=[*SOLUTION.headings, "path", "route"])
"""Places may be numbers, and a list of them is then no rival to the costs."""


def read_ends(domain: GraphDomain, file: InputFile) -> Iterator[Record] | None:
    """None if the routes are as one would type them."""
    start = FROM._replace(name="start", fits=domain.has_place)
    roles = [start, TO._replace(name="end", fits=start.fits), _EXPECTED, _ID, _PATH]
    if file.is_plain_text:
        text = "".join(file.sample.values())
        is_table = re.search("[,;\t|]", text) or file.hint("delimiter") or file.suffix in _SUFFIXES
        if not (text and is_table) or (ARROW.search(text) and not cells_if_any(file, roles)):
            return None
    table = InputTable(file, roles)
    ends = [table.headings[table.columns[end][0]] for end in ("start", "end")]
    if all(map(domain.has_place, ends)) and file.is_plain_text and not file.hint("header"):
        raise headings_or_places(file, ends)
    return table_records(table, "route")
