import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.search.control import Limits
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.tuned.duplicates import FORBIDDEN, LONGEST_WALK, automaton
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import solve_each
from tests import oracle
from tests.search.domains.tiles.patterns.support import heuristic, sample


def check_against(truth, puzzle, partition):
    boards = random.Random(0).sample(sorted(truth), min(300, len(truth)))
    outcomes = solve_each(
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
    states = sample(puzzle, 0, size)
    tuned = PatternSolver(heuristic(puzzle, next(partitions.default_partitions(puzzle))))
    costs = [
        [outcome.cost for outcome in solve_each(s, states)] for s in (tuned, DistanceSolver(puzzle))
    ]
    assert costs[0] == costs[1]


@pytest.mark.parametrize(("rows", "columns", "blank"), [(4, 4, 5), (2, 5, 0), (5, 3, 13)])
def test_the_automaton_keeps_exactly_one_walk_to_each_nearby_board(rows, columns, blank):
    blanks, following = (each.tolist() for each in automaton(rows, columns))
    walks = [(blank, (*range(1, blank + 1), 0, *range(blank + 1, rows * columns)))]
    truth = oracle.distances(walks[0][1], columns, deepest=LONGEST_WALK)
    for depth in range(1, LONGEST_WALK + 1):
        walks = [
            (
                state,
                tuple({0: board[blanks[state]], board[blanks[state]]: 0}.get(t, t) for t in board),
            )
            for earlier, board in walks
            for state in following[earlier]
            if state != FORBIDDEN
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
    [limited], [whole] = solve_each(solver, states, limits), solve_each(solver, states)
    assert (limited.status, limited.cost, limited.solution) == ("limit", None, None)
    assert (limits.max_cost or 0) < limited.lower_bound <= whole.cost == 42
    [continued] = solve_each(solver, states, bounds=[limited.lower_bound])
    assert continued.cost == solve_each(solver, states, Limits(max_cost=42), [42])[0].cost == 42
    assert solve_each(solver, states, Limits(max_cost=40), [42])[0].generated == 0


def test_fresh_and_continued_boards_mix_in_one_batch_whatever_the_parity_of_their_bounds():
    puzzle = notation.parse_puzzle("2x5", "blank-last")
    states = sample(puzzle, 0, 60)
    costs = [outcome.cost for outcome in solve_each(DistanceSolver(puzzle), states)]
    rng = random.Random(0)
    bounds = [rng.choice([0, cost, cost - 1, cost - 7]) for cost in costs]
    tuned = PatternSolver(heuristic(puzzle, [(1, 2, 6, 7), (3, 4, 5, 8, 9)]))
    assert [outcome.cost for outcome in solve_each(tuned, states, bounds=bounds)] == costs
