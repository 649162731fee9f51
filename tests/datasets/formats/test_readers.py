"""Each reader on a clean file, on the same file as people save it, and on faulty ones."""

import pytest

from pipeline.datasets.entry import Entry
from pipeline.datasets.formats.graphs import read_graph, read_routes
from pipeline.datasets.formats.grids import read_map, read_scenarios
from pipeline.datasets.formats.knapsacks import read_knapsack
from pipeline.datasets.formats.states import read_states, state_lines
from pipeline.errors import InputError
from pipeline.search.domains.grid.world import GridWorld
from pipeline.search.domains.knapsack.world import KnapsackWorld

ROADS = "from,to,cost\nŁódź,New York,2.5\nNew York,Opole,4\n"
MAP = "type octile\nheight 2\nwidth 3\nmap\n..T\n@..\n"
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "comment": lambda text: f"# made by me\n{text}# the end",
    "title": lambda text: f"Homework\n\n{text}",
    "semicolons": lambda text: text.replace(",", ";"),
}


@pytest.fixture
def write(tmp_path):
    def write(text, name="input.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def arcs(path, **options):
    world = read_graph(path, **options)
    return {
        (source, target): cost
        for a, source in enumerate(world.places)
        for b, target in enumerate(world.places)
        if (cost := world.cost_between(a, b)) < float("inf")
    }


def typed_knapsacks(path):
    return list(read_states(path, state_lines(path), KnapsackWorld()))


ROAD_ARCS = {("Łódź", "New York"): 2.5, ("New York", "Opole"): 4}
ROAD_ARCS |= {(b, a): cost for (a, b), cost in ROAD_ARCS.items()}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("read", "text", "expected"),
    [
        (arcs, ROADS, ROAD_ARCS),
        (arcs, ROADS.partition("\n")[2], ROAD_ARCS),
        (arcs, "Distance (km),To,From\n2.5,Łódź,New York\n4,New York,Opole\n", ROAD_ARCS),
        (arcs, 'Łódź "New York" 2.5\n"New York" Opole 4\n', ROAD_ARCS),
        (arcs, ",Łódź,New York,Opole\nŁódź,0,2.5,\nNew York,2.5,0,4\nOpole,-,4,0\n", ROAD_ARCS),
        (arcs, ",Łódź,New York,Opole\nŁódź,0\nNew York,2.5,0\nOpole,,4,0\n", ROAD_ARCS),
        (arcs, ",A,B\nA,0,1\nB,2,0\n", {("A", "B"): 1, ("B", "A"): 2}),
        (lambda path: read_map(path).settings(), MAP, {"rows": ["..#", "#.."], "connectivity": 8}),
        (lambda path: read_map(path).rows, "0,0,1\n1,0,0\n", ["..#", "#.."]),
        (lambda path: read_map(path).rows, "0.0 1.000e+00\n0.0 0.0\n", [".#", ".."]),
        (lambda path: len(arcs(path)), "1,2,3\n2,3,1\n3,1,4\n", 6),
        (lambda path: len(arcs(path)), "1,2\n1,3\n2,3\n", 6),
        (lambda path: len(arcs(path)), "A,Start\nStart,Goal\n", 4),
        (lambda path: read_map(path).rows, "..#\n#..\n", ["..#", "#.."]),
        (lambda path: read_knapsack(path)[1], "2 11\n7 8\n8 2\n0 1\n", ("11: 7/8 8/2", 8)),
        (lambda path: read_knapsack(path)[1], "1,9\nweight,value\n7,8\n", ("9: 8/7", None)),
    ],
)
def test_files_as_people_save_them(write, saved, read, text, expected):
    assert read(write(saved(text))) == expected


def test_tables_coordinates_and_routes(write):
    estimates = write("city;h\nOpole;0\nŁódź;6,5\nNew York;-1\n", "my guess.csv")
    points = write("name,y,x\nOpole,1,2\nŁódź,3,4\nNew York,5,6\n", "points.csv")
    world = read_graph(write(ROADS), None, "Opole", [estimates], points)
    assert world.settings()["tables"] == {"my-guess": [6.5, -1, 0]}
    assert world.settings()["coordinates"] == [[4, 3], [6, 5], [2, 1]]
    routes = write("id,from,to,cost\nr1,Łódź,Opole,6.5\nr2,Opole,Opole\n", "routes.csv")
    assert list(read_states(routes, read_routes(routes), world)) == [
        Entry("Łódź -> Opole", 6.5, "r1"),
        Entry("Opole -> Opole", None, "r2"),
    ]
    with pytest.raises(InputError, match="no row for Łódź"):
        read_graph(write(ROADS), None, "Opole", [write("Opole,0\n", "h.csv")])


def test_dimacs_is_directed(write):
    path = write("c roads\np sp 3 2\na 1 2 7\na 2 3 1\n", "roads.gr")
    assert arcs(path) == {("1", "2"): 7, ("2", "3"): 1}
    points = write("c points\np aux sp co 3\nv 1 0 0\nv 2 -5 0\nv 3 1 1\n", "roads.co")
    assert read_graph(path, coordinates=points).settings()["coordinates"][1] == [-5, 0]
    with pytest.raises(InputError, match="found 1 arcs"):
        read_graph(write("p sp 3 2\na 1 2 7\n", "cut.gr"))


def test_scenarios_give_x_before_y(write):
    path = write("version 1\n0\tmy map.map\t3\t2\t0\t0\t2\t1\t3\n")
    assert list(read_scenarios(path, GridWorld(["..#", "#.."], 8))) == [("0,0 -> 1,2", 3)]
    assert list(read_scenarios(path, GridWorld(["..#", "#.."], 4))) == [("0,0 -> 1,2", None)]
    with pytest.raises(InputError, match="line 2: this is for a map of 2x3"):
        list(read_scenarios(path, GridWorld(["..."])))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_graph, "A,B,1\nB,C,-2\n", "line 2: the cost -2 is negative"),
        (read_graph, "A,B,1O\nB,C,2\n", "line 1: '1O' is not a number"),
        (read_graph, "A,B,1\nB,C\n", "line 2: the cost is missing"),
        (read_graph, "A,B,1\nB,C,2,5\n", "line 2: found 4 cells"),
        (read_graph, "A;B;1,234\n", "line 1: 1,234 could be 1234 or a decimal"),
        (read_graph, "A;B;2,5\nB;C;1.400\n", "line 2: 1.400 could be 1400 or a decimal"),
        (read_map, "0 0.1\n", "line 1: a row of numbers may hold only"),
        (read_graph, "A,B,1\nB,A,2\n", "line 1: .*say that it is directed"),
        (read_graph, ",A,B\nA,0,0\nB,1,0\n", "line 2: A to B: 0 could mean"),
        (read_graph, ",A,B\nA,0,1\nC,1,0\n", "line 1: a matrix needs the same places"),
        (read_graph, "from,to,cost\n", "no data"),
        (read_graph, ROADS.encode("utf-16"), "save it as UTF-8"),
        (read_graph, "\n", "the file is empty"),
        pytest.param(read_graph, "A" * 2**21, "line 1: longer than the limit", id="long line"),
        (read_map, "001\n10\n", "line 2: found 2 cells"),
        (read_map, "001\n120\n", "line 2: '2' is not a cell"),
        (read_map, MAP + "...\n", "line 2: the height is 2, but found 3"),
        (read_knapsack, "3 11\n7 8\n", "line 1: expected 3 items"),
        (read_knapsack, "1 11\n7 8\n8 2\n", "line 3: found more than"),
        (read_knapsack, "1 11\n7.5 8\n", "line 2: the profit '7.5' is not a whole number"),
        (typed_knapsacks, "3: 1/1\n3: 1/0", "line 2: the we"),
    ],
)
def test_errors_give_the_file_the_line_and_the_reason(write, read, text, message):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}"):
        read(write(text))
