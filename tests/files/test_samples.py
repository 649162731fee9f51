"""A small file of each kind that people publish, through `hstar solve`, plain and gzipped."""

import gzip
import io
import json
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from pipeline.errors import InputError
from tests.files.helpers import instances

SAMPLES = Path(__file__).with_name("samples")
EIGHT = "--puzzle 3x3 --goal blank-last --algorithm astar --heuristic manhattan --from"
KNAPSACK = "--domain knapsack --from"

SOLVED = {
    "'node1 -> node2' --graph edges_named_like_headings.csv --header no": 1,
    "'A -> C' --graph edges_u_v.csv": 2,
    "'A -> D' --graph edges_with_id.csv": 1,
    "'A -> C' --graph edges_two_costs.csv": 7,
    "'A -> C' --graph edges_two_costs.csv --column cost=time": 2,
    "'A -> C' --graph edges_two_costs.csv --column cost=none": 1,
    "'A -> C' --graph edges_bars.csv": 4,
    "'A -> B' --graph edges_hash_name.csv --comments no": 2,
    "'A -> B' --graph edges_hash_name.csv --comments yes": 10,
    "'Ash -> Cedar' --graph towns_then_roads.csv --lines 6-": 215,
    "'Ash -> Cedar' --graph edges_name_case.csv --name-case same": 3,
    "'Ash -> Cedar' --graph edges_name_case.csv --name-case distinct": 50,
    "'4 -> 5' --graph edges_count_line.txt --lines 2-": 4,
    "'A -> C' --graph networkx_default.edgelist": 5,
    "'A -> C' --graph networkx_unweighted.edgelist": 2,
    "'A -> C' --graph edges_pandas_index.csv": 5,
    "'A -> C' --graph edges_end_line.txt": 5,
    "'A -> C' --graph matrix_minus_one.csv": 5,
    "'0 -> 3' --graph matrix_bare.csv --format matrix-from-0": 3,
    "'11 -> 13' --graph edges_osmnx.csv": 50.75,
    "'13 -> 11' --graph edges_osmnx.csv": None,
    "'11 -> 13' --graph edges_plain.csv --coordinates nodes_osmnx.csv": 50.75,
    "'1,1 -> 3,1' --map maze_lowercase.txt": 10,
    "'0,0 -> 2,2' --map map_one_line.json": 4,
    "'1,1 -> 3,1' --map maze_spaces.txt": 6,
    "'B -> A' --map maze_spaces.txt": 6,
    "--map maze_spaces.txt": 6,
    "'1,0 -> 1,3' --map water.map": 3,
    "'0,0 -> 1,3' --map water.map": None,
    f"{KNAPSACK} knapsack_pisinger.csv": 13,
    f"{KNAPSACK} knapsack_two_header_lines.kp": 13,
    f"{KNAPSACK} knapsack_capacity_last.in": 13,
    f"{KNAPSACK} knapsack_capacity_first.txt": 13,
    f"{KNAPSACK} knapsack_decimals.txt": 13.75,
    f"{KNAPSACK} knapsack_zero_weight.txt": 14,
    f"{EIGHT} boards_numbered_columns.csv": 2,
    f"{EIGHT} board_highest_is_blank.txt": 2,
    EIGHT.replace("--goal blank-last", "") + " boards_init_key.json": 2,
    EIGHT.replace("--puzzle 3x3", "") + " board_two_sides.txt": 2,
    "1-2-3/4-5-6/7-_-8 --algorithm astar --heuristic manhattan": 1,
}


@pytest.fixture(scope="module", params=["plain", "gzipped"])
def folder(request, tmp_path_factory):
    if request.param == "plain":
        return SAMPLES
    folder = tmp_path_factory.mktemp("gzipped")
    for path in SAMPLES.iterdir():
        (folder / path.name).write_bytes(gzip.compress(path.read_bytes()))
    return folder


@pytest.fixture
def solve(folder, bench):
    bench.folder = folder

    def solve(line):
        with redirect_stderr(io.StringIO()) as said:
            return json.loads(bench.run(f"solve --json {line}")), said.getvalue()

    return solve


@pytest.mark.parametrize(("line", "cost"), SOLVED.items(), ids=list(SOLVED))
def test_each_has_its_known_cost(solve, line, cost):
    found, _ = solve(line)
    assert (found["status"], found["cost"]) == ("optimal" if cost else "unsolvable", cost)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--graph edges_named_like_headings.csv", "headings or places; give --header yes or"),
        ("--graph edges_hash_name.csv", "line 4: .* begins with '#2'; give --comments"),
        ("--graph towns_then_roads.csv", "45.5 could be a place's name.* --lines"),
        ("--graph edges_name_case.csv", "line 4: 'ASH' and 'Ash' .* --name-case"),
        ("--graph edges_count_line.txt", "line 1: .*count the places and edges.* --lines 2-"),
        ("--graph edges_huge_costs.csv", "cannot be kept exact"),
        ("--graph matrix_bare.csv", "a matrix without names.* --format matrix-from-0"),
        ("--graph edges_plain.csv --walls X", "--walls X applies to none of the files"),
        ("--graph edges_plain.csv --column cost=km", "no column 'km'; choose from, to or cost"),
    ],
)
def test_what_has_two_readings_is_refused(solve, line, message):
    with pytest.raises(InputError, match=message):
        solve(f"'A -> B' {line}")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (
            "'11 -> 13' --graph edges_osmnx.csv",
            "read edges_osmnx.csv: 3 places, 3 directed edges; "
            "from = u, to = v, cost = length, oneway = oneway; ignored key, osmid\n",
        ),
        (
            "'A -> C' --graph edges_u_v.csv",
            "read edges_u_v.csv: 3 places, 2 undirected edges; "
            "from = u, to = v; each edge costs 1\n",
        ),
        (
            "'11 -> 13' --graph edges_plain.csv --coordinates nodes_osmnx.csv "
            "--column nodes_osmnx.csv:x=street_count",
            "read edges_plain.csv: 3 places, 3 undirected edges; "
            "from = from, to = to, cost = cost\n"
            "read nodes_osmnx.csv: 3 places; place = osmid, x = street_count, y = y; ignored x\n",
        ),
    ],
)
def test_one_line_says_what_was_read_from_each_file(solve, line, said):
    assert solve(line)[1] == said


def test_tables_of_boards_keep_their_ids_and_expected_costs(folder):
    def read(name):
        return instances(folder / name, puzzle="3x3", goal="blank-last")

    two, one = "1 2 3 4 5 6 0 7 8", "1 2 3 4 5 6 7 0 8"
    assert read("boards_aligned_table.txt") == [(two, 2, "1"), (one, 1, "2")]
    assert read("boards_repeated_heading.csv") == [(two, 2, None), (one, 1, None)]
    assert read("boards_unknown_cost_heading.csv") == [(two, 7, None)]


def test_water_is_crossed_from_water_and_a_route_on_a_wall_is_a_row(bench, write):
    bench.run("label water --map", SAMPLES / "water.map", "--from", SAMPLES / "water.map.scen")
    assert bench.column("water", "optimal_cost, expected_cost") == [(3, 3), (3, 3)]

    trees = write("type octile\nheight 1\nwidth 3\nmap\n..T\n", "trees.map")
    routes = write("version 1\n0 t 3 1 0 0 1 0 1\n0 t 3 1 0 0 2 0 0\n0 t 3 1 2 0 2 0 0\n")
    bench.run("label trees --map", trees, "--from", routes)
    assert bench.column("trees", "status, expected_cost") == [
        ("optimal", 1),
        ("unsolvable", None),
        ("unsolvable", None),
    ]
