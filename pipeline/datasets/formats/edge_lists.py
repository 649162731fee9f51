"""Graphs with an edge in each row of a table."""

import re
from collections.abc import Callable
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from pipeline.datasets.formats.columns import Need, Role
from pipeline.datasets.formats.numbers import is_number
from pipeline.datasets.formats.places import Places
from pipeline.datasets.formats.sheets import Sheet
from pipeline.datasets.formats.table import Batch, Table, texts_of
from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.graph.world import EDGE, GREATEST_COST

MOST_EDGES = 50_000_000

_NOUN = "(node|vertex|city|town|place|station|stop|airport|point|id|name|code)"
_MEASURE = (
    "(weight|w|distance|dist|length|len|km|miles|met(er|re)s"
    "|(travel_?)?time|duration|minutes|price|fare)"
)


def _end_headings(words: str, ordinal: str) -> list[str]:
    return [f"({_NOUN}_?)?({words})(_?{_NOUN})*|{_NOUN}_?({ordinal})", f"({words})_.*"]


FROM = Role("from", _end_headings("from|source|src|start|origin|u", "1|a"))
TO = Role("to", _end_headings("to|target|dst|dest|goal|destination|end|v", "2|b"))
COST = Role(
    "cost",
    ["cost", f"(edge_)?(cost|{_MEASURE})(_in)?(_[a-z]{{1,3}}|_{_MEASURE})?"],
    is_number,
    Need.USUAL,
)
_ONE_WAY = Role("oneway", ["one_?way|directed"], need=Need.OPTIONAL)
ROLES = FROM, TO, COST, _ONE_WAY

_IS_ONE_WAY = {
    **dict.fromkeys(["true", "yes", "1", "directed"], True),
    **dict.fromkeys(["false", "no", "0", "undirected"], False),
}
_SAYS_DIRECTED = re.compile(r"\W*(directed graph|asym)\b", re.IGNORECASE)
"""As SNAP and KONECT begin their files."""


class Network(NamedTuple):
    places: Places
    edges: Array
    directed: bool
    report: Callable[[str], None]


def read_sheet(sheet: Sheet, directed: bool | None) -> Network:
    file, top, counts = sheet.file, None, None
    if directed is None and any(_SAYS_DIRECTED.match(line) for _, line in sheet.remarks):
        directed = True
    if not sheet.header:
        top = sheet.top()
        if len(top[0].cells) == 2 < len(top[-1].cells) and "".join(top[0].cells).isdecimal():
            counts, *top = top
    table = Table(file, sheet.cells(top), ROLES)
    network = read_edges(table, directed)
    if counts and counts.cells[1] != str(len(network.edges)):
        reason = f"if this counts places and edges, there are {len(network.edges)} edges"
        raise file.fault(counts.line, f"{reason}; if it is an edge, its cost is missing")
    if not file.hint("header"):
        (_require_headings if any(table.headings) else _require_edges)(table, network)
    return network


def read_edges(table: Table, directed: bool | None, places: Places | None = None) -> Network:
    places = Places(table.file) if places is None else places
    _take_gephis_type(table)
    packed, lines, one_way = bytearray(), bytearray(), bytearray()
    for batch in table.batches():
        edges = np.ones(len(batch.lines), EDGE)
        edges["source"], edges["target"] = _ends(table, batch, places).T
        if "cost" in batch.values:
            edges["cost"] = costs = table.numbers(batch, "cost")
            for row in np.flatnonzero((costs < 0) | (costs > GREATEST_COST)).tolist():
                flaw = "negative" if costs[row] < 0 else "too great"
                raise table.fault(
                    batch.lines[row], f"the cost {batch.values['cost'][row]} is {flaw}"
                )
        if "oneway" in batch.values and directed is not False:
            for line, text in zip(batch.lines, texts_of(batch.values["oneway"]), strict=True):
                if text.lower() not in _IS_ONE_WAY:
                    raise table.fault(line, f"oneway is {text[:40]!r}, and neither true nor false")
                one_way.append(_IS_ONE_WAY[text.lower()])
        packed += edges.tobytes()
        lines += np.array(batch.lines, np.int64).tobytes()
        if len(packed) > MOST_EDGES * EDGE.itemsize:
            raise table.fault(None, f"a graph has at most {MOST_EDGES:,} edges")
    if not places.names:
        raise table.fault(None, "the file has no data")

    edges = np.frombuffer(packed, EDGE)
    if any(one_way):
        edges, directed = _with_ways_back(edges, ~np.frombuffer(one_way, np.bool_)), True
    elif directed is None and (clash := _first_conflict(edges)) is not None:
        source, target = (places.names[edges[clash][end]] for end in ("source", "target"))
        reason = f"{source} to {target} costs differently each way; give --directed or --undirected"
        raise table.fault(int(np.frombuffer(lines, np.int64)[clash]), reason)
    if "cost" not in table.columns:
        table.file.facts["costs"] = "each edge costs 1"
    return Network(places, edges, bool(directed), table.report)


def _take_gephis_type(table: Table) -> None:
    """Many tables have a column `type`, but only its values show that it tells the direction."""
    for column, heading in enumerate(table.headings):
        values = {row[column].lower() for row in table.sample}
        if heading.lower() == "type" and values <= {"directed", "undirected"}:
            table.columns.setdefault("oneway", [column])


def _ends(table: Table, batch: Batch, places: Places) -> Array:
    sources, targets = (texts_of(batch.values[end]) for end in ("from", "to"))
    numbers: list[int] = []
    try:
        numbers.extend(map(places.__getitem__, chain(*zip(sources, targets, strict=True))))
    except InputError as error:
        raise table.fault(batch.lines[len(numbers) // 2], error) from None
    return np.array(numbers).reshape(-1, 2)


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
    pairs, inverse = np.unique(_pairs(edges["source"], edges["target"]), return_inverse=True)
    cheapest = np.full(len(pairs), np.inf)
    np.minimum.at(cheapest, inverse, edges["cost"])
    mirrored = _pairs(pairs & 0xFFFFFFFF, pairs >> 32)
    back = np.searchsorted(pairs, mirrored).clip(max=len(pairs) - 1)
    differs = (pairs[back] == mirrored) & (cheapest[back] != cheapest)
    return int(np.argmax(differs[inverse])) if differs.any() else None


def _require_headings(table: Table, network: Network) -> None:
    """Where no word stands above numbers, headings such as node1,node2 could be an edge."""
    ends = [table.headings[table.columns[end][0]] for end in ("from", "to")]
    has_numbers = any(
        is_number(cell) for n, cell in enumerate(table.sample[0]) if table.headings[n] not in ends
    )
    stems = {end.rstrip("0123456789") for end in ends}
    if not has_numbers and any(name.rstrip("0123456789") in stems for name in network.places.names):
        reason = (
            f"{' and '.join(ends)} could be headings or places; give --header yes or --header no"
        )
        raise table.fault(None, reason)


def _require_edges(table: Table, network: Network) -> None:
    """With no headings, some rows that fit an edge list are more likely something else."""
    (first, *_), (names, edges) = table.sample, (network.places.names, network.edges)
    others = len(edges) - 1
    if all(cell.isdecimal() for cell in first) and str(others) in first[1:] and others:
        used = np.unique(np.concatenate([edges["source"][1:], edges["target"][1:]]))
        if len(first[0]) < 10 and len(used) <= int(first[0]):
            raise _doubt(
                table, "could count the places and edges", f"--lines {table.first_line + 1}-"
            )
    is_apart = others and min(edges["source"][1:].min(), edges["target"][1:].min()) > 1
    is_wordy = min(map(len, first)) > 2 or is_number(table.sample[-1][0])
    if is_apart and is_wordy and not any(map(is_number, first)):
        raise _doubt(table, "could be headings, since no other row has these names", "--header yes")

    # Rows of `town, latitude, longitude` have a name, and then a number where a name should be.
    numeric = np.array([is_number(name) for name in names], np.bool_)
    fractional = (name for name in compress(names, numeric) if float(name.replace(",", ".")) % 1)
    odd = next(fractional, None)
    if len(first) > 2 and not numeric[edges["source"]].any() and numeric[edges["target"][:2]].all():
        odd = names[edges["target"][0]]
    if odd:
        raise table.fault(
            None,
            f"{odd} could be a place's name, or a number from a table of something else; "
            "give --header no if every row is an edge, or the edges' lines, as in --lines 6-",
        )


def _doubt(table: Table, other_reading: str, option: str) -> InputError:
    reason = f"this could be an edge, or it {other_reading}; give --header no or {option}"
    return table.file.fault(table.first_line, reason)
