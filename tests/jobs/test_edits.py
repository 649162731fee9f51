"""Labels outlast edits to a domain's heuristics, and nothing else."""

import pytest

from pipeline.errors import HstarError, InputError
from pipeline.search.plugins.outline import outline
from tests.bench import Bench

SOURCE = """
class Countdown:
    "Down to zero."
    parse, format = int, str
    def is_goal(self, state): return state == 0
    def successors(self, state): yield 'down', state - 1, 1
    def sample(self, random): return random.randrange(1, 9)
    def heuristic_a(self, state): return 1 * state
    def heuristic_b(self, state): return self.heuristic_a(state) / 2
    def heuristic_c(self, state): return min(state, 1)
"""
EDITED = SOURCE.replace("1 * state", "3 * state")
LABEL = "label d --domain net.py:Countdown --extend --sample"
RUN = "run d --algorithm astar --heuristic a --heuristic b --heuristic c"
LABEL_JOBS = "SELECT job_id FROM labels WHERE number <= 3 ORDER BY number"
RUN_HEURISTICS = "SELECT DISTINCT heuristic FROM results WHERE algorithm = 'astar' ORDER BY 1"


@pytest.fixture
def bench(site):
    bench = Bench(site, site.folder / "net.py")
    bench.write("net.py", SOURCE)
    return bench


@pytest.mark.parametrize(
    ("old", "new", "is_a_rule"),
    [
        ("Down to zero", "Downward", False),
        ("    def heuristic_a", "    @staticmethod\n    def heuristic_a", False),
        ("    def heuristic_a", "    @register\n    def heuristic_a", True),
        ("heuristic_a(self, state)", "heuristic_a(self, state, _=setup())", True),
        ("state - 1, 1", "state - 1, self.heuristic_b(2)", True),
        ("state - 1, 1", "state - 1, getattr(self, NAME)(1)", True),
        ("    parse,", "    del_me = 'heuristic_a'\n    parse,", True),
    ],
)
def test_which_heuristics_are_rules(old, new, is_a_rule):
    before, after = (outline(each.replace(old, new).encode()) for each in (SOURCE, EDITED))
    assert (before.rules != after.rules) == is_a_rule


def test_only_the_edited_heuristics_lose_their_results(bench, site):
    bench.run(LABEL, 3)
    bench.run(RUN)
    bench.check("d", "a", "b", "c")
    labels = site.rows(LABEL_JOBS)

    bench.write("net.py", EDITED.replace("Down to zero", "Edited") + "# So is this.\n")
    jobs = site.value("SELECT max(id) FROM jobs")
    bench.run("run d --algorithm astar --heuristic c")
    assert site.value("SELECT max(id) FROM jobs") == jobs
    assert site.rows(RUN_HEURISTICS) == site.rows("SELECT heuristic FROM verdicts") == [("c",)]
    verdicts = bench.check("d", "a", "b", "c", status=1)["heuristics"]
    assert [each["overestimates"] for each in verdicts.values()] == [3, 3, 0]
    bench.run(RUN)
    assert len(site.rows(RUN_HEURISTICS)) == 3

    bench.write("net.py", SOURCE.replace("heuristic_c", "heuristic_d"))
    bench.run(LABEL, 6)
    assert not site.rows(RUN_HEURISTICS)
    bench.check("d", "a", "b", "d")
    assert "no violation" in bench.run("report d")
    assert site.rows(LABEL_JOBS) == labels
    assert bench.column("d", "optimal_cost") == list(map(int, bench.column("d")))


@pytest.mark.parametrize("case", ["rule", "vouched", "base class"])
def test_an_edit_that_may_change_the_rules_is_another_problem(bench, case):
    before, after, more = SOURCE, EDITED, ["--vouch=b"] * (case == "vouched")
    if case == "rule":
        after = SOURCE.replace("state - 1, 1", "state - 1, 2")
    if case == "base class":
        bench.write("own_base.py", "class Base:\n def cost(self): return self.heuristic_a(1)")
        before, after = (
            "from own_base import Base"
            + each.replace("Countdown", "Countdown(Base)").replace("1, 1", "1, self.cost()")
            for each in (before, after)
        )
    bench.write("net.py", before)
    bench.run(LABEL, 3, *more)
    bench.write("net.py", after)
    with pytest.raises(InputError, match="the problem differs"):
        bench.run(LABEL, 6, *more)
    for line in (RUN, "check d"):
        with pytest.raises(HstarError, match="another version"):
            bench.run(line)


def test_a_released_dataset_follows_edits_once_its_file_was_seen(bench, site):
    bench.run(LABEL, 3)
    bench.run(RUN)
    bench.check("d", "a")
    for table in ("experiments", "checks"):
        site.change(f"UPDATE {table} SET inputs = NULL")
    bench.write("net.py", EDITED)
    with pytest.raises(HstarError, match="another version"):
        bench.run(RUN)
    bench.write("net.py", SOURCE)
    bench.run(LABEL, 3)
    bench.write("net.py", EDITED)
    bench.check("d", "a", status=1)
    assert site.rows(RUN_HEURISTICS) == [("c",)]


def test_a_verdict_that_outlasts_an_edit_still_follows_the_data(bench, site):
    reader = "with open(__file__ + '.txt') as file: N = file.read()"
    bench.write("net.py.txt", "1")
    bench.write("net.py", reader + SOURCE)
    bench.run(LABEL, 3)
    bench.check("d", "a", "c")
    bench.write("net.py", reader + EDITED)
    bench.run(LABEL, 3)
    assert site.rows("SELECT heuristic FROM verdicts") == [("c",)]
    bench.write("net.py.txt", "2")
    bench.run("run d --algorithm bfs")
    assert not site.rows("SELECT heuristic FROM verdicts")


def test_an_interrupted_labelling_goes_on_after_an_edit(bench):
    bench.interrupt(LABEL, 6, after_jobs=2)
    bench.write("net.py", EDITED)
    bench.run("resume")
    assert bench.column("d", "optimal_cost") == list(map(int, bench.column("d")))
