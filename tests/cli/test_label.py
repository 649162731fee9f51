import csv
import io
import json
import shlex

import pytest

from pipeline.errors import InputError
from tests import oracle
from tests.reference import needs_reference

EVERYTHING = "SELECT number, state, status, optimal_cost, solution, generated FROM labels"


def label_korf(site, tables):
    korf = oracle.published("korf100.csv")
    (site.folder / "korf.txt").write_text("".join(row["board"] + "\n" for row in korf))
    site.run("label korf --puzzle 4x4 --goal blank-first --from korf.txt", tables=tables)
    rows = site.rows("SELECT state, optimal_cost, solution FROM labels ORDER BY number")
    assert [row[:2] for row in rows] == [(row["board"], int(row["optimal_length"])) for row in korf]
    for state, cost, solution in rows:
        assert len(solution) == cost
        assert oracle.replay(oracle.board_of(state), 4, solution) == tuple(range(16))


@needs_reference
def test_korfs_hundred_locally(site, shared_tables):
    label_korf(site, shared_tables)


@needs_reference
def test_korfs_hundred_on_celery_and_postgresql(cluster, shared_tables):
    cluster.worker(tables=shared_tables)
    label_korf(cluster, cluster.folder / "unused")
    assert not (cluster.folder / "unused").exists()


@needs_reference
@pytest.mark.parametrize(
    ("shape", "goal", "blank"),
    [
        ("2x3", "blank-last", "corner"),
        ("2x4", "blank-first", "corner"),
        ("3x3", "blank-last", "corner"),
        ("3x3", "spiral", "centre"),
    ],
)
def test_complete_spaces_have_the_published_depth_counts(site, bench, shape, goal, blank):
    bench.run(f"label all --puzzle {shape} --goal {goal} --all")
    assert site.rows(
        "SELECT optimal_cost, count(DISTINCT state) FROM labels GROUP BY 1 ORDER BY 1"
    ) == [
        (int(row["depth"]), int(row["states"]))
        for row in oracle.published("depth_counts.csv")
        if (row["shape"], row["blank_in_goal"]) == (shape, blank)
    ]


def test_a_rerun_does_nothing_and_other_settings_show_the_difference(either_site, either_bench):
    line = "label d --puzzle 3x4 --sample 300 --seed 5"
    either_bench.run(f"{line} --workers 1")
    jobs = either_site.rows("SELECT id, epoch FROM jobs ORDER BY id")
    assert "300 optimal" in either_bench.run(line)
    assert either_site.rows("SELECT id, epoch FROM jobs ORDER BY id") == jobs

    with pytest.raises(InputError, match="size 300, not 301; seed 5, not 6"):
        either_bench.run("label d --puzzle 3x4 --sample 301 --seed 6")
    with pytest.raises(InputError, match="not 1,2,3 "):
        either_bench.run(f"{line} --tiles 1-3")

    either_site.run(line.replace(" d ", " twin ") + " --workers 3")
    first, second = (
        either_site.rows(f"{EVERYTHING} WHERE dataset = '{n}' ORDER BY 1") for n in ("d", "twin")
    )
    assert first == second


def test_limits_give_bounds_and_higher_limits_continue_from_them(either_site, either_bench):
    line = "label d --puzzle 3x4 --sample 200"
    either_bench.run(line.replace(" d ", " truth "))
    truth = either_site.rows("SELECT optimal_cost FROM labels ORDER BY number")
    query = "SELECT status, lower_bound, job_id FROM labels WHERE dataset = 'd' ORDER BY number"
    previous = [("limit", 0, None)] * 200
    for limit, most in [
        ("--max-nodes 50", None),
        ("--max-cost 36", 36),
        ("--max-cost 36", 36),
        ("", 99),
    ]:
        either_bench.run(f"{line} {limit}")
        rows = either_site.rows(query)
        for (status, bound, job), (was, old_bound, old_job), (cost,) in zip(
            rows, previous, truth, strict=True
        ):
            assert old_bound <= bound <= cost
            assert status == "limit" or bound == cost
            assert most is None or (status == "optimal") == (cost <= most or was == "optimal")
            assert was == "limit" or job == old_job
        assert ("limit" in {row[0] for row in rows}) == bool(limit)
        previous = rows


def test_a_name_is_only_ever_text(either_site, either_bench):
    name = "=1'; DROP TABLE runs; --[red]../é %s"
    hint = either_bench.attempt("label --puzzle 2x2 --all --", name).err.splitlines()[-1]
    assert len(either_bench.run("", *shlex.split(hint)[1:]).splitlines()) == 7
    query = "SELECT DISTINCT dataset FROM labels"
    assert json.loads(either_bench.run("sql --format json", query)) == [{"dataset": name}]
    cells = list(csv.reader(io.StringIO(either_bench.run("sql --format csv", query))))
    assert cells == [["dataset"], [f"'{name}"]]
    assert name in either_bench.run("status")
    either_site.run("remove", name, status=2)
    assert name in either_bench.run("list")
    either_bench.run("remove --yes", name)
    for table in ("datasets", "instances", "experiments", "jobs", "runs"):
        assert either_site.value(f"SELECT count(*) FROM {table}") == 0


def test_whole_costs_are_whole_in_every_format(either_bench):
    either_bench.run("label d --puzzle 2x2 --all")
    query = "SELECT max(optimal_cost) AS most, avg(optimal_cost) + 0.5 AS most FROM labels"
    assert either_bench.run("sql --format csv", query) == "most,most\n6,3.5\n"
    assert either_bench.run("sql --format json", query) == '[\n{"most": 6, "most_2": 3.5}\n]\n'


def test_a_file_keeps_its_order_its_repeats_and_its_unsolvable_boards(site, bench):
    text = "\ufeff# goal: blank-last\r\n1 2 3/4 x 5 # easy\r\n\r\n,,\r\n2,1,3,4,5,0\r\n123405"
    (site.folder / "boards.txt").write_bytes(text.encode())
    bench.run("label d --puzzle 2x3 --from boards.txt")
    easy = ("1 2 3 4 0 5", "optimal", 1, "R")
    assert [row[1:5] for row in site.rows(f"{EVERYTHING} ORDER BY number")] == [
        easy,
        ("2 1 3 4 5 0", "unsolvable", None, None),
        easy,
    ]


def test_boards_that_fit_another_goal_are_told_so(bench):
    (bench.folder / "boards.txt").write_text("1 0 2 3\n2 1 0 3\n")
    assert (
        "--goal blank-first would fit"
        in bench.attempt("label d --puzzle 2x2 --goal blank-last --from boards.txt").err
    )


def test_standard_input_and_files_are_read_in_order_and_disagreements_are_shown(site):
    (site.folder / "grid.txt").write_text("2\n1 2\n0 3\n")
    table = "printf 'id,board,length\\nmine,1230,4\\n' | \"$@\""
    line = "label d --puzzle 2x2 --goal blank-last --from - grid.txt"
    result = site.start(line, prefix=["sh", "-c", table, "sh"]).wait()
    assert "expected costs: 1 disagreement\n" in result.out
    assert "number 1 (id 'mine'): the file expects 4, but the optimum is 0" in result.err
    assert site.rows("SELECT source_id, optimal_cost FROM labels ORDER BY number") == [
        ("mine", 0),
        ("grid.txt", 1),
    ]
