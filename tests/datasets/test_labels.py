"""Optimal moves, splits, and the costs that files expect."""

from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings

from db import catalog
from pipeline.datasets.producer import domain_of
from pipeline.datasets.splits import buckets_of
from pipeline.library.labelled import summarise
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import parse_puzzle, to_state
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.space import TileSpace
from pipeline.search.methods import Method
from pipeline.search.optimal_moves import OptimalMoves
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from tests import oracle
from tests.reference import REFERENCE, needs_reference

EIGHT = parse_puzzle("3x3", "blank-last")


def optimal_moves(state, truth, columns):
    board = oracle.board_of(state)
    nearer = (m for m in "DLRU" if truth.get(oracle.move(board, columns, m)) == truth[board] - 1)
    return "".join(nearer)


def test_all_optimal_moves_of_the_eight_puzzle(bench):
    bench.run("label d --puzzle 3x3 --sample 4000 --optimal-moves")
    truth, rows = oracle.distances(EIGHT.goal, 3), bench.column("d", "state, optimal_moves")
    assert rows == [(state, optimal_moves(state, truth, 3)) for state, _ in rows]
    assert np.mean([len(moves) > 1 for _, moves in rows]) == pytest.approx(0.29, abs=0.03)


def test_jobs_prove_optimal_moves_on_a_large_puzzle(either_site, either_bench, shared_tables):
    line = "label d --puzzle 3x4 --per-depth 20 --depths 0-14 --optimal-moves"
    either_bench.run(line, tables=shared_tables)
    truth = oracle.distances((*range(1, 12), 0), 4, 14)
    rows = either_site.rows("SELECT state, optimal_moves FROM labels")
    assert rows == [(state, optimal_moves(state, truth, 4)) for state, _ in rows]
    assert max(len(moves) for _, moves in rows) > 1


def test_a_limit_never_leaves_part_of_a_set_of_moves():
    truth, domain = oracle.distances(EIGHT.goal, 3), TileDomain("3x3")
    states, searcher = domain.sample(0, 0, 150), Searcher(domain, Method("idastar", "manhattan"))
    plain, rich = (
        solver.batch(states, [0] * len(states), Limits(max_nodes=1500))
        for solver in (searcher, OptimalMoves(domain.space, searcher))
    )
    for batch in (plain, rich):
        batch.run(StopFlag())
    pairs = list(zip(plain.finished(), rich.finished(), strict=True))
    assert any((a.status, b.status) == ("optimal", "limit") for a, b in pairs)
    for state, (_, outcome) in zip(states, pairs, strict=True):
        is_whole = outcome.status == "optimal"
        assert outcome.optimal_moves == (optimal_moves(state, truth, 3) if is_whole else None)
        assert outcome.lower_bound <= truth[oracle.board_of(state)]


def test_winding_down_finishes_a_whole_set_and_stopping_keeps_none():
    domain, stop = TileDomain("3x3"), StopFlag()
    solver = OptimalMoves(domain.space, Searcher(domain, Method("idastar", "manhattan")))
    states = ["6 4 7 8 5 0 3 2 1", *domain.sample(0, 0, 3)]
    whole = optimal_moves(states[0], oracle.distances(EIGHT.goal, 3), 3)
    for signal, expected in [(stop.wind_down, [whole]), (stop.set, [])]:
        signal()
        batch = solver.batch(states, [0] * len(states), Limits())
        batch.run(stop)
        assert [outcome.optimal_moves for outcome in batch.finished()] == expected


def board_buckets(puzzle, boards):
    domain = TileDomain(puzzle.shape, to_state(puzzle.goal))
    return np.array(buckets_of(domain, domain.space.write(boards)))


def test_no_board_is_split_from_its_mirror_image():
    boards = list(oracle.distances(EIGHT.goal, 3))
    buckets = dict(zip(boards, board_buckets(EIGHT, np.array(boards, np.uint8)), strict=True))
    across = (0, 3, 6, 1, 4, 7, 2, 5, 8)
    for board, bucket in buckets.items():
        image = tuple(board[cell] and across[board[cell] - 1] + 1 for cell in across)
        assert buckets[image] == bucket
    tenths = Counter(bucket // 10 for bucket in buckets.values())
    assert [tenths[n] / len(boards) for n in range(10)] == pytest.approx([0.1] * 10, abs=0.005)


@settings(max_examples=40)
@given(oracle.goals([(2, 2), (2, 3), (3, 2), (3, 3), (3, 5)]))
def test_mirror_images_keep_their_distance_and_their_bucket(drawn):
    puzzle, truth = Puzzle(*drawn), oracle.distances(drawn[2], drawn[1], 6)
    boards = np.array(list(truth), np.uint8)
    for images in TileSpace(puzzle).images(boards):
        assert [truth[tuple(image)] for image in images.tolist()] == list(truth.values())
        assert (board_buckets(puzzle, images) == board_buckets(puzzle, boards)).all()


def test_a_blank_in_the_centre_has_eight_images():
    puzzle = parse_puzzle("3x3", "spiral")
    images = TileSpace(puzzle).images(np.array([[2, 8, 3, 1, 6, 4, 7, 0, 5]], np.uint8))
    assert len({to_state(image[0]) for image in images}) == 8


def summary_of(bench, line, *more):
    bench.run(f"label d {line}", *more)
    with bench.site.database.read() as connection:
        domain = domain_of(connection, catalog.dataset_named(connection, "d").id, Plugins())
    return summarise(bench.site.database, "d", domain, 0)


def test_rows_that_contradict_their_file_are_reported(either_bench):
    rows = ["right,123405,1", "wrong,123405,3", "odd,213450,2", "silent,123405,", "low,450123,9"]
    (path := either_bench.folder / "b.csv").write_text(
        "\n".join(["id,board,length", *rows, "far,450123,21"])
    )
    summary = summary_of(either_bench, "--puzzle 2x3 --goal blank-last --max-cost 10 --from", path)
    assert [row.source_id for row in summary.examples] == ["wrong", "odd", "low"]
    assert "expected costs: 3 disagreements, 1 undecided" in str(summary)


@needs_reference
def test_rounded_costs_agree_and_a_changed_one_does_not(bench):
    lines = (REFERENCE / "movingai/arena.map.scen").read_text().splitlines()
    lines[3] = lines[3].replace("3.41421", "3.41431")
    (path := bench.folder / "routes").write_text("\n".join(lines))
    summary = summary_of(bench, "--map", REFERENCE / "movingai/arena.map", "--from", path)
    assert summary.statuses == {"optimal": len(lines) - 1}
    assert [row.number for row in summary.examples] == [3]


@pytest.mark.parametrize(
    ("text", "shape", "goal", "cost"),
    [
        ("2 3 4 1 5 x 7 6 8", "3x3", "blank-last", 19),
        ("187432650", "3x3", "blank-last", None),
        ("012843765", "3x3", "123804765", 4),
        ("4 5 0 1 2 3", "2x3", "blank-last", 21),
        ("4 5 0 1 2 3", "3x2", "blank-last", None),
    ],
)
def test_reported_mistakes_in_files(bench, text, shape, goal, cost):
    bench.run(f"label d --puzzle {shape} --goal {goal} --from", bench.write("board.txt", text))
    assert bench.column("d", "status, optimal_cost") == [
        ("optimal" if cost else "unsolvable", cost)
    ]


@needs_reference
def test_korfs_boards_are_told_their_goal_and_slashes_end_rows(site):
    line = "--puzzle 4x4 --goal blank-last --tiles 1,2,5,6 --from"
    result = site.run(f"label korf {line}", REFERENCE / "korf100.csv")
    assert "100 unsolvable" in result.out
    assert "--goal blank-first would fit" in result.err
    (site.folder / "board.txt").write_text("2 8 7 11/5 0 4 15/13 9 14 3/1 10 6 12")
    assert "optimal: 42 moves" in site.run(f"solve {line} board.txt").out


def test_a_dataset_that_was_stored_without_its_expected_costs_continues(bench):
    text = "# puzzle: 2x2\n# goal: blank-last\nboard,num_moves\n1203,1\n0213,2\n"
    path = bench.write("old.csv", text)
    with mock.patch("pipeline.datasets.producer.__version__", "0.1.0"):
        bench.run("label old --column expected=none --from", path)
    bench.run("label old --from", path)
    bench.run("label old --extend --from", bench.write("old.csv", f"{text}1230,0\n"))
    assert bench.column("old", "optimal_cost, expected_cost") == [(1, None), (2, None), (0, None)]
    other = bench.write("old.csv", f"{text}1032,1\n")
    assert "the instances differ" in bench.attempt("label old --from", other)[2]
