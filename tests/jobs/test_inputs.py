"""A result never outlives the code and data that made it."""

import json
import os
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.errors import HstarError, InputError
from tests.bench import Bench

# Each way of reading a number: the plug-in's code, and whether hstar can see all of it.
READERS = {
    "numpy": ("import numpy\nN = numpy.load('n.npy').item()\ndef n(): return N", True),
    "mapped": ("import numpy\nN = numpy.load('n.npy', 'r')\ndef n(): return N.item()", True),
    "lazy": ("def n():\n with open(__file__ + '.txt') as file: return int(file.read())", True),
    "module": (
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\n"
        "from own_settings import n\nsys.path.pop(0)",
        True,
    ),
    "declared": (
        "import pyarrow.parquet as pq\nN = pq.read_table('n.parquet')[0][0].as_py()\n"
        "HSTAR_INPUTS = ['n.parquet']\ndef n(): return N",
        True,
    ),
    "native": (
        "import sqlite3\nN = sqlite3.connect('n.db').execute('PRAGMA user_version').fetchone()[0]\n"
        "def n(): return N",
        False,
    ),
    "variable": ("import os\nN = int(os.environ['N'])\ndef n(): return N", False),
}
MODEL = """
import numpy as np
def h(boards):
    return n() * ((boards != [1, 2, 3, 4, 5, 0]) & (boards > 0)).sum(axis=1)
"""
RARE_FAULT = """
def h(boards):
    return [n() * (board == [4, 5, 0, 1, 2, 3]) for board in boards.tolist()]
"""
COUNTDOWN = """
class Countdown:
    parse, format = int, str
    def is_goal(self, state): return state == 0
    def successors(self, state): yield 'down', state - 1, n()
    def sample(self, random): return random.randrange(1, 9)
"""
RUN = "run d --algorithm astar --heuristic net.py:h"
EXPANDED = "SELECT expanded FROM results WHERE dataset = '{}' ORDER BY number"
JOBS = "SELECT max(id), sum(epoch) FROM jobs"


@pytest.fixture
def set_number(bench, monkeypatch):
    def write(number):
        """Every file keeps its size and its time."""
        folder = bench.folder
        if not (folder / "n.npy").exists():
            np.save(folder / "n.npy", [0])
        np.load(folder / "n.npy", "r+")[0] = number
        (folder / "net.py.txt").write_text(f"{number:3}")
        (folder / "own_settings.py").write_text(f"def n(): return {number:3}")
        pq.write_table(pa.table([[number]], ["n"]), folder / "n.parquet")
        with closing(sqlite3.connect(folder / "n.db")) as connection:
            connection.execute(f"PRAGMA user_version = {number}")
        monkeypatch.setenv("N", str(number))
        for name in ("n.npy", "net.py.txt", "own_settings.py", "n.parquet"):
            os.utime(folder / name, (0, 0))

    return write


def expanded_with(bench, weight):
    """By a function that reads nothing."""
    name = f"plain{weight}"
    bench.write("plain.py", f"def n(): return {weight}\n{MODEL}")
    bench.run(f"label {name} --puzzle 2x3 --sample 12")
    bench.run(f"run {name} --algorithm astar --heuristic plain.py:h")
    return bench.site.rows(EXPANDED.format(name))


def interrupt_after(bench, jobs, then):
    """Call `then` once that many jobs are done."""
    left = iter(range(jobs, -1000, -1))
    bench.pool.before_each_job = lambda: next(left) or then()


def interrupt():
    raise InterruptedError


@pytest.mark.parametrize("reader", READERS)
def test_run_follows_a_retrained_model(bench, set_number, reader):
    code, is_visible = READERS[reader]
    bench.write("net.py", code + MODEL)
    truth = {weight: expanded_with(bench, weight) for weight in (1, 9)}
    assert truth[1] != truth[9]
    bench.run("label d --puzzle 2x3 --sample 12")

    set_number(1)
    bench.run(RUN)
    before = bench.site.rows(JOBS)
    bench.run(RUN)
    assert (bench.site.rows(JOBS) == before) == is_visible
    for weight in (9, 1):
        set_number(weight)
        bench.run(RUN)
        assert bench.site.rows(EXPANDED.format("d")) == truth[weight]
        assert len(bench.report("d")["coverage"]) == 1


@pytest.mark.parametrize("again", [RUN, "resume --plugin net.py"])
@pytest.mark.parametrize("reader", ["numpy", "native"])
def test_an_interrupted_run_never_mixes_two_models(bench, set_number, reader, again):
    bench.write("net.py", READERS[reader][0] + MODEL)
    truth = expanded_with(bench, 9)
    bench.run("label d --puzzle 2x3 --sample 12")
    set_number(1)
    interrupt_after(bench, 5, interrupt)
    with pytest.raises(InterruptedError):
        bench.run(RUN)
    assert len(bench.site.rows(EXPANDED.format("d"))) == 5
    set_number(9)
    bench.run(again)
    assert bench.site.rows(EXPANDED.format("d")) == truth


@pytest.mark.parametrize("reader", READERS)
def test_retraining_during_a_run_stops_it(bench, set_number, reader, monkeypatch):
    monkeypatch.setattr("db.ledger._REFUSAL_SECONDS", 1)  # longer than a pass over the jobs
    bench.write("net.py", READERS[reader][0] + MODEL)
    truth = expanded_with(bench, 1)
    bench.run("label d --puzzle 2x3 --sample 12")
    set_number(1)

    def retrain():
        set_number(9)
        if not READERS[reader][1]:
            bench.pool.context.forget()  # as a worker that joins now

    interrupt_after(bench, 5, retrain)
    with pytest.raises(HstarError, match="is not as it was when this work began"):
        bench.run(RUN)
    assert bench.site.rows(EXPANDED.format("d")) == truth[:5]


def test_restored_weights_bring_their_runs_back(bench, set_number):
    bench.write("net.py", READERS["numpy"][0] + MODEL)
    bench.run("label d --puzzle 2x3 --sample 12")
    for weight in (1, 9):
        set_number(weight)
        bench.run(RUN)
    before = bench.site.rows(JOBS)
    set_number(1)
    bench.run(RUN)
    assert bench.site.rows(JOBS) == before


def test_twin_files_with_their_own_weights_are_never_taken_for_one(bench):
    for folder, weight in (("a", 1), ("b", 9)):
        (bench.folder / folder).mkdir()
        bench.write(f"{folder}/net.py", READERS["lazy"][0] + MODEL)
        bench.write(f"{folder}/net.py.txt", str(weight))
    bench.run("label d --puzzle 2x3 --sample 12")
    for command in ("run d --algorithm astar", "check d"):
        with pytest.raises(InputError, match="same name and code"):
            bench.run(f"{command} --heuristic a/net.py:h --heuristic b/net.py:h")
    bench.check("d", "a/net.py:h")
    bench.check("d", "b/net.py:h", status=1)


@pytest.mark.parametrize("reader", READERS)
def test_a_proof_does_not_survive_a_change_on_one_board(bench, set_number, reader):
    code, is_visible = READERS[reader]
    bench.write("net.py", code + RARE_FAULT)
    line = "check --puzzle 2x3 --all --json --heuristic net.py:h"
    set_number(0)
    bench.run(line.replace("net.py", "0.5*net.py"))
    assert json.loads(bench.run(line))["heuristics"]["net.py:h"]["verdict"] == "proved"
    before = bench.site.rows(JOBS)
    bench.run(line)
    assert (bench.site.rows(JOBS) == before) == is_visible

    set_number(99)
    assert json.loads(bench.run(line, status=1))["heuristics"]["net.py:h"]["overestimates"] == 1
    verdicts = dict(bench.site.rows("SELECT heuristic, verdict FROM verdicts"))
    assert verdicts["net.py:h"] == "refuted"
    assert not is_visible or len(verdicts) == 1


def test_an_interrupted_check_never_mixes_two_models(bench, set_number):
    bench.write("net.py", READERS["numpy"][0] + MODEL)
    bench.run("label d --puzzle 2x3 --all")
    set_number(9)
    interrupt_after(bench, 3, interrupt)
    with pytest.raises(InterruptedError):
        bench.check("d", "net.py:h")
    set_number(1)
    bench.run("resume --plugin net.py")
    assert bench.site.rows("SELECT verdict, states FROM verdicts") == [("proved", 360)]


@pytest.mark.parametrize("reader", READERS)
def test_a_changed_problem_gets_no_more_rows_runs_or_checks(site, set_number, reader):
    bench = Bench(site, site.folder / "net.py")
    bench.write("net.py", READERS[reader][0] + COUNTDOWN)
    label = "label d --domain net.py:Countdown --extend --sample"
    set_number(1)
    bench.run(label, 3)
    bench.run(label, 6)
    set_number(2)
    for line in (f"{label} 9", f"{label} 6", "run d --algorithm bfs", "check d"):
        with pytest.raises(InputError, match="was labelled for another problem"):
            bench.run(line)
    set_number(1)
    bench.run(label, 9)
    labels = site.rows("SELECT state, optimal_cost FROM labels")
    assert [cost for _, cost in labels] == [int(state) for state, _ in labels]
    assert len(labels) == 9


def test_a_cheaper_way_is_noticed_though_the_old_paths_still_replay(site, set_number):
    bench = Bench(site, site.folder / "net.py")
    shortcut = COUNTDOWN.replace("1, n()", "1, 1; yield 'home', 0, n()")
    bench.write("net.py", READERS["native"][0] + shortcut)
    set_number(99)
    bench.run("label d --domain net.py:Countdown --sample 6")
    set_number(2)
    with pytest.raises(InputError, match="no longer holds"):
        bench.run("label d --domain net.py:Countdown --sample 9 --extend")


def test_labels_outlast_the_weights_of_their_domains_heuristic(site, set_number):
    bench = Bench(site, site.folder / "net.py")
    source = (
        COUNTDOWN.replace("1, n()", "1, 1") + "    def heuristic_net(self, s): return n() * s\n"
    )
    bench.write("net.py", READERS["numpy"][0] + source)
    set_number(1)
    bench.run("label d --domain net.py:Countdown --sample 6")
    bench.check("d", "net")
    set_number(2)
    assert bench.check("d", "net", status=1)["heuristics"]["net"]["overestimates"] == 6
    with pytest.raises(InputError, match="was labelled for another problem"):
        bench.run("label d --domain net.py:Countdown --sample 9 --extend")


def test_a_celery_worker_follows_new_weights_and_new_code(cluster, bench, set_number):
    truth = {weight: expanded_with(bench, weight) for weight in (1, 9)}
    bench.write("net.py", READERS["numpy"][0] + MODEL)
    set_number(1)
    cluster.worker("--concurrency 1 --plugin net.py")
    cluster.run("label d --puzzle 2x3 --sample 12")
    for weight in (1, 9):
        set_number(weight)
        cluster.run(RUN)
        assert cluster.rows(EXPANDED.format("d")) == truth[weight]
    bench.write("net.py", f"def n(): return 0\n{MODEL}")
    cluster.run("check d --heuristic net.py:h")
    assert cluster.value("SELECT max(estimate) FROM estimates") == 0

    domain = f"def n(): return 1{COUNTDOWN}    def heuristic_net(self, s): return "
    bench.write("net.py", domain + "s")
    cluster.run("label own --domain net.py:Countdown --sample 3")
    cluster.run("check own --heuristic net --plugin net.py")
    bench.write("net.py", domain + "2 * s")
    cluster.run("check own --heuristic net --plugin net.py", status=1)


def test_a_celery_worker_does_not_keep_an_installed_librarys_old_data(cluster, bench, set_number):
    (library := bench.folder / "site-packages").mkdir()
    (library / "installed.py").write_text(READERS["numpy"][0])
    head = f"import sys\nsys.path.append({str(library)!r})\nfrom installed import n"
    bench.write("net.py", head + RARE_FAULT)
    cluster.worker("--concurrency 1 --plugin net.py")
    for number, status in ((0, 0), (99, 1)):
        set_number(number)
        cluster.run("check --puzzle 2x3 --all --heuristic net.py:h", status=status)


def test_a_worker_that_finds_another_model_by_a_variable_refuses(bench, monkeypatch):
    monkeypatch.setattr("db.ledger._REFUSAL_SECONDS", 0.2)
    bench.write(
        "net.py", "import os\nN = int(open(os.environ['MODEL']).read())\nn = lambda: N" + RARE_FAULT
    )
    monkeypatch.setenv("MODEL", bench.write("broken", "99"))
    bench.pool.before_each_job = lambda: monkeypatch.setenv("MODEL", bench.write("sound", "0"))
    with pytest.raises(HstarError, match="the data that the plug-in loads is not as it was"):
        bench.run("check --puzzle 2x3 --all --heuristic net.py:h")


def test_unseen_data_that_changes_between_calls_stops_a_run(bench, set_number, monkeypatch):
    monkeypatch.setattr("db.ledger._REFUSAL_SECONDS", 0.2)
    bench.write("net.py", "import os\nn = lambda: int(os.environ['N'])" + MODEL)
    bench.run("label d --puzzle 2x3 --sample 12")
    set_number(1)
    interrupt_after(bench, 5, lambda: set_number(9))
    with pytest.raises(HstarError, match="is not as it was"):
        bench.run(RUN)
    assert len(bench.site.rows(EXPANDED.format("d"))) == 5


def test_a_declared_folder_includes_what_it_links_to(bench):
    for name in ("real", "model"):
        (bench.folder / name).mkdir()
    (bench.folder / "model" / "latest").symlink_to("../real")
    head = "import os\nHSTAR_INPUTS = ['model']\nN = int(os.popen('cat model/latest/n').read())"
    bench.write("net.py", f"{head}\nn = lambda: N{RARE_FAULT}")
    for number, status in ((0, 0), (99, 1)):
        bench.write("real/n", str(number))
        bench.run("check --puzzle 2x3 --all --heuristic net.py:h", status=status)


def test_a_report_never_sets_one_models_runs_beside_anothers_verdict(bench, set_number):
    bench.write("net.py", "from own_settings import n" + MODEL)
    bench.run("label d --puzzle 2x3 --sample 12")
    set_number(1)
    bench.check("d", "net.py:h", "manhattan")
    set_number(9)
    bench.run(RUN)
    assert bench.site.rows("SELECT heuristic FROM verdicts") == [("manhattan",)]
    set_number(1)
    bench.check("d", "net.py:h")
    assert bench.site.rows("SELECT * FROM results") == []
