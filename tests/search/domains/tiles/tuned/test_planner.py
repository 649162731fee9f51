import itertools
import random
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from db.ledger import PROTOCOL
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.numbering import sample_boards
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.solutions import LIMIT
from pipeline.search.domains.tiles.tuned import planner, solver
from pipeline.search.domains.tiles.tuned.deepening import NO_EXTENSION
from pipeline.search.domains.tiles.tuned.pieces import Plan
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.domains.tiles.tuned.strategies import Strategy, best_strategy
from pipeline.search.methods import Method
from pipeline.search.outcome import SHARES, Iteration, solve_each
from pipeline.search.pieces import solve_on_threads
from pipeline.search.solver import Searcher
from tests import oracle
from tests.search.domains.tiles.patterns.support import heuristic, sample

FIFTEEN = notation.parse_puzzle("4x4", "blank-last")
TRANSPOSED = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0"


def with_alternatives(puzzle, rng):
    """Three parts at random, and as many again for a blank in each cell."""
    tiles = rng.sample(range(1, puzzle.cells), puzzle.cells - 1)
    alternatives = []
    for blank in range(puzzle.cells):
        cells = [cell for cell in rng.sample(range(puzzle.cells), puzzle.cells) if cell != blank]
        shape = sorted((puzzle.rows, puzzle.columns))
        alternatives += [Pattern.around(*shape, blank, cells[n::3]) for n in range(3)]
    return heuristic(puzzle, [tiles[n::3] for n in range(3)], alternatives)


def generic_costs(puzzle, states):
    domain = TileDomain(puzzle.shape, notation.to_state(puzzle.goal))
    return [
        each.cost for each in solve_each(Searcher(domain, Method("idastar", "manhattan")), states)
    ]


@settings(max_examples=12)
@given(oracle.goals([(3, 3), (2, 4), (4, 3), (2, 5)]), st.randoms(use_true_random=True))
def test_with_every_speed_up_the_cost_is_the_generic_solvers(drawn, rng):
    puzzle = Puzzle(*drawn)
    tables = with_alternatives(puzzle, rng)
    states = sample(puzzle, rng.randrange(99), 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "EASY_NODES", 20)
        patch.setattr(planner, "NODES_WORTH_CHOOSING", 100)
        patch.setattr(solver, "HARD_NODES", 200)
        patch.setattr(solver, "MANY_BOARDS", 0)
        make_solver = partial(PatternSolver, tables, hands_over=True)
        shared = [solve_on_threads(make_solver, state, 0, Limits(), 2) for state in states]
        together = solve_each(PatternSolver(tables), states)
    for outcomes in shared, together:
        assert [outcome.cost for outcome in outcomes] == generic_costs(puzzle, states)


def test_looking_up_the_boards_in_advance_changes_no_outcome(monkeypatch):
    puzzle = notation.parse_puzzle("3x3", "blank-last")
    tables = with_alternatives(puzzle, random.Random(0))
    states = ["2 1 3 4 5 6 7 8 0", *sample(puzzle, 0, 200), "1 2 3 4 5 6 7 8 0"]
    walked = solve_each(PatternSolver(tables), states)
    monkeypatch.setattr(solver, "MANY_BOARDS", 0)
    looked_up = solve_each(PatternSolver(tables), states)
    assert [each._replace(seconds=0) for each in looked_up] == [
        each._replace(seconds=0) for each in walked
    ]
    assert (walked[0].status, walked[-1].cost) == ("unsolvable", 0)


class Idle(PatternSolver):
    def fill(self, boards, solutions, limits, stop):
        solutions.status[:] = LIMIT


def conclusion(tables, state, iteration):
    """What its pieces prove, with no further search."""
    batch = Idle(tables).resume(state, iteration, Limits())
    batch.run(StopFlag())
    return batch.finished()[0]


@settings(max_examples=30)
@given(oracle.goals([(3, 3), (2, 4), (4, 2)]), st.randoms(use_true_random=True))
def test_any_strategy_extension_and_split_proves_the_true_cost(drawn, rng):
    puzzle = Puzzle(*drawn)
    tables = with_alternatives(puzzle, rng)
    boards = sample_boards(puzzle, rng.randrange(99), 0, 4)
    states, tuned = list(map(notation.to_state, boards)), PatternSolver(tables)
    for board, state, cost in zip(boards, states, generic_costs(puzzle, states), strict=True):
        backwards = rng.random() < 0.5
        lookups = tables.lookups(int(board.argmin()) if backwards else puzzle.goal.index(0))
        strategy = Strategy(backwards, tuple(rng.choices(lookups, k=2)))
        for bound in range(max(cost - 4, cost % 2), cost + 1, 2):
            plan = Plan(strategy, bound, 0, rng.random(), rng.randrange(1, 20))
            whole = begun = Iteration(bound, plan.dumps(), 0, 0, 0.0).divided(plan.pieces)
            found = [tuned.search_piece(state, begun, each, StopFlag()) for each in begun.pieces]
            for piece, outcome in zip(begun.pieces, found, strict=True):
                whole = whole.after(piece, outcome)
            paths = [each.solution for each in found if each.solution is not None]
            partly = whole._replace(shares_done=SHARES - 1)
            assert conclusion(tables, state, partly).cost == (cost if bound == cost else None)
            proven = conclusion(tables, state, whole)
            assert (proven.cost, proven.lower_bound) in [(cost, cost), (None, bound + 2)]
            for path in paths:
                assert oracle.replay(tuple(board.tolist()), puzzle.columns, path) == puzzle.goal


@pytest.fixture(scope="module")
def fifteen():
    return heuristic(FIFTEEN, [range(n, n + 5) for n in (1, 6, 11)])


def piece_of(tables, state, bound, piece, extend_at=NO_EXTENSION):
    plan = Plan(Runner(tables).usual, bound, 0, extend_at, shared_depth=16)
    iteration = Iteration(bound, plan.dumps(), 0, 0, 0.0)
    return PatternSolver(tables).search_piece(state, iteration, piece, StopFlag())


def test_pieces_divide_an_iteration_between_them(fifteen):
    pieces = [range(SHARES), range(0), *Iteration(0, "", 0, 0, 0).divided(0).pieces]
    whole, top, *parts = (piece_of(fifteen, TRANSPOSED, 62, each).generated for each in pieces)
    assert sum(part - top for part in parts) == whole - top
    assert max(parts) - top < (whole - top) / 8


def test_the_shares_change_only_with_the_job_protocol(fifteen):
    """Workers that divide an iteration differently would leave part of it unsearched."""
    assert (PROTOCOL, piece_of(fifteen, TRANSPOSED, 62, range(100)).generated) == (3, 696_440)


def test_choosing_a_strategy_keeps_to_a_limit_on_nodes(monkeypatch):
    puzzle = notation.parse_puzzle("3x4", "blank-last")
    tuned = PatternSolver(with_alternatives(puzzle, random.Random(0)))
    monkeypatch.setattr(solver, "EASY_NODES", 20)
    monkeypatch.setattr(planner, "NODES_WORTH_CHOOSING", 20_000)
    outcomes = solve_each(tuned, ["0 8 6 9 11 7 10 1 4 3 2 5"], Limits(max_nodes=90_000))
    assert [(each.limit, each.generated - 90_000 <= 128) for each in outcomes] == [("nodes", True)]


def test_a_refund_often_finds_the_solution_an_iteration_early(fifteen):
    states = sample(FIFTEEN, 0, 20)
    costs = [outcome.cost for outcome in solve_each(PatternSolver(fifteen), states)]
    for extend_at, expected in [(NO_EXTENSION, [0]), (0.45, range(10, 21))]:
        early = [
            piece_of(fifteen, state, cost - 2, range(SHARES), extend_at).cost == cost
            for state, cost in zip(states, costs, strict=True)
        ]
        assert sum(early) in expected


def test_a_forecast_is_exact_with_a_whole_sample_and_close_with_a_small_one(fifteen):
    runner, [board] = Runner(fifteen), notation.from_states([TRANSPOSED], 16)
    for bound, size, error in [(54, 100_000, 0), (62, 1024, 0.2)]:
        nodes = piece_of(fifteen, TRANSPOSED, bound, range(SHARES)).generated
        forecast = runner.forecast(board, runner.usual, bound, size)
        assert forecast.nodes == pytest.approx(nodes, rel=error)
        assert nodes > 100
    assert forecast.generated < nodes / 10


def test_the_chosen_strategy_is_among_the_best_and_may_run_backwards():
    regions = [(0, 1, 2, 4, 5, 6), (0, 1, 4, 5, 8, 9)]
    others = [(3, 7, 10, 11, 15), (8, 9, 12, 13, 14), (2, 3, 6, 7, 11), (10, 12, 13, 14, 15)]
    alternatives = [Pattern.around(4, 4, c, set(cells) - {c}) for cells in regions for c in cells]
    alternatives += [Pattern.around(4, 4, 0, cells) for cells in others]
    puzzle = notation.parse_puzzle("4x4", "blank-first")
    runner = Runner(heuristic(puzzle, [range(n, n + 5) for n in (1, 6, 11)], alternatives))
    ratios, directions = [], set()
    for board in sample_boards(puzzle, 0, 0, 12):
        bound, blank = int(runner.heuristic.estimates(board[None])[0]) + 8, int(board.argmin())

        def nodes(strategy, sample=256, board=board, bound=bound):
            return runner.forecast(board, strategy, bound, sample).nodes + 1

        strategies = [
            Strategy(backwards, pair)
            for backwards in (False, True)
            for pair in itertools.combinations(runner.heuristic.lookups(blank * backwards), 2)
        ]
        chosen = best_strategy(runner.heuristic, blank, nodes, 64)
        ratios.append(
            [nodes(chosen) / min(map(nodes, strategies)), nodes(chosen) / nodes(runner.usual)]
        )
        directions.add(chosen.backwards)
    to_best, to_usual = np.median(ratios, axis=0)
    assert to_best < 1.2
    assert to_usual < 0.8
    assert directions == {False, True}
