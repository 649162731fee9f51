"""Graphs with an edge in each row of a table."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from string import digits
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.files.columns import Need, Role
from pipeline.files.numbers import is_number
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import Batch, InputTable, texts_of
from pipeline.search.arrays import Array
from pipeline.search.domains.graph.domain import EDGE, GREATEST_COST
from pipeline.search.domains.graph.files.places import MOST_PLACES, name_places

MOST_EDGES = 50_000_000

_NOUN = "(node|vertex|city|town|place|station|stop|airport|point|id|name|code)"
_MEASURE = (
    "(weight|w|distance|dist|length|len|km|miles|met(er|re)s"
    "|(travel_?)?time|duration|minutes|price|fare)"
)


def _end_headings(words: str, ordinal: str) -> list[str]:
    return [f"({_NOUN}_?)?({words})(_?{_NOUN})*|{_NOUN}_?({ordinal})", f"({words})_.*"]


FROM = Role(
    "from", _end_headings("from|source|src|start|origin|u", "1|a"), lists=["edges", "links"]
)
TO = Role("to", _end_headings("to|target|dst|dest|goal|destination|end|v", "2|b"))
COST = Role(
    "cost",
    ["cost", f"(edge_)?(cost|{_MEASURE})(_in)?(_[a-z]{{1,3}}|_{_MEASURE})?"],
    is_number,
    Need.USUAL,
)
ROLES = (
    *(FROM, TO, COST),
    Role("oneway", ["one_?way|directed"], need=Need.OPTIONAL, shared="directed"),
    Role("twoway", ["two_?way|both_?ways|bidirectional|undirected"], need=Need.OPTIONAL),
)

_TRUTHS = {
    **dict.fromkeys(["true", "yes", "1", "directed"], True),
    **dict.fromkeys(["false", "no", "0", "undirected"], False),
}
_FRACTION = re.compile(r"-?[0-9]+[.,]0*[1-9][0-9]*")
_SAYS_DIRECTED = re.compile(r"\s*[#%]+\s+\W*(directed graph|asym)\b", re.IGNORECASE)
"""The comment with which SNAP and KONECT begin a directed graph."""


class Network(NamedTuple):
    places: list[str]
    edges: Array
    directed: bool
    report: Callable[[str], None]


def read_sheet(sheet: Sheet, directed: bool | None) -> Network:
    file, top = sheet.file, sheet.top()
    if directed is None and any(_SAYS_DIRECTED.match(line) for _, line in file.head):
        directed = True
    line, first = top[0]
    has_counts = len(first) == 2 < len(top[-1][1]) and "".join(first).isdecimal()
    table = InputTable(file, ROLES, sheet.cells(top[has_counts:]))
    network = read_edges(table, directed)
    if has_counts and first[1] != str(len(network.edges)):
        reason = f"if this counts places and edges, there are {len(network.edges)} edges"
        raise file.fault(line, f"{reason}; if it is an edge, its cost is missing")
    if file.hint("header"):
        return network
    if any(table.headings):
        _require_headings(table, network.places)
    else:
        _require_first_edge(table, network.edges[1:], is_csv=sheet.dialect.delimiter == ",")
        _require_names(table, network.places, network.edges)
    return network


def read_edges(table: InputTable, directed: bool | None, places: Iterable[str] = ()) -> Network:
    """Places are numbered as they are first named, after any `places` that are known already."""
    next_number = count()
    numbers = defaultdict(next_number.__next__, zip(places, next_number, strict=False))
    way = _role_of_direction(table)
    packed, lines, one_way = bytearray(), array("q"), bytearray()
    for batch in table.batches():
        edges = np.ones(len(batch.lines), EDGE)
        pairs = zip(texts_of(batch.values["from"]), texts_of(batch.values["to"]), strict=True)
        ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(pairs)), np.int32)
        edges["source"], edges["target"] = ends[::2], ends[1::2]
        if "cost" in batch.values:
            edges["cost"] = _costs(table, batch)
        if way and directed is not False:
            one_way.extend(_are_one_way(table, batch, way))
        packed += edges.tobytes()
        lines.extend(batch.lines)
        if len(lines) > MOST_EDGES or len(numbers) > MOST_PLACES:
            raise InputError(f"a graph has at most {MOST_PLACES:,} places and {MOST_EDGES:,} edges")
    if not numbers:
        raise table.fault(None, "the file has no data")

    def fault(spelling: int, reason: str) -> InputError:
        names_it = (edges["source"] == spelling) | (edges["target"] == spelling)
        return table.fault(lines[names_it.argmax()], reason)

    edges, spellings = np.frombuffer(packed, EDGE), list(numbers)
    numbers.clear()
    names, place_of = name_places(table.file, spellings, fault)
    edges["source"], edges["target"] = place_of[edges["source"]], place_of[edges["target"]]
    conflict = _first_conflict(edges) if directed is None else None
    if any(one_way) or (one_way and (directed or conflict is not None)):
        edges, directed = _with_ways_back(edges, ~np.frombuffer(one_way, np.bool_)), True
    elif conflict is not None:
        source, target = (names[edges[conflict][end]] for end in ("source", "target"))
        reason = f"{source} to {target} costs differently each way; give --directed or --undirected"
        raise table.fault(lines[conflict], reason)
    if "cost" not in table.columns:
        table.file.facts["costs"] = "each edge costs 1"
    return Network(names, edges, bool(directed), table.report)


def _costs(table: InputTable, batch: Batch) -> Array:
    costs = table.numbers(batch, "cost")
    for row in np.flatnonzero((costs < 0) | (costs > GREATEST_COST)).tolist():
        flaw = "negative" if costs[row] < 0 else "too great"
        raise table.fault(batch.lines[row], f"the cost {batch.values['cost'][row]} is {flaw}")
    return costs


def _role_of_direction(table: InputTable) -> str | None:
    """Many tables have a column `type`, but only its values show that it is Gephi's."""
    for column, heading in enumerate(table.headings):
        values = {row[column].lower() for row in table.sample}
        if heading.lower() == "type" and values <= {"directed", "undirected"}:
            table.columns.setdefault("oneway", [column])
    if "oneway" in table.columns:
        table.columns.pop("twoway", None)
    return next((role for role in ("oneway", "twoway") if role in table.columns), None)


def _are_one_way(table: InputTable, batch: Batch, role: str) -> Iterator[bool]:
    for line, text in zip(batch.lines, texts_of(batch.values[role]), strict=True):
        if text.lower() not in _TRUTHS:
            reason = f"{role} is {text[:40]!r}; write true or false, or give --column {role}=none"
            raise table.fault(line, reason)
        yield _TRUTHS[text.lower()] == (role == "oneway")


def _pairs(sources: Array, targets: Array) -> Array:
    return np.asarray(sources.astype(np.int64) << 32 | targets)


def _with_ways_back(edges: Array, is_two_way: Array) -> Array:
    """OSMnx lists a two-way street in both directions, and other programs list it once."""
    back = edges[is_two_way]
    back["source"], back["target"] = back["target"].copy(), back["source"].copy()
    listed = _pairs(edges["source"], edges["target"])[is_two_way]
    return np.concatenate([edges, back[~np.isin(_pairs(back["source"], back["target"]), listed)]])


def _first_conflict(edges: Array) -> int | None:
    """The index of an edge whose two directions are both given, at different costs."""
    ends = edges["source"], edges["target"]
    pairs, pair = np.unique(_pairs(np.minimum(*ends), np.maximum(*ends)), return_inverse=True)
    forth, back = cheapest = np.full((2, len(pairs)), np.inf)
    np.minimum.at(cheapest, (np.greater(*ends).view(np.uint8), pair), edges["cost"])
    differs = (forth != back) & np.isfinite(cheapest).all(axis=0)
    return int(np.argmax(differs[pair])) if differs.any() else None


def _require_headings(table: InputTable, names: list[str]) -> None:
    """Unless a word stands above numbers, headings such as node1,node2 could be an edge."""
    columns = [table.columns[end][0] for end in ("from", "to")]
    if not any(is_number(cell) for n, cell in enumerate(table.sample[0]) if n not in columns):
        ends = [table.headings[column] for column in columns]
        if {end.rstrip(digits) for end in ends}.intersection(n.rstrip(digits) for n in names):
            raise headings_or_places(table.file, ends)


def headings_or_places(file: InputFile, ends: list[str]) -> InputError:
    doubt = f"{' and '.join(ends)} could be headings or places"
    return file.fault(None, f"{doubt}; give --header yes or --header no")


def _require_first_edge(table: InputTable, others: Array, is_csv: bool) -> None:
    """With no headings, a first row that fits an edge list may yet be something else."""
    if not len(others):
        return
    first, named_again = table.sample[0], np.union1d(others["source"], others["target"])
    # In programming contests, a last line may give the route to find.
    counts_edges = {str(len(others)), str(len(others) - (len(others) > 3))}.intersection(first[1:])
    is_apart = named_again[0] > 1
    is_wordy = min(map(len, first)) > 2 or is_number(table.sample[1][0])
    if counts_edges and "".join(first).isdecimal() and len(named_again) <= int(first[0][:9]):
        table.doubt_first_row("count the places and edges", f"--lines {table.first_line + 1}-")
    if is_csv and (first == ["0", "1", "2"] or (first == ["0", "1"] and is_apart)):
        table.doubt_first_row("number the columns, as pandas does")
    if is_apart and is_wordy and not any(map(is_number, first)):
        table.doubt_first_row("be headings (no other row has these names)")


def _require_names(table: InputTable, names: list[str], edges: Array) -> None:
    """Rows of `town, latitude, longitude` fit an edge list, with a number in place of a name."""
    odd = next((name for name in names if not name.isalnum() and _FRACTION.fullmatch(name)), None)
    if "cost" in table.columns and all(is_number(names[place]) for place in edges["target"][:2]):
        has_numbered_source = any(is_number(names[place]) for place in edges["source"])
        odd = odd if has_numbered_source else names[edges["target"][0]]
    if odd:
        reason = f"{odd} could be a place's name, or a number from a table of something else"
        advice = "give --header no if every row is an edge, or the edges' lines, as in --lines 6-"
        raise table.fault(None, f"{reason}; {advice}")
