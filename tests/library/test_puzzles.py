import pickle
import signal
import threading

import numpy as np
import pyarrow as pa
import pytest

import hstar
from scripts.lab.servers import wait_until
from tests import oracle

GOAL = (*range(1, 9), 0)
HARDEST, UNSOLVABLE = "867254301", "123456870"


def manhattan(boards):
    cells, homes = np.arange(9), (boards.astype(int) - 1) % 9
    return ((abs(cells // 3 - homes // 3) + abs(cells % 3 - homes % 3)) * (boards > 0)).sum(axis=1)


@pytest.mark.parametrize(
    "method",
    [{}, {"tiles": "1-4/5-8"}, {"algorithm": "astar", "heuristic": "manhattan"}],
    ids=str,
)
def test_many_states_get_their_own_optimal_solutions(eight, truth, method):
    boards = eight.sample(150, seed=1)
    boards[70] = eight.states(UNSOLVABLE)
    found, solvable = eight.solve(boards, workers=3, **method), np.arange(150) != 70
    assert found.status.tolist() == ["optimal"] * 70 + ["unsolvable"] + ["optimal"] * 79
    assert found.cost[solvable].tolist() == truth(boards[solvable])
    assert np.isnan(found.cost[70])
    for board, moves in zip(boards[solvable].tolist(), found.solution[solvable], strict=True):
        assert oracle.replay(tuple(board), 3, moves) == GOAL
    rows = found.to_arrow().select(["state", "cost", "solution"]).to_pylist()
    assert rows[70] == {"state": "1 2 3 4 5 6 8 7 0", "cost": None, "solution": None}
    assert found[70:][1].cost == found.cost[71]


def test_hard_states_among_many_are_shared_by_the_threads(eight, truth, monkeypatch):
    from pipeline.jobs import many

    monkeypatch.setattr("pipeline.search.domains.tiles.tuned.solver.EASY_NODES", 20)
    monkeypatch.setattr("pipeline.search.domains.tiles.tuned.solver.HARD_NODES", 100)
    shared, solve = [], many.solve_on_threads
    monkeypatch.setattr(many, "solve_on_threads", lambda *a: shared.append(a[1]) or solve(*a))
    boards = eight.sample(40, seed=2)
    assert eight.solve(boards, tiles="1-4/5-8", workers=2).cost.tolist() == truth(boards)
    assert shared


def test_one_state_gets_one_answer_and_a_limit_is_a_status(eight):
    found = eight.solve(HARDEST, algorithm="astar", heuristic="manhattan", trace=2)
    assert (found.status, found.cost, len(found.trace)) == ("optimal", 31, 2)
    assert eight.estimate([8, 6, 7, 2, 5, 4, 3, 0, 1], "manhattan") == 21
    stopped = eight.solve([HARDEST] * 2, algorithm="astar", heuristic="manhattan", max_nodes=1e2)
    assert stopped.status.tolist() == ["limit"] * 2
    assert 21 <= stopped.lower_bound[0] < 31
    assert len(eight.solve(eight.sample(5)[:0])) == len(eight.estimate([], "manhattan")) == 0


def test_a_function_guides_a_search_but_proves_nothing(eight, truth):
    boards = eight.sample(3, walk=12)
    found = eight.solve(boards, heuristic=manhattan)
    assert (set(found.status), found.cost.tolist()) == ({"solved"}, truth(boards))


def test_estimates_whole_and_table_by_table(eight, monkeypatch):
    monkeypatch.setattr("pipeline.library.estimating._ROWS_AT_ONCE", 70)
    boards, groups = eight.sample(300, seed=3), [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert eight.estimate(boards, "2*manhattan").tolist() == (2 * manhattan(boards)).tolist()
    assert eight.estimate(boards, manhattan).tolist() == manhattan(boards).tolist()
    columns = eight.estimate(boards, "pdb", per_table=True, tiles=groups, workers=3)
    for column, tiles in zip(columns.T, groups, strict=True):
        known = oracle.pattern_distances(GOAL, 3, tiles)
        assert column.tolist() == [known[oracle.blur(board, tiles)] for board in boards.tolist()]
    plain = eight.estimate(boards, "pdb-unreflected(1-4/5-8)", workers=2)
    assert plain.tolist() == columns.sum(axis=1).tolist()
    reflected_too = eight.estimate(boards, "pdb", tiles=groups) - columns.sum(axis=1)
    assert reflected_too.min() == 0 < reflected_too.max()
    assert [(each.tiles, each.built) for each in eight.tables.plan(groups)] == [
        ("1,2,3,4", True),
        ("5,6,7,8", True),
    ]


def test_successors_and_goals(eight):
    boards = np.concatenate([eight.sample(20), eight.states(["123456708"])])
    parents, moves, children = eight.successors(boards)
    found = zip(parents, moves, children.tolist(), strict=True)
    assert {(row, eight.moves[move], tuple(child)) for row, move, child in found} == {
        (row, letter, child)
        for row, board in enumerate(boards.tolist())
        for letter in oracle.STEPS
        if (child := oracle.move(tuple(board), 3, letter))
    }
    assert children[eight.is_goal(children)].tolist() == [list(GOAL)]
    assert eight.is_solvable([HARDEST, UNSOLVABLE]).tolist() == [True, False]


def test_states_are_read_in_any_usual_form(eight):
    boards = eight.sample(4)
    column = pa.FixedSizeListArray.from_arrays(boards.ravel(), 9)
    for form in (
        boards.tolist(),
        boards.astype(np.float32),
        np.asfortranarray(boards),
        boards.reshape(4, 3, 3),
        eight.text(boards),
        pa.array(eight.text(boards)),
        pa.array(boards.tolist()),
        pa.table({"board": pa.chunked_array([column[:1], column[1:]])}),
    ):
        assert np.array_equal(eight.states(form), boards)
    assert np.array_equal(eight.states(column[2:]), boards[2:])
    assert np.array_equal(pickle.loads(pickle.dumps(eight)).sample(4), boards)


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("3x3", [1, 1, 3, 4, 5, 6, 7, 8, 0], "row 1: tile 1 is repeated"),
        ("3x3", [2, 2, 3, 4, 5, 6, 7, 8, 0], "row 1: tile 2 is repeated"),
        ("3x3", [257, 2, 3, 4, 5, 6, 7, 8, 0], "row 1: no board holds 257"),
        ("3x3", [1.5, 2, 3, 4, 5, 6, 7, 8, 0], "row 1: no board holds 1.5"),
        ("3x3", [np.nan, 2, 3, 4, 5, 6, 7, 8, 0], "row 1: no board holds nan"),
        ("3x3", [1, 2, 3], "not all of one length"),
        ("9x9", [*range(1, 79), 70, 70, 0], "row 1: tile 70 is repeated"),
        ("9x9", [*range(1, 79), 71, 70, 0], "row 1: tile 7. is repeated"),
        ("hanoi-3", [0, 4, 4], "row 1: .* give the peg"),
        ("pancake-4", [1, 1, 3, 4], "row 1: 1 appears too often"),
        ("pancake-4", [0, 1, 2, 3], "row 1: number it as the goal is"),
    ],
)
def test_what_is_no_state_never_reaches_a_search(name, row, message):
    puzzle = hstar.puzzle(name)
    with pytest.raises(ValueError, match=message):
        puzzle.solve([puzzle.goal.tolist(), row])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: hstar.puzzle("4y4"), hstar.InputError, "is not a puzzle"),
        (lambda p: hstar.puzzle("cube2", metric="x"), ValueError, "metric: 'x' is not half-turn"),
        (lambda p: p.sample(-1), ValueError, "sample: '-1' is not a whole number"),
        (lambda p: p.sample(2, seed=[1, 2]), ValueError, "seed: .* is not a whole number"),
        (lambda p: p.solve(HARDEST, weight=[1, 2]), ValueError, "weight: .* is not a finite"),
        (lambda p: hstar.open().label("d", p, sample=2, seed=[]), ValueError, "seed: "),
        (lambda p: p.sample(10**6), ValueError, "only 181,440"),
        (lambda p: p.solve(np.zeros((2, 16))), ValueError, r"9 numbers, .* shape \(2, 16\)"),
        (lambda p: p.solve(HARDEST, max_seconds=0), ValueError, "max_seconds: 0 is not"),
        (lambda p: p.solve(HARDEST, max_node=9), TypeError, "keyword argument 'max_node'"),
        (lambda p: p.estimate(HARDEST, "manhatan"), hstar.HstarError, "unknown heuristic"),
        (lambda p: p.estimate(HARDEST, "zero", per_table=True), ValueError, "goes with"),
        (lambda p: p.estimate([HARDEST, UNSOLVABLE], "pdb"), ValueError, "row 1 cannot reach"),
    ],
)
def test_mistakes_are_plain_exceptions(eight, call, error, message):
    with pytest.raises(error, match=message):
        call(eight)


def test_other_domains_are_solved_too(tmp_path):
    (tmp_path / "roads.csv").write_text("from;to;cost\na;b;2\nb;c;3\na;c;9\n")
    roads = hstar.problem(graph="roads.csv", directed=True, reading={"delimiter": "semicolon"})
    found = roads.solve(["a -> c", "c -> a", "b -> c"], workers=1)
    assert [each.cost for each in found] == [5, None, 3]


@pytest.mark.parametrize("count", [None, 40])
def test_ctrl_c_ends_every_search_and_the_program_lives_on(count):
    puzzle, method = hstar.puzzle("5x5"), {"algorithm": "idastar", "heuristic": "manhattan"}
    boards = puzzle.sample(count) if count else puzzle.sample(1)[0]
    puzzle.solve(boards, max_nodes=10, **method)  # compiles it
    before = set(threading.enumerate())
    threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        puzzle.solve(boards, **method)
    wait_until(lambda: set(threading.enumerate()) <= before)  # either search would take years
    assert puzzle.solve(puzzle.goal, **method).cost == 0
