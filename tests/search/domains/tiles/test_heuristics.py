"""Tile heuristics against the whole 8-puzzle, and a user's own function."""

import functools

import numpy as np
import pytest

from pipeline.errors import InputError, UnfitHostError
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.methods import Method, resolve
from pipeline.search.plugins import Plugins
from tests import oracle
from tests.search.algorithms.helpers import solve
from tests.search.heuristic_values import values_of

EIGHT = TileDomain("3x3")


@functools.cache
def space():
    distances = oracle.distances(EIGHT.tiles.goal, 3)
    return np.array(list(distances), np.uint8), np.array(list(distances.values()))


@functools.cache
def surveyed(heuristic):
    return values_of(EIGHT, heuristic, EIGHT.space.write(space()[0]))


@pytest.mark.parametrize("heuristic", EIGHT.estimators)
def test_admissible_and_consistent_everywhere(heuristic):
    seen = surveyed(heuristic)
    assert len(seen.origins) == 483_840
    assert not seen.at_goal.any()
    assert (seen.estimates <= space()[1]).all()
    assert (seen.estimates[seen.origins] <= seen.costs + seen.successors).all()


@pytest.mark.parametrize(
    ("heuristic", "figures"),
    [("zero", (0, 0, 1)), ("misplaced", (1_290_240, 8, 79)), ("manhattan", (2_540_160, 22, 2351))],
)
def test_sum_greatest_and_exact(heuristic, figures):
    h = surveyed(heuristic).estimates
    assert (h.sum(), h.max(), (h == space()[1]).sum()) == figures


def test_dominance_and_the_usual_mistakes():
    _, true = space()
    assert (len(true), true.max(), true.sum()) == (181_440, 31, 3_986_672)
    manhattan, misplaced = surveyed("manhattan").estimates, surveyed("misplaced").estimates
    assert ((manhattan > misplaced).sum(), (manhattan == misplaced).sum()) == (181_191, 249)
    both = np.maximum(surveyed("gaschnig").estimates, manhattan)
    assert (surveyed("max(gaschnig,manhattan)").estimates == both).all()
    assert (both > manhattan).any()


def test_reported_boards():
    assert values_of(EIGHT, "linear-conflict", ["7 8 0 6 5 4 1 2 3"]).estimates[0] <= 26
    first = TileDomain("3x3", "blank-first")
    assert values_of(first, "misplaced", ["1 0 2 3 4 5 6 7 8"]).estimates[0] == 1


def test_gaschnig_and_euclidean_by_their_definitions():
    domain = TileDomain("3x4", "spiral")
    goal, states = list(domain.tiles.goal), domain.sample(0, 0, 200)
    found = (values_of(domain, name, states).estimates for name in ("gaschnig", "euclidean"))
    for state, gaschnig, euclidean in zip(states, *found, strict=True):
        board, jumps = [int(tile) for tile in state.split()], 0
        away = [np.subtract(divmod(board.index(t), 4), divmod(goal.index(t), 4)) for t in goal if t]
        assert euclidean == pytest.approx(np.linalg.norm(away, axis=1).sum())
        while board != goal:
            blank = board.index(0)
            tile = goal[blank] or next(a for a, b in zip(board, goal, strict=True) if a != b)
            board[board.index(tile)], board[blank], jumps = 0, tile, jumps + 1
        assert gaschnig == jumps


@pytest.fixture
def function(tmp_path):
    def write(body):
        path = tmp_path / "mine.py"
        path.write_text(f"import numpy as np\ndef h(boards):\n    return {body}\n")
        return f"{path}:h", Plugins([path])

    return write


@pytest.mark.parametrize("algorithm", ["astar", "weighted-astar", "greedy"])
def test_a_users_function_searches_like_the_built_in_but_proves_nothing(function, algorithm):
    name, plugins = function("((boards != np.arange(1, 10)) & (boards > 0)).sum(axis=1)")
    mine = solve(EIGHT, "302158764", algorithm, name, plugins=plugins)
    built_in = solve(EIGHT, "302158764", algorithm, "misplaced")
    assert (mine.solution, mine.expanded) == (built_in.solution, built_in.expanded)
    assert (mine.status, mine.lower_bound) == ("solved", None)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "[1 // int(b[8]) for b in boards]",
            "raised ZeroDivisionError.* on board 1 2 3 4 5 6 7 8 0",
        ),
        ("np.where(boards[:, 4], 1, np.nan)", "returned NaN on board 1 2 3 4 0 6 7 5 8"),
        ("boards", r"returned shape \(1, 9\) in place of \(1,\) on board 1 2 3 4 5 6 7 0 8"),
    ],
)
def test_a_faulty_function_is_reported_with_the_board(function, body, message):
    name, plugins = function(body)
    with pytest.raises(InputError, match=f"mine.py:h {message}"):
        solve(EIGHT, "123456708", "astar", name, plugins=plugins)


def test_an_edited_function_is_another_heuristic(function):
    method = resolve(EIGHT, Method("astar", function("boards[:, 0]")[0]))
    name, plugins = function("boards[:, 1]")
    assert resolve(EIGHT, Method("astar", name)) != method
    with pytest.raises(UnfitHostError, match="was not given"):
        solve(EIGHT, "123456708", "astar", method.heuristic, plugins=plugins)
