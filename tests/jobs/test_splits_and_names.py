import json

import pytest

from db.errors import StoreError
from pipeline.errors import InputError

RUN = "run d --algorithm astar --heuristic manhattan"
NUMBERS = "SELECT number FROM {} WHERE {} ORDER BY number"
NAMES = "SELECT DISTINCT experiment, heuristic FROM results ORDER BY 1"
ZERO = "def h(boards):\n    return 0 * boards[:, 0]\n"


@pytest.fixture(autouse=True)
def _few_jobs(replace):
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 3)


def numbers(bench, view, condition="true"):
    return bench.site.rows(NUMBERS.format(view, condition))


def test_one_experiment_grows_split_by_split(either_bench):
    bench = either_bench
    bench.run("label d --puzzle 2x3 --sample 90")
    test = numbers(bench, "labels", "split = 'test'")

    bench.interrupt(RUN)  # what it leaves in the queue is not for the next command
    bench.run(f"{RUN} --split test")
    assert numbers(bench, "results") == numbers(bench, "results", "split = 'test'") == test
    [status] = json.loads(bench.run("status --json"))["datasets"]
    assert (status["state"], status["total"]) == ("done", 90 + len(test))

    stored = set(bench.site.rows("SELECT number, job_id FROM results"))
    bench.run(RUN)
    assert numbers(bench, "results") == numbers(bench, "labels")
    assert stored < set(bench.site.rows("SELECT number, job_id FROM results"))


def test_higher_limits_apply_to_the_chosen_split_alone(either_bench):
    bench = either_bench
    bench.run("label d --puzzle 2x3 --sample 90")
    bench.run(f"{RUN} --max-nodes 5")
    elsewhere = numbers(bench, "results", "status = 'limit' AND split <> 'test'")
    bench.run(f"{RUN} --max-nodes 8 --split test")
    assert numbers(bench, "results", "status = 'limit' AND split = 'test'")
    bench.run(f"{RUN} --split test")
    assert numbers(bench, "results", "status = 'limit'") == elsewhere
    bench.run(RUN)
    assert numbers(bench, "results", "cost = optimal_cost") == numbers(bench, "labels")


def test_a_check_of_a_split_sees_only_that_split(labelled):
    rows = labelled.site.rows(
        "SELECT state, optimal_cost, split FROM labels WHERE dataset = 'six' ORDER BY number"
    )
    test = [(state, cost) for state, cost, split in rows if split == "test"]
    labelled.write("rate=0.1.csv", "state,h\n" + "".join(f"{s},{c}\n" for s, c in test))
    line = "check six --split test --paths 3 --json --heuristic"
    found = json.loads(labelled.run(line, "rate=0.1.csv", "--heuristic", "md=manhattan"))
    assert (found["states"], found["splits"], found["exhaustive"]) == (len(test), ["test"], False)
    assert found["beyond"]["on_paths"] == sum(cost for _, cost in test[:3])
    assert found["heuristics"]["rate=0.1.csv"]["missing"] == 0
    assert found["heuristics"]["md"]["verdict"] == "no violation"
    assert labelled.site.rows("SELECT DISTINCT split FROM estimates") == [("test",)]


def test_an_empty_split_is_refused(bench):
    bench.write("one.txt", "123450\n")
    bench.run("label d --puzzle 2x3 --goal blank-last --from one.txt")
    empty = min({"test", "train"} - set(bench.column("d", "split")))
    for command in (RUN, "check d"):
        with pytest.raises(StoreError, match=f"no row of 'd' is in the {empty} split"):
            bench.run(f"{command} --split {empty}")


def test_names_stand_for_settings_and_digests(bench):
    bench.write("net.py", ZERO)
    bench.run("label d --puzzle 2x3 --sample 3")
    bench.run("run d --algorithm astar --heuristic net.py:h")
    assert bench.site.rows(NAMES) == [("astar net.py:h", "net.py:h")]

    jobs = bench.site.value("SELECT count(*) FROM jobs")
    bench.run("run d --algorithm astar --heuristic v1=net.py:h")
    bench.run("run d --algorithm astar --heuristic net.py:h")
    assert bench.site.rows(NAMES) == [("astar v1", "v1")]
    assert bench.site.value("SELECT count(*) FROM jobs") == jobs

    bench.write("net.py", ZERO + "# edited\n")
    bench.run("run d --algorithm astar --heuristic v2=net.py:h --name 'A* (ours)'")
    assert bench.site.rows(NAMES) == [("A* (ours)", "v2"), ("astar v1", "v1")]
    bench.run("run d --algorithm astar --heuristic v2=misplaced --name 'A* (ours)'")
    assert bench.site.rows("SELECT DISTINCT identity FROM results WHERE heuristic = 'v2'") == [
        ("misplaced",)
    ]


@pytest.mark.parametrize("first", ["run", "check"])
@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("net=manhattan", "net=misplaced", False),
        ("net=pdb --tiles 1-2", "net=pdb --tiles 1-3", False),
        ("net.py:h", "net.py:h", False),
        ("net=manhattan", "net=manhattan", True),
        ("pdb --tiles 1-2", "pdb --tiles 1-3", True),
    ],
)
def test_a_name_means_one_heuristic_in_runs_and_checks_alike(bench, first, old, new, is_same):
    commands = {"run": "run d --algorithm astar", "check": "check d"}
    views = {"run": "results", "check": "verdicts"}
    [second] = commands.keys() - {first}
    bench.run("label d --puzzle 2x3 --sample 3")
    for command, heuristic in (first, old), (second, new):
        bench.write("net.py", f"{ZERO}# for {command}\n")
        bench.run(f"{commands[command]} --heuristic {heuristic}")
    assert bench.site.rows(f"SELECT 1 FROM {views[second]}")
    assert bool(bench.site.rows(f"SELECT 1 FROM {views[first]}")) == is_same


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--heuristic manhattan=misplaced", "'manhattan' is a built-in"),
        ("--heuristic a=zero --heuristic a=misplaced", "'a' names both zero and misplaced"),
        ("--heuristic a=zero --heuristic b=zero", "a and b are the same heuristic"),
        ("--heuristic a=nothing", "unknown heuristic 'nothing'"),
        ("--heuristic zero --heuristic misplaced --name a", "these settings make 2"),
        ("--heuristic zero --name labels", "a dataset's own labels"),
        ("--heuristic zero --name ' '", "1 to 60 printable"),
        ("--heuristic zero --name 'astar manhattan'", "the name of another experiment"),
    ],
)
def test_a_name_that_would_mislead_is_refused(labelled, options, message):
    before = labelled.site.rows("SELECT * FROM experiments")
    with pytest.raises(InputError, match=message):
        labelled.run(f"run eight --algorithm astar {options}")
    assert labelled.site.rows("SELECT * FROM experiments") == before
