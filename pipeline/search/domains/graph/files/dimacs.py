"""DIMACS files, in which a line's first letter says what it is: `c`, `p`, and then `a` or `v`."""

import re

from pipeline.files.columns import Cells
from pipeline.files.reading import InputFile
from pipeline.files.table import InputTable
from pipeline.search.domains.graph.files.edge_lists import ROLES, Network, read_edges
from pipeline.search.domains.graph.files.places import MOST_PLACES

_PROBLEM = re.compile(r"\s*p\s+(sp\s+[0-9]+|aux\s+sp\s+co|edge\s+[0-9]+)\s+[0-9]+\s*")
_GAP, _WORD, _COUNT = r'[\s,;"]', r'([^\s,;"#]++)', "([0-9]{1,9})"


def is_dimacs(file: InputFile) -> bool:
    return file.suffix in (".gr", ".co") or any(map(_PROBLEM.fullmatch, file.sample.values()))


def read_arcs(file: InputFile, directed: bool | None) -> Network:
    expected = "p sp PLACES ARCS, as DIMACS shortest-path files begin"
    problems = file.matches(_line("p", "sp", _COUNT, _COUNT), rf"{_GAP}*(c\b|#)", expected)
    line, problem = next(problems, (None, None))
    if not problem:
        raise file.fault(None, f"expected {expected}")
    count, arcs = map(int, problem.groups())
    if count > MOST_PLACES:
        raise file.fault(line, f"a graph has at most {MOST_PLACES:,} places")
    table = InputTable(file, ROLES, cells(file, "a", ["from", "to", "cost"]))
    network = read_edges(table, directed is not False, map(str, range(1, count + 1)))
    for stranger in network.places[count:]:
        raise file.fault(None, f"places are numbered from 1 to {count}, not {stranger[:20]}")
    if len(network.edges) != arcs:
        raise file.fault(line, f"found {len(network.edges)} arcs, but this line announces {arcs}")
    return network._replace(report=lambda size: file.report(size, "DIMACS"))


def cells(file: InputFile, letter: str, headings: list[str]) -> Cells:
    form = (
        _line(letter, *[_WORD] * 3),
        rf"{_GAP}*([cp]\b|#)",
        f"{letter} {' '.join(headings).upper()}",
    )
    return Cells(headings, lambda _: ((n, match.groups()) for n, match in file.matches(*form)))


def _line(*words: str) -> str:
    return rf"{_GAP}*+{f'{_GAP}++'.join(words)}{_GAP}*+(?:#.*\n?)?"
