"""DIMACS files, in which a line's first letter says what it is: `c`, `p`, and then `a` or `v`."""

import re
from collections.abc import Sequence

from pipeline.files.numbers import to_count
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import Cells, InputTable, Rows
from pipeline.files.text import located, plain_name
from pipeline.search.domains.graph.files.edge_lists import ROLES, Network, read_edges
from pipeline.search.domains.graph.files.places import MOST_PLACES

_PROBLEM = re.compile(r"\s*p\s+(sp\s+[0-9]+|aux\s+sp\s+co|edge\s+[0-9]+)\s+[0-9]+\s*")


def is_dimacs(sheet: Sheet) -> bool:
    has_suffix = plain_name(sheet.file.path).suffix.lower() in (".gr", ".co")
    return has_suffix or any(_PROBLEM.fullmatch(line) for _, line in sheet.head)


def read_arcs(file: InputFile, directed: bool | None) -> Network:
    rows = ((number, _words(line)) for number, line in file.lines())
    line, words = next((row for row in rows if row[1][:1] not in ([], ["c"])), (None, []))
    if len(words) != 4 or words[:2] != ["p", "sp"]:
        raise file.fault(line, "expected p sp PLACES ARCS, as DIMACS shortest-path files begin")
    with located(file.path, line):
        count, arcs = map(to_count, words[2:])
    if count > MOST_PLACES:
        raise file.fault(line, f"a graph has at most {MOST_PLACES:,} places")
    table = InputTable(file, cells(file, "a", ["from", "to", "cost"]), ROLES)
    network = read_edges(table, directed is not False, map(str, range(1, count + 1)))
    for stranger in network.places[count:]:
        raise file.fault(None, f"places are numbered from 1 to {count}, not {stranger[:20]}")
    if len(network.edges) != arcs:
        raise file.fault(line, f"found {len(network.edges)} arcs, but this line announces {arcs}")
    return network._replace(report=lambda size: file.report(size, "DIMACS"))


def cells(file: InputFile, letter: str, headings: list[str]) -> Cells:
    def rows(_: Sequence[int]) -> Rows:
        for number, line in file.lines():
            words = line.split()
            if len(words) != len(headings) + 1 or words[0] != letter:
                if (words := _words(line))[:1] in ([], ["c"], ["p"]):
                    continue
                if len(words) != len(headings) + 1 or words[0] != letter:
                    raise file.fault(number, f"expected {letter} {' '.join(headings).upper()}")
            yield number, words[1:]

    return Cells(headings, rows)


def _words(line: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', line.partition("#")[0])
