import signal

from tests import oracle
from tests.reference import needs_reference

EASY = "1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15"
WEAK = "--goal blank-first --tiles 1-3 --tiles 4-6 --tiles 7-9 --tiles 10-12 --tiles 13-15"
LABEL = f"label d --puzzle 4x4 --from boards.txt {WEAK} --workers 2"
PIECES = "SELECT count(*) FROM jobs WHERE parent_id IS NOT NULL AND state = 'done'"


@needs_reference
def test_a_hard_board_is_shared_survives_a_kill_and_keeps_to_limits(either_site):
    site, board = either_site, oracle.published("korf100.csv")[59]
    (site.folder / "boards.txt").write_text("\n".join([EASY, board["board"]] + [EASY] * 126))
    cost, row = int(board["optimal_length"]), "SELECT {} FROM labels WHERE number = 2"

    killed = site.start(f"{LABEL} --max-cost {cost - 2}")
    site.wait_for(f"SELECT ({PIECES}) >= 4")
    killed.signal_group(signal.SIGKILL)
    killed.wait()
    finished = site.rows("SELECT id, epoch FROM jobs WHERE state = 'done'")
    site.run(f"{LABEL} --max-cost {cost - 2}")
    assert set(finished) < set(site.rows("SELECT id, epoch FROM jobs"))
    assert site.rows(row.format("status, lower_bound")) == [("limit", cost)]
    assert site.value("SELECT count(DISTINCT pid) FROM jobs WHERE parent_id IS NOT NULL") >= 2

    site.run(LABEL)
    [(found, solution)] = site.rows(row.format("optimal_cost, solution"))
    assert found == len(solution) == cost
    assert oracle.replay(oracle.board_of(board["board"]), 4, solution) == tuple(range(16))
    assert site.value("SELECT count(*) FROM labels WHERE status = 'optimal'") == 128
    assert site.value("SELECT count(*) FROM jobs WHERE state <> 'done'") == 0


@needs_reference
def test_a_board_that_a_limit_showed_to_be_hard_is_split_at_once(site):
    board = oracle.published("korf100.csv")[59]
    (site.folder / "boards.txt").write_text("\n".join([EASY, board["board"]] + [EASY] * 126))
    site.run(f"{LABEL} --max-nodes 2e7")
    bound = site.value("SELECT lower_bound FROM labels WHERE status = 'limit'")
    site.run(f"{LABEL} --max-cost {bound}")
    assert site.value(PIECES) == 16
    assert site.value("SELECT lower_bound FROM labels WHERE number = 2") == bound + 2
