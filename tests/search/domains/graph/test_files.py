"""Graphs and their tables: as programs export them, as people save them, and refused."""

import csv
import io
import json
import random
import re

import networkx as nx
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.search.domains.graph.files.graphs import read_graph
from tests.files.helpers import SAVED, arcs, both_ways, instances

ROADS = "from,to,cost\nŁódź,New York,2.5\nNew York,Opole,4\n"
ROAD_ARCS = both_ways({("Łódź", "New York"): 2.5, ("New York", "Opole"): 4})
PATH = both_ways({("A", "B"): 2, ("B", "C"): 3})
ONE_WAY = {("A", "B"): 2, ("B", "C"): 3, ("C", "B"): 3}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        ROADS,
        ROADS.partition("\n")[2],
        "Distance (km),To,From\n2.5,Łódź,New York\n4,New York,Opole\n",
        'Łódź "New York" 2.5\n"New York" Opole 4\n',
        ",Łódź,New York,Opole\nŁódź,0,2.5,\nNew York,2.5,0,4\nOpole,-,4,0\n",
        ",Łódź,New York,Opole\nŁódź,0\nNew York,2.5,0\nOpole,,4,0\n",
    ],
)
def test_files_as_people_save_them(write, saved, text):
    assert arcs(write(saved(text))) == ROAD_ARCS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",,from,to,km\n,,A,B,2\n,,B,C,3\n", PATH),
        (",,,A,B,C\n,,A,,2,\n,,B,2,,3\n,,C,,3,\n", PATH),
        ("| from | to | km |\n|---|---|---|\n| A | B | 2 |\n| B | C | 3 |\n", PATH),
        ("Stadt,Ziel,km\nA,B,2\nB,C,3\n", PATH),
        ("# weight source target\n2 A B\n3 B C # the bridge\n", PATH),
        ("from,to,km\nA,B,2\nfrom,to,km\nB,C,3\n", PATH),
        ("3 2\nA B 2\nB C 3\n", PATH),
        ("3\n2\nA B 2\nB C 3\n", PATH),
        ("A,\tB,\t2\nB,\tC,\t3\n", PATH),
        ("A;B;{'weight': np.float64(2.0), 'name': 'a, b'}\nB;C;{'weight': 3}\n", PATH),
        ("u,v,oneway,length\nA,B,True,2\nB,C,False,3\n", ONE_WAY),
        ("Source,Target,Type,Weight\nA,B,Directed,2\nB,C,Undirected,3\n", ONE_WAY),
        ("from,to,km,bidirectional\nA,B,2,no\nB,C,3,yes\n", ONE_WAY),
        (",A,B,C\nA,0,2,\nB,,0,3\nC,,3,0\n", ONE_WAY),
        ("# Directed graph: a.txt\n# FromNodeId\tToNodeId\n0\t1\n", {("0", "1"): 1}),
        ("c roads\np sp 3 2\na 1 2 7\na 2 3 1\n", {("1", "2"): 7, ("2", "3"): 1}),
        ("(0, 0) (0, 1) {}\n", both_ways({("(0, 0)", "(0, 1)"): 1})),
        ("1,2,3\n2,3,1\n3,1,4\n", both_ways({("1", "2"): 3, ("2", "3"): 1, ("3", "1"): 4})),
        ("A,Start\nStart,Goal\n", both_ways({("A", "Start"): 1, ("Start", "Goal"): 1})),
        (",A,B,C\nA,0,1,0\nB,1,0,0\nC,0,0,0\n", both_ways({("A", "B"): 1})),
    ],
)
def test_published_dialects(write, text, expected):
    assert arcs(write(text)) == expected


@pytest.mark.parametrize(("above", "directed"), [("", True), ("# Directed graph\n", None)])
@pytest.mark.parametrize(("first", "expected"), [("yes", ONE_WAY), ("no", PATH)])
def test_a_two_way_edge_is_so_whatever_the_other_rows_say(write, above, directed, first, expected):
    path = write(f"{above}u,v,oneway,km\nA,B,{first},2\nB,C,no,3\n")
    assert arcs(path, directed=directed) == expected


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("from,to,year_built\nA,B,2\nB,C,3\n", "year_built or none", "--column cost=3", PATH),
        ("u,v,length,time\nA,B,9,2\nB,C,9,3\n", "length, time or", "--column cost=time", PATH),
        (
            "7,A,B,2\n8,B,C,3\n",
            "could be column 1, column 2",
            "--column from=2 --column to=3 --column cost=4",
            PATH,
        ),
        ("A B 2,0\nB C 3,0\n", "divided in more than one way", "--delimiter space", PATH),
        ("A;B;1,234\n", "could be 1234", "--decimal point", both_ways({("A", "B"): 1234})),
        (
            "A;B;1.400\nA;B;2000,5\n",
            "1.400 could",
            "--decimal comma",
            both_ways({("A", "B"): 1400}),
        ),
        (",A,B,C\nA,0,2,0\nB,2,0,3\nC,0,3,0\n", "A to C: 0 could mean", "--no-edge 0", PATH),
        ("parent,child\nA,B\n", "could be headings", "--header yes", both_ways({("A", "B"): 1})),
        (
            "1,2,2\n2.0,3,3\n",
            "'2' and '2.0'",
            "--name-case same",
            both_ways({("1", "2"): 2, ("2", "3"): 3}),
        ),
        ("0,1,2\nA,B,2\nB,C,3\n", "number the columns", "--header yes", PATH),
        (
            "0 2 -\n2 0 3\n- 3 0\n",
            "without names",
            "--format matrix-from-1",
            both_ways({("1", "2"): 2, ("2", "3"): 3}),
        ),
        (
            ",from,to,km\n0,A,B,2\n1,B,C,3\n2,Total,all,5\n",
            "line 4: .* or totals",
            "--lines 1-3",
            PATH,
        ),
        (
            ",A,Total\nA,0,2\nTotal,2,2\n",
            "a place or totals",
            "--format matrix",
            both_ways({("A", "Total"): 2}),
        ),
        ("My roads\nA B 2\nB C 3\n", "line 1: the cost is missing", "--lines 2-", PATH),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(write, text, message, options, expected):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}.*{options.split()[0]}"):
        arcs(write(text))
    assert arcs(write(text), options) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B,1\nB,C,-2\n", "line 2: the cost -2 is negative"),
        ("A,B,1O\nB,C,2\n", "line 1: cost: '1O' is not a number"),
        ("A,B,n/a\nC,D,2\n", "line 1: cost: 'n/a' is not a number"),
        ("A,B,1\nB,C\n", "line 2: the cost is missing"),
        ("A,B,1\nB,C,2,5\n", "line 2: found 4 cells"),
        ("A,B,1\nB,A,2\n", "line 1: .*give --directed or --undirected"),
        ("name,lat,lon\nA,1,2\n", "found no column for 'from' and 'to'"),
        ("Ash,45,2\nElm,46,3\nAsh,Elm,110\n", "45 could be a place's name"),
        (",A,B\nA,0,1\nC,1,0\n", "line 1: a matrix needs the same places"),
        (",A,B\nA,0,1\nB,inf,0\n", "one half has no edges"),
        ("p sp 3 2\na 1 2 7\n", "line 1: found 1 arcs, but this line announces 2"),
        ("p sp 2 1\na 1 3 7\n", "numbered from 1 to 2, not 3"),
        ("New York Opole {}\n", "line 1: expected two places"),
        ('<?xml version="1.0"?>\n<graphml>\n', "this is XML"),
        ('from,to\n"A,B\nC",D\n', "line 3: a place's name runs over several lines"),
        ("from,to,cost\n", "no data"),
        ("A B 2\nB,C,3\nC,A,4\n", "line 1: this could be data, or a title"),
        ("#walk.py\n# GMT Thu\n# \n1 2 3\n2 3 1\n", "this is an adjacency list"),
        ("from,to,km\nA,B,2\nTotal,,2\n", "line 3: this could be a row or totals"),
        ("town,A,B,C\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "line 1: a matrix needs the same places"),
        ('{"A": {"B": 2}, "B": {"A": 2}}', "this is no table of edges"),
        ("\n", "the file is empty"),
        pytest.param(ROADS.encode("utf-16"), "save it as UTF-8", id="utf-16"),
        pytest.param(SAVED["gzip"](ROADS)[:-9], "not a sound gzip file", id="cut gzip"),
        pytest.param("A" * 2**21, "line 1: longer than the limit", id="long line"),
    ],
)
def test_errors_give_the_file_the_line_and_the_reason(write, text, message):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}"):
        read_graph(write(text))


def test_estimates_coordinates_and_routes(write):
    estimates = write("city;h\nOpole;0\nŁódź;6,5\nNew York;-1\n", "my guess.csv.gz")
    points = write("id,name,y,x\n1,Opole,1,2\n2,Łódź,3,4\n3,New York,5,6\n4,Rome,0,0\n", "xy.csv")
    domain = read_graph(write(ROADS), None, "Opole", [estimates], points)
    assert domain.settings()["tables"] == {"my-guess": [6.5, -1, 0]}
    assert domain.settings()["coordinates"] == [[4, 3], [6, 5], [2, 1]]
    routes = write("id,from,to,cost\nr1,Łódź,Opole,6.5\nr2,Opole,Opole\n", "routes.csv")
    assert instances(routes, graph=write(ROADS)) == [
        ("Łódź -> Opole", 6.5, "r1"),
        ("Opole -> Opole", None, "r2"),
    ]
    with pytest.raises(InputError, match=r"no row for Łódź .*has no place 'Lodz'"):
        read_graph(write(ROADS), None, "Opole", [write("Opole,0\nLodz,1\n", "h.csv")])

    points = write("c points\np aux sp co 2\nv 1 0 0\nv 2 -5 0\n", "roads.co")
    domain = read_graph(write("p sp 2 1\na 1 2 7\n"), coordinates=points)
    assert domain.settings()["coordinates"] == [[0, 0], [-5, 0]]


@pytest.mark.parametrize(
    ("text", "places", "edges"),
    [
        ("B,A,2\nA,B,2\nC,C,1\n", "BAC", [[0, 1, 2.0], [1, 0, 2.0], [2, 2, 1.0]]),
        (
            ",A,B,C\nA,0,,5\nC,5,0.5,0\nB,,0,0.5\n",
            "ACB",
            [
                [0, 0, 0.0],
                [0, 1, 5.0],
                [1, 1, 0.0],
                [1, 0, 5.0],
                [1, 2, 0.5],
                [2, 2, 0.0],
                [2, 1, 0.5],
            ],
        ),
    ],
)
def test_a_file_gives_the_definition_that_stored_datasets_have(write, text, places, edges):
    stored = {"domain": "graph", "places": list(places), "edges": edges, "directed": False}
    stored |= {"coordinates": None, "goal": None, "tables": {}}
    assert read_graph(write(text)).dumps() == json.dumps(stored)


AWKWARD = [
    *("node1", "node2", "#2", "cost", "7", "0", "1", "2", "3", "from", "to", "u", "v", "id", "x"),
    *(
        "A",
        "a",
        "New York",
        "Portland, OR",
        "Łódź",
        "%1",
        "end",
        "source",
        "weight",
        "O'Hare",
        "1.5",
    ),
]


def delimited(rows, mark, rng):
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text := io.StringIO(), delimiter=mark, quoting=quoting).writerows(rows)
    return text.getvalue()


def written(graph, rng):
    """In one of the dialects. Each keeps the edges' directions, and their costs if it has any."""
    frame, mark = nx.to_pandas_edgelist(graph), rng.choice(",;\t| ")
    rows = [list(row) for row in frame.itertuples(index=False)]
    if mark in ";\t|" and rng.random() < 0.5:
        rows = [[a, b, *(str(cost).replace(".", ",") for cost in rest)] for a, b, *rest in rows]
    width = len(frame.columns)
    headings = rng.choice(["from to cost", "u v length", "node1 node2 weight"]).split()[:width]
    matrix = nx.to_pandas_adjacency(
        graph, dtype=float, nonedge=rng.choice([float("nan"), float("inf"), -1])
    )
    return rng.choice(
        [
            lambda: delimited(rows, mark, rng),
            lambda: delimited([headings, *rows], mark, rng),
            lambda: delimited([row[::-1] for row in [headings, *rows]], mark, rng),
            lambda: delimited(
                [["id", *headings], *([n, *r] for n, r in enumerate(rows))], mark, rng
            ),
            lambda: frame.to_csv(),
            lambda: frame.to_json(orient="records", lines=rng.random() < 0.5),
            lambda: frame.to_parquet(),
            lambda: "\n".join(nx.generate_edgelist(graph, rng.choice(" ;"))),
            lambda: json.dumps(nx.node_link_data(graph, edges="edges")),
            lambda: matrix.to_csv(sep=mark.strip(" ") or ","),
        ]
    )()


def test_a_graph_in_any_dialect_reads_back_equal_or_is_refused(write):
    rng, refused = random.Random(0), 0
    for _ in range(trials := 600):
        graph, names = nx.DiGraph(), rng.sample(AWKWARD, rng.randint(2, 6))
        is_weighted = rng.random() < 0.7
        for _ in range(rng.randint(1, 7)):
            cost = {"weight": rng.choice([1, 2, 3, 7, 2.5, 0.25, 1400])} if is_weighted else {}
            graph.add_edge(*rng.sample(names, 2), **cost)
        content = written(graph, rng)
        try:
            found = arcs(write(content), directed=True)
        except InputError as error:
            assert re.match(r".*input\.txt[:,] ", str(error)), content  # noqa: PT017
            refused += 1
        else:
            assert found == {(a, b): w for a, b, w in graph.edges(data="weight", default=1)}, (
                content
            )
    assert refused < trials / 3


def test_the_default_exports_of_pandas_need_no_options(write):
    frame = pd.DataFrame({"source": ["A", "B"], "target": ["B", "C"], "weight": [2, 3]})
    for content in (frame.to_parquet(), frame.to_json(), frame.to_csv(sep="\t")):
        assert arcs(write(content)) == PATH
