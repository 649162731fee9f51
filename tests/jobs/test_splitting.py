"""A hard board's iterations as jobs. With a lower threshold, the hardest 3x4 board is one."""

import signal
from unittest import mock

import pytest

from pipeline.search.control import Limits
from pipeline.search.outcome import SHARES, Iteration
from pipeline.search.pieces import affordable_pieces
from scripts.lab import forking
from tests import oracle
from tests.datasets.test_labels import optimal_moves
from tests.jobs.saboteurs import StallingPiece

GOAL, EASY = (*range(1, 12), 0), "1 2 3 4 5 6 7 8 9 10 0 11"
HARD, COST = "0 3 2 1 8 7 6 5 4 11 10 9", 53
WEAK = "--goal blank-last --tiles 1-3 --tiles 4-6 --tiles 7-9 --tiles 10-11"
LABEL = f"label d --puzzle 3x4 --from boards.txt {WEAK} --workers 2"
PIECES = "SELECT count(*) FROM jobs WHERE parent_id IS NOT NULL AND state = '{}'"
ROW = "SELECT {} FROM labels WHERE number = 2"


@pytest.fixture(autouse=True)
def _boards(replace, tmp_path):
    """The first job has easy boards on both sides of the hard one."""
    replace("pipeline.search.domains.tiles.tuned.solver.HARD_NODES", 300_000)
    replace("pipeline.search.pieces._PIECE_NODES", 50_000)
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 4)
    replace("db.ledger._RETRY_SECONDS", 0)
    (tmp_path / "boards.txt").write_text("\n".join([EASY, HARD] + [EASY] * 14))


def assert_sharing_survives_a_kill(site, start_two_processes, limits=""):
    limited = f"{LABEL} --max-cost {COST - 2} {limits}"
    with mock.patch.dict(forking.REPLACED, {"pipeline.jobs.execute.Piece": StallingPiece}):
        killed = start_two_processes(limited)
    stalled = f"{PIECES.format('running')} AND first_share >= {SHARES // 2}"
    site.wait_for(f"SELECT ({PIECES.format('done')}) >= 4 AND ({stalled}) = 2")
    killed.signal_group(signal.SIGKILL)
    killed.wait()
    finished = site.rows("SELECT id, epoch FROM jobs WHERE state = 'done'")

    start_two_processes(limited)
    site.wait_until_idle()
    assert set(finished) < set(site.rows("SELECT id, epoch FROM jobs"))
    assert site.value("SELECT max(epoch) FROM jobs WHERE parent_id IS NOT NULL") > 1
    assert site.rows(ROW.format("status, lower_bound")) == [("limit", COST)]
    assert site.value("SELECT count(DISTINCT pid) FROM jobs WHERE parent_id IS NOT NULL") >= 2

    site.run(LABEL)
    [(found, solution)] = site.rows(ROW.format("optimal_cost, solution"))
    assert found == len(solution) == COST
    assert oracle.replay(oracle.board_of(HARD), 4, solution) == GOAL
    assert site.value("SELECT count(*) FROM labels WHERE status = 'optimal'") == 16
    assert site.value("SELECT count(*) FROM jobs WHERE state <> 'done'") == 0


def test_a_hard_board_is_shared_survives_a_kill_and_keeps_to_limits(either_site):
    assert_sharing_survives_a_kill(either_site, either_site.start, "--max-seconds 600")


def test_celery_workers_share_a_hard_board_and_survive_a_kill(cluster):
    def start_a_worker(line):
        cluster.run(f"{line} --detach")
        return cluster.worker("--concurrency 2")

    assert_sharing_survives_a_kill(cluster, start_a_worker, "--max-nodes 1e10")


def test_a_board_that_a_limit_showed_to_be_hard_is_split_at_once(bench):
    bench.run(f"{LABEL} --max-nodes 6e5")
    bound = bench.site.value("SELECT lower_bound FROM labels WHERE status = 'limit'")
    bench.run(f"{LABEL} --max-cost {bound}")
    assert bench.site.value(PIECES.format("done")) == 16
    assert bench.site.value(ROW.format("lower_bound")) == bound + 2


def searched_shares(site):
    return site.value("SELECT sum(last_share - first_share + 1) FROM jobs WHERE state = 'done'")


def test_a_limit_ends_a_shared_board_and_a_higher_one_repeats_no_piece(either_bench):
    bench, site = either_bench, either_bench.site
    bench.run(f"{LABEL} --max-cost {COST - 2}")
    [(nodes,)], shares = site.rows(ROW.format("generated")), searched_shares(site)
    bench.run("remove d --yes")

    bench.run(f"{LABEL} --max-cost {COST - 2} --max-nodes {nodes * 2 // 3}")
    [(hit, bound, spent)] = site.rows(ROW.format("limit_hit, lower_bound, generated"))
    assert (hit, bound) == ("nodes", COST - 2)
    assert nodes * 2 // 3 <= spent < nodes * 0.8
    assert searched_shares(site) % SHARES > 0

    bench.run(f"{LABEL} --max-cost {COST - 2}")
    assert site.rows(ROW.format("limit_hit, lower_bound")) == [("cost", COST)]
    assert searched_shares(site) == shares
    assert site.value("SELECT count(*) FROM hard_boards") == 0


def test_no_more_pieces_are_queued_than_a_limit_pays_for():
    iteration = Iteration(80, "", 0, 1000, 30.0).divided(100)
    counts = [
        len(affordable_pieces(iteration, limits))
        for limits in (Limits(), Limits(501_000), Limits(501_000, 36), Limits(1000), Limits(1001))
    ]
    assert counts == [100, 10, 2, 0, 1]


def test_the_searches_for_optimal_moves_are_shared_and_continued(bench, replace, tmp_path):
    replace("pipeline.search.domains.tiles.tuned.solver.EASY_NODES", 500)
    replace("pipeline.search.domains.tiles.tuned.solver.HARD_NODES", 500)
    replace("pipeline.search.domains.tiles.tuned.planner.NODES_WORTH_CHOOSING", 500)
    truth = oracle.distances((*range(1, 9), 0), 3)
    boards = [board for board, cost in truth.items() if cost == 28][:2]
    (tmp_path / "deep.txt").write_text("\n".join(" ".join(map(str, each)) for each in boards))
    label = "label d --puzzle 3x3 --goal blank-last --from deep.txt --tiles 1-2 --tiles 3-4 "
    label += "--tiles 5-6 --tiles 7-8 --optimal-moves"

    suspended = set()
    for most in range(9000, 9100):
        bench.run(f"{label} --max-nodes {most}")
        plans = bench.site.rows("SELECT plan FROM hard_boards")
        suspended |= {"optimal_moves" in plan for (plan,) in plans}
        if not bench.site.value("SELECT count(*) FROM labels WHERE status = 'limit'"):
            break
    assert suspended == {False, True}
    for state, cost, moves in bench.site.rows(
        "SELECT state, optimal_cost, optimal_moves FROM labels"
    ):
        assert (cost, moves) == (28, optimal_moves(state, truth, 3))
