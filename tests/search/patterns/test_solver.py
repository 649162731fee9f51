import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles import notation, space
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.methods import Method
from pipeline.search.patterns import partitions
from pipeline.search.patterns import solver as solver_module
from pipeline.search.patterns.duplicates import automaton
from pipeline.search.patterns.iteration import SHARES
from pipeline.search.patterns.solver import PatternSolver, pieces
from pipeline.search.solver import Searcher
from tests import oracle
from tests.search.patterns.support import heuristic


def solve(solver, states, limits=Limits(), bounds=None):  # noqa: B008
    batch = solver.batch(states, bounds or [0] * len(states), limits)
    batch.run(StopFlag())
    return batch.finished()


def check_against(truth, puzzle, partition):
    boards = random.Random(0).sample(sorted(truth), min(300, len(truth)))
    outcomes = solve(
        PatternSolver(heuristic(puzzle, partition)), list(map(notation.to_state, boards))
    )
    for board, outcome in zip(boards, outcomes, strict=True):
        assert (outcome.status, outcome.cost) == ("optimal", truth[board])
        assert len(outcome.solution) == outcome.cost
        assert oracle.replay(board, puzzle.columns, outcome.solution) == puzzle.goal


@settings(max_examples=20)
@given(oracle.goals(oracle.SMALL_SHAPES), st.randoms())
def test_small_puzzles_agree_with_plain_python_for_any_goal_and_partition(drawn, rng):
    puzzle = Puzzle(*drawn)
    tiles = rng.sample(range(1, puzzle.cells), puzzle.cells - 1)
    cut = rng.randrange(1, len(tiles))
    check_against(oracle.distances(puzzle.goal, puzzle.columns), puzzle, [tiles[:cut], tiles[cut:]])


@settings(max_examples=10)
@given(oracle.goals([(4, 5), (5, 4), (5, 5), (2, 12), (3, 7), (6, 4)]), st.randoms())
def test_large_puzzles_agree_with_plain_python_near_the_goal(drawn, rng):
    puzzle = Puzzle(*drawn)
    tiles = rng.sample(range(1, puzzle.cells), puzzle.cells - 1)
    truth = oracle.distances(puzzle.goal, puzzle.columns, deepest=12)
    check_against(truth, puzzle, [tiles[n::6] for n in range(6)])


@pytest.mark.parametrize(("shape", "size"), [("3x3", 181_440), ("5x2", 20_000)])
def test_agrees_with_backward_search_on_many_boards_and_long_paths(shape, size):
    puzzle = notation.parse_puzzle(shape, "blank-last")
    states = notation.to_states(space.sample_boards(puzzle, 0, 0, size))
    tuned = PatternSolver(heuristic(puzzle, next(partitions.default_partitions(puzzle))))
    costs = [
        [outcome.cost for outcome in solve(s, states)] for s in (tuned, DistanceSolver(puzzle))
    ]
    assert costs[0] == costs[1]


@settings(max_examples=12)
@given(oracle.goals([(3, 3), (2, 4), (3, 4)]), st.randoms())
def test_choices_and_pieces_change_no_cost(drawn, rng):
    puzzle = Puzzle(*drawn)
    orders = [rng.sample(range(1, puzzle.cells), puzzle.cells - 1) for _ in range(3)]
    overlapping = heuristic(puzzle, [order[n::2] for order in orders for n in range(2)])
    states = notation.to_states(space.sample_boards(puzzle, 0, 0, 6))
    plain = Searcher(
        TileWorld(puzzle.shape, notation.to_state(puzzle.goal)), Method("idastar", "manhattan")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver_module, "_NODES_BEFORE_CHOOSING", 100)
        patch.setattr(solver_module, "HARD_NODES", 50)
        tuned = PatternSolver(overlapping, hands_over=True)
        for state, truth in zip(states, solve(plain, states), strict=True):
            [outcome] = solve(tuned, [state])
            bound = outcome.lower_bound
            while outcome.status != "optimal":
                found = [tuned.search_piece(state, bound, piece, StopFlag()) for piece in pieces(0)]
                outcome, bound = max(found, key=lambda each: each.status == "optimal"), bound + 2
            assert outcome.cost == truth.cost


def test_pieces_divide_an_iteration_between_them():
    puzzle = notation.parse_puzzle("4x4", "blank-last")
    solver = PatternSolver(heuristic(puzzle, [range(n, n + 5) for n in (1, 6, 11)]))
    state, bound = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0", 62
    whole = solver.search_piece(state, bound, range(SHARES), StopFlag()).generated
    top = solver.search_piece(state, bound, range(0), StopFlag()).generated
    below = [
        solver.search_piece(state, bound, each, StopFlag()).generated - top for each in pieces(0)
    ]
    assert sum(below) == whole - top
    assert max(below) < (whole - top) / 8


def test_the_automaton_keeps_exactly_one_walk_to_each_nearby_board():
    states = automaton(4, 4)
    walks = [(5, (1, 2, 3, 4, 5, 0, *range(6, 16)))]
    truth = oracle.distances(walks[0][1], 4, deepest=10)
    for depth in range(1, 11):
        walks = [
            (
                following,
                tuple(
                    0 if n == cell else board[cell] if t == 0 else t for n, t in enumerate(board)
                ),
            )
            for state, board in walks
            for cell, following in states[state]
        ]
        assert sorted(board for _, board in walks) == sorted(b for b in truth if truth[b] == depth)


@pytest.mark.parametrize(
    "limits",
    [Limits(max_nodes=2000), Limits(max_seconds=1e-4), Limits(max_cost=35), Limits(max_cost=0)],
)
def test_a_limit_gives_a_true_bound_that_a_later_search_continues_from(limits):
    puzzle = notation.parse_puzzle("4x4", "blank-last")
    solver = PatternSolver(
        heuristic(puzzle, [(1, 2, 5, 6), (3, 4, 7), range(8, 12), range(12, 16)])
    )
    states = ["2 8 7 11 5 0 4 15 13 9 14 3 1 10 6 12"]
    [limited], [whole] = solve(solver, states, limits), solve(solver, states)
    assert (limited.status, limited.cost, limited.solution) == ("limit", None, None)
    assert (limits.max_cost or 0) < limited.lower_bound <= whole.cost == 42
    [continued] = solve(solver, states, bounds=[limited.lower_bound])
    assert continued.solution == whole.solution
    assert continued.generated <= whole.generated
    assert solve(solver, states, Limits(max_cost=42), [42])[0].generated < whole.generated
