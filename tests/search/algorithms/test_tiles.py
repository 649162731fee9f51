"""The generic algorithms on boards with known answers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.search.domains.tiles.domain import TileDomain
from tests import oracle
from tests.reference import REFERENCE, needs_reference
from tests.search.algorithms.helpers import (
    pattern_heuristic,
    quick,
    solve,
)

EIGHT = TileDomain("3x3")


@pytest.mark.parametrize(
    ("shape", "goal", "board", "cost"),
    [
        ("3x3", "blank-last", "302158764", 17),
        ("3x3", "blank-last", "187432650", None),
        ("3x3", "123804765", "012843765", 4),
        ("3x3", "blank-last", "2 3 4 1 5 x 7 6 8", 19),
        ("2x3", "blank-last", "4 5 0 1 2 3", 21),
        ("3x2", "blank-last", "4 5 0 1 2 3", None),
        ("4x4", "blank-last", "2 8 7 11/5 0 4 15/13 9 14 3/1 10 6 12", 42),
    ],
)
@pytest.mark.parametrize("algorithm", ["idastar", "astar"])
def test_boards_that_solvers_get_wrong(shape, goal, board, cost, algorithm):
    found = solve(TileDomain(shape, goal), board, algorithm, "manhattan")
    assert found.cost == cost
    if cost is None:
        assert (found.status, found.generated) == ("unsolvable", 0)


@needs_reference
def test_idastar_generates_exactly_korfs_nodes():
    domain = TileDomain("4x4", "blank-first")
    rows = [r for r in oracle.published("korf100.csv") if int(r["ida_manhattan_generated"]) < 10**7]
    assert len(rows) > 20
    for row in rows:
        found = solve(domain, row["board"], "idastar", "manhattan")
        assert found.cost == int(row["optimal_length"])
        assert found.generated == int(row["ida_manhattan_generated"])


@needs_reference
def test_the_princeton_files():
    for path in sorted((REFERENCE / "princeton").iterdir()):
        side, *tiles = path.read_text().split()
        found = solve(TileDomain(f"{side}x{side}"), " ".join(tiles), "idastar", "linear-conflict")
        length = re.search(r"(?:puzzle|-)(\d\d)$", path.stem)
        assert found.cost == (int(length[1]) if length else None)


@quick
@given(st.sampled_from(["2x2", "2x3", "3x2"]), st.sampled_from(["blank-last", "spiral"]), st.data())
def test_exact_algorithms_find_the_true_distance(shape, goal, data):
    domain = TileDomain(shape, goal)
    board = tuple(data.draw(st.permutations(range(domain.tiles.cells))))
    true = oracle.distances(domain.tiles.goal, domain.tiles.columns).get(board)
    blind = [(name,) for name in ("bfs", "iterative-deepening", "uniform-cost", "bidirectional")]
    sums = [(a, h) for a in ("astar", "idastar") for h in ("misplaced", "euclidean", "manhattan")]
    for method in [*blind, *sums, ("idastar", "linear-conflict")]:
        found = solve(domain, str(board), *method)
        assert (found.status, found.cost) == ("unsolvable" if true is None else "optimal", true)


def test_astar_takes_the_greater_of_patterns_and_another_heuristic():
    patterns, distances = pattern_heuristic(EIGHT.tiles), oracle.distances(EIGHT.tiles.goal, 3)
    for state in EIGHT.sample(1, 0, 20):
        found = solve(EIGHT, state, "astar", "max(pdb, gaschnig)", patterns=patterns)
        assert (found.status, found.cost) == ("optimal", distances[tuple(map(int, state.split()))])
        assert found.below_optimal <= solve(EIGHT, state, "astar", "manhattan").below_optimal


def test_a_board_of_a_hundred_cells():
    domain = TileDomain("10x10")
    board = [*range(1, 90), 0, *range(91, 100), 90]
    assert solve(domain, str(board)).solution == "D"
    board[0], board[1] = 2, 1
    assert solve(domain, str(board)).status == "unsolvable"
    states = domain.sample(3, 0, 40)
    assert states[25:] == domain.sample(3, 25, 40) != domain.sample(4, 25, 40)
    assert all(domain.instance(domain.parse_state(state)).solvable for state in states)


@pytest.mark.parametrize(
    "algorithm", ["dfs", "greedy", "hill-climbing", "annealing", "local-beam", "tabu"]
)
def test_inexact_algorithms_claim_only_a_solution(algorithm):
    found = solve(EIGHT, "724506831", algorithm, None if algorithm == "dfs" else "manhattan")
    assert (found.status, found.lower_bound) == ("solved", None)
    assert found.cost == len(found.solution) >= 20
