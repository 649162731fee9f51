"""A hard board's iterations as jobs. With a lower threshold, the hardest 3x4 board is one."""

import signal
from unittest import mock

import pytest

from pipeline.search.outcome import SHARES
from scripts.lab import forking
from tests import oracle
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
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 4)
    replace("db.ledger._RETRY_SECONDS", 0)
    (tmp_path / "boards.txt").write_text("\n".join([EASY, HARD] + [EASY] * 14))


def assert_sharing_survives_a_kill(site, start_two_processes):
    limited = f"{LABEL} --max-cost {COST - 2}"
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
    assert_sharing_survives_a_kill(either_site, either_site.start)


def test_celery_workers_share_a_hard_board_and_survive_a_kill(cluster):
    def start_a_worker(line):
        cluster.run(f"{line} --detach")
        return cluster.worker("--concurrency 2")

    assert_sharing_survives_a_kill(cluster, start_a_worker)


def test_a_board_that_a_limit_showed_to_be_hard_is_split_at_once(bench):
    bench.run(f"{LABEL} --max-nodes 6e5")
    bound = bench.site.value("SELECT lower_bound FROM labels WHERE status = 'limit'")
    bench.run(f"{LABEL} --max-cost {bound}")
    assert bench.site.value(PIECES.format("done")) == 16
    assert bench.site.value(ROW.format("lower_bound")) == bound + 2
