"""Batched A* and beam search, and users' functions in every search."""

import json
import random

import networkx as nx
import pytest

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.methods import Method, resolve
from pipeline.search.plugins import Plugins, pin
from tests import oracle
from tests.search.algorithms.helpers import graph, solve, trace

EIGHT = TileDomain("3x3")
TRUTH = oracle.distances(EIGHT.tiles.goal, 3)
BOARDS = [EIGHT.goal, *EIGHT.sample(2, 0, 15)]
MINE = """
import numpy as np

sizes = []

def batch(boards):
    sizes.append(len(boards))
    homes, cells = boards.astype(int) - 1, np.arange(9)
    return ((abs(homes // 3 - cells // 3) + abs(homes % 3 - cells % 3)) * (boards > 0)).sum(axis=1)

def by_loop(board):
    return sum(apart(cell, tile - 1) for cell, tile in enumerate(board) if tile)

def by_index(board):
    return sum(apart(board.index(tile), tile - 1) for tile in range(1, 9))

def by_comparing(board):
    if board == [*range(1, 9), 0] or board[:8] != list(board)[:8] or board not in {tuple(board)}:
        return 0
    return by_loop(board) or 1000

def by_copy(board):
    tiles = board.copy()
    tiles[tiles.index(0)] = None
    return by_loop(board[:4] + tuple(board[4:]))

def spoils_an_array(board):
    tiles = board[:]
    tiles[0] = 0
    return board[0]

def counts_in_an_array(board):
    return np.sum(board != (1, 2, 3, 4, 5, 6, 7, 8, 0))

def forgets_to_return(board):
    by_loop(board)

def by_where(board):
    return sum(apart(np.where(board == tile)[0], tile - 1) for tile in range(1, 9))

def by_columns(board):
    return sum(apart(cell, tile - 1) * (tile > 0) for cell, tile in enumerate(board))

def squeezed(boards):
    return batch(boards)[:, None].squeeze()

def by_grid(board):
    return sum(board[i][j] != 3 * i + j + 1 for i in range(3) for j in range(3))

def dreads_the_goal(boards):
    return np.where(batch(boards), batch(boards), 1000)

def first_piece(states):
    return states[:, 0] / 100

def apart(cell, home):
    return abs(cell // 3 - home // 3) + abs(cell % 3 - home % 3)
"""


@pytest.fixture
def mine(tmp_path):
    """Search with a function of MINE."""
    (path := tmp_path / "mine.py").write_text(MINE)
    plugins = Plugins([path])

    def search(domain, state, algorithm, function, **settings):
        return solve(domain, state, algorithm, f"{path}:{function}", plugins=plugins, **settings)

    search.sizes = plugins.load(pin(f"{path}:batch"))[0].__globals__["sizes"]
    return search


def counts(outcome):
    return outcome.solution, outcome.expanded, outcome.generated, outcome.peak_frontier


def random_graph(rng):
    places = range(rng.randint(2, 12))
    arcs = {(rng.choice(places), rng.choice(places)): rng.randint(0, 9) for _ in range(25)}
    network = nx.DiGraph()
    network.add_weighted_edges_from((f"p{a}", f"p{b}", cost) for (a, b), cost in arcs.items())
    return network, ", ".join(f"p{a} p{b} {cost}" for (a, b), cost in arcs.items())


@pytest.mark.parametrize("batch_size", [2, 7, 1000])
def test_batched_astar_proves_the_true_distance_at_weight_1(batch_size):
    for board in BOARDS:
        found = solve(EIGHT, board, "batched-astar", "manhattan", batch_size=batch_size)
        assert (found.status, found.cost) == ("optimal", TRUTH[oracle.board_of(board)])
        assert found.below_optimal == solve(EIGHT, board, "astar", "manhattan").below_optimal


def test_batched_astar_keeps_its_guarantee_under_an_inconsistent_heuristic():
    rng, reopened = random.Random(1), 0
    for _ in range(150):
        network, edges = random_graph(rng)
        start, goal = rng.choices(sorted(network), k=2)
        true = nx.shortest_path_length(network, target=goal, weight="weight")
        h = {place: rng.choice([0, true.get(place, 50)]) for place in sorted(network)}
        weight, size = rng.choice([1, 1, 1.5]), rng.randint(1, 4)
        found = solve(graph(edges, goal, h), start, "batched-astar", weight=weight, batch_size=size)
        if start in true:
            assert found.status == "solved"  # hstar cannot know that the table is admissible
            assert true[start] <= found.cost <= weight * true[start]
        else:
            assert found.status == "unsolvable"
        reopened += found.reopened
    assert reopened


@pytest.mark.parametrize(("weight", "on_h"), [(1, 1), (2, 2), (0.5, 2), (0.25, 4)])
def test_a_batch_of_one_is_weighted_astar(weight, on_h):
    for board in BOARDS:
        found = solve(EIGHT, board, "batched-astar", "manhattan", weight, batch_size=1)
        assert counts(found) == counts(solve(EIGHT, board, "weighted-astar", "manhattan", on_h))
        assert found.status == ("optimal" if weight == 1 else "solved")


def plain_beam(board, width):
    """Its cost and expansions, with ties to the smaller board."""

    def manhattan(board):
        homes = [(cell, tile - 1) for cell, tile in enumerate(board) if tile]
        return sum(abs(a // 3 - b // 3) + abs(a % 3 - b % 3) for a, b in homes)

    level, closed, cost = {board}, set(), 0
    while level and EIGHT.tiles.goal not in level:
        kept = sorted(level, key=lambda each: (manhattan(each), each))[:width]
        closed.update(kept)
        level = {oracle.move(each, 3, letter) for each in kept for letter in "UDLR"}
        level, cost = level - closed - {None}, cost + 1
    return (cost, len(closed) + 1) if level else (None, len(closed))


@pytest.mark.parametrize("width", [1, 3, 50])
def test_beam_search_is_the_textbooks(width):
    for board in BOARDS:
        found = solve(EIGHT, board, "beam", "manhattan", ties="low-g", batch_size=width)
        assert (found.cost, found.expanded) == plain_beam(oracle.board_of(board), width)
        assert (found.status, found.lower_bound) == (
            "limit" if found.cost is None else "solved",
            None,
        )


def test_a_beam_that_dies_proves_nothing_unless_it_dropped_nothing():
    fork = graph("S A 1, S B 2, B G 1, X S 1")
    found = solve(fork, "S -> G", "beam", batch_size=1)
    assert (found.status, found.limit) == ("limit", "width")
    assert solve(fork, "S -> G", "beam", batch_size=2).cost == 3
    assert solve(fork, "S -> X", "beam", "zero", batch_size=2).status == "unsolvable"


def test_a_trace_shows_a_whole_batch_chosen_before_its_children():
    tree = graph("S A 1, S B 5, A C 1, C G 1", "G", {"S": 0})
    steps = trace(tree, "S", "batched-astar", batch_size=2)
    assert ["".join(n.state for n in step.frontier) for step in steps] == ["S", "AB", "B", "C", "G"]


@pytest.mark.parametrize("algorithm", ["batched-astar", "beam"])
def test_a_model_is_called_once_a_round_and_proves_nothing(mine, algorithm):
    found = mine(EIGHT, "867254301", algorithm, "batch", batch_size=200)
    built_in = solve(EIGHT, "867254301", algorithm, "manhattan", batch_size=200)
    assert counts(found) == counts(built_in)
    assert (found.status, found.lower_bound) == ("solved", None)
    assert len(mine.sizes) < found.expanded / 100
    assert 200 < max(mine.sizes) <= 3 * 200
    assert counts(mine(EIGHT, "867254301", algorithm, "dreads_the_goal", batch_size=200)) == counts(
        found
    )


@pytest.mark.parametrize("algorithm", ["idastar", "hill-climbing"])
def test_the_other_searches_take_a_function_too(mine, algorithm):
    found = mine(EIGHT, "302158764", algorithm, "batch", limits=Limits(3000))
    assert counts(found) == counts(
        solve(EIGHT, "302158764", algorithm, "manhattan", limits=Limits(3000))
    )
    assert found.status != "optimal"
    assert found.lower_bound is None


@pytest.mark.parametrize("puzzle", ["burnt-pancake-3", "hanoi-3"])
def test_a_function_drives_searches_on_other_puzzles(mine, puzzle):
    domain = make_domain(ProblemOptions(puzzle=puzzle))
    for state in domain.sample(0, 0, 4):
        level, cost = domain.space.read([state]), 0
        while not domain.space.are_goals(level).any():
            level, cost = domain.space.successors(level)[2], cost + 1
        assert mine(domain, state, "batched-astar", "first_piece", batch_size=3).cost == cost
        assert mine(domain, state, "idastar", "first_piece").cost == cost


@pytest.mark.parametrize(
    "function",
    ["by_loop", "by_index", "by_comparing", "by_where", "by_columns", "squeezed", "by_copy"],
)
def test_a_function_of_one_board_works(mine, function):
    assert mine(EIGHT, "123405786", "idastar", function).expanded == 2
    found = mine(EIGHT, "302158764", "batched-astar", function, batch_size=4)
    assert counts(found) == counts(
        solve(EIGHT, "302158764", "batched-astar", "manhattan", batch_size=4)
    )


@pytest.mark.parametrize("function", ["spoils_an_array", "counts_in_an_array"])
def test_a_function_that_means_one_thing_for_a_list_and_another_for_an_array_is_refused(
    mine, function
):
    with pytest.raises(InputError, match=r"as a list and . as a NumPy array; say which"):
        mine(EIGHT, "302158764", "beam", function)


def test_a_function_that_takes_neither_is_told_what_it_gets(mine):
    with pytest.raises(
        InputError, match=r"gets a batch.* row for each board.* flat list, it raised"
    ):
        mine(EIGHT, "302158764", "beam", "by_grid")
    with pytest.raises(InputError, match=r"alone, as a flat list, it returned None"):
        mine(EIGHT, "302158764", "beam", "forgets_to_return")


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Method("astar", batch_size=5), "astar takes no batch size; use batched-astar or beam"),
        (Method("beam", weight=2), "beam takes no weight"),
        (Method("weighted-astar", weight=0.6), "from 1 up"),
        (Method("batched-astar", weight=-1), "from 0 up"),
        (Method("beam", batch_size=0), "whole number from 1"),
        (Method("beam", batch_size=2.5), "whole number from 1"),
    ],
)
def test_settings_that_are_refused(method, message):
    with pytest.raises(InputError, match=message):
        resolve(EIGHT, method)


def test_each_batch_size_and_weight_is_an_experiment(bench):
    function = bench.write("mine.py", MINE) + ":by_loop"
    bench.run("label d --puzzle 3x3 --sample 3")
    bench.run(
        "run d --algorithm batched-astar --algorithm beam --algorithm astar",
        *("--weight", 0, "--weight", 0.6),
        *("--batch-size", 10, "--beam-width", 20, "--heuristic", f"net={function}"),
    )
    query = "SELECT experiment, weight, batch_size FROM results WHERE status = 'solved'"
    assert sorted(bench.site.rows(query), key=lambda row: row[0]) == [
        row
        for row in [
            ("astar net", None, None),
            ("batched-astar net weight=0 batch=10", 0, 10),
            ("batched-astar net weight=0 batch=20", 0, 20),
            ("batched-astar net weight=0.6 batch=10", 0.6, 10),
            ("batched-astar net weight=0.6 batch=20", 0.6, 20),
            ("beam net batch=10", None, 10),
            ("beam net batch=20", None, 20),
        ]
        for _ in range(3)
    ]
    solved = json.loads(bench.run("solve 867254301 --batch-size 50 --json"))
    assert (solved["algorithm"], solved["status"], solved["cost"]) == (
        "batched-astar",
        "optimal",
        31,
    )
