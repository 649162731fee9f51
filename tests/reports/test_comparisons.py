"""Splits, names, limits and spreads in a report, against the rows of the views."""

import json
import re
import statistics
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure

from db.splits import SPLITS
from pipeline.errors import InputError
from pipeline.reports import distribution, plots, runs
from pipeline.reports.distribution import Distribution
from tests.bench import FUNCTIONS

WEAK = "run eight --algorithm astar --heuristic zero --name weak"
BLANK = f"{FUNCTIONS}:misplaced_with_blank"


def report(bench, options=""):
    return json.loads(bench.run(f"report eight --json {options}"))


def column(bench, name, experiment, condition="true"):
    query = f"SELECT {name} FROM results WHERE experiment = '{experiment}' AND {condition}"
    return [value for (value,) in bench.site.rows(f"{query} ORDER BY number")]


def test_a_weak_experiment_changes_no_other_figure_and_gains_nothing(labelled):
    before = report(labelled)
    labelled.run(f"{WEAK} --max-nodes 9000")
    after = report(labelled)
    for key in ("effort", "spread-of-nodes", "spread-of-seconds", "spread-of-suboptimality"):
        assert after[key][:-1] == before[key]
    assert [pair for pair in after["pairs"] if pair["b"] != "weak"] == before["pairs"]

    solved = column(labelled, "generated", "weak", "status = 'optimal'")
    weak = after["effort"][-1]
    assert 0 < weak["solved"] == len(solved) < weak["instances"] == 120
    assert (weak["bound"], weak["limits"]) == ("at least", "9,000 nodes")
    assert weak["generated"] > statistics.geometric_mean(solved)

    pair = next(p for p in after["pairs"] if (p["a"], p["b"]) == ("astar manhattan", "weak"))
    easy = "number IN (SELECT number FROM results WHERE experiment = 'weak' AND cost > 0)"
    ratios = np.divide(column(labelled, "generated", "astar manhattan", easy), solved)
    assert [pair[key] for key in ("both_solved", "only_a", "only_b", "nodes_ratio")] == [
        *(len(solved), 120 - len(solved), 0),
        pytest.approx(statistics.geometric_mean(ratios)),
    ]


def test_the_limits_are_those_that_the_runs_had(labelled):
    def limits(options=""):
        row = report(labelled, f"--experiment weak {options}")["coverage"][0]
        return row["limits"], row["stopped_by"]

    labelled.run(f"{WEAK} --max-nodes 50")
    labelled.run(f"{WEAK} --max-nodes 2000 --max-seconds 60")
    labelled.run(f"{WEAK} --max-nodes 7 --max-seconds 60")  # which leaves nothing to do
    assert limits() == ("2,000 nodes, 60 s", "nodes")
    labelled.run(f"{WEAK} --max-nodes 3000 --max-seconds 60 --split test")
    assert limits() == ("2,000 to 3,000 nodes, 60 s", "nodes")
    assert limits("--split test") == ("3,000 nodes, 60 s", "nodes")


def test_a_split_of_a_report_is_as_if_only_that_had_been_done(labelled, monkeypatch):
    monkeypatch.setattr(runs, "_PAGE", 50)
    labelled.check("eight", "manhattan", BLANK, paths=0, status=1)
    whole, part = report(labelled), report(labelled, "--split test")
    nodes = column(labelled, "generated", "astar manhattan", "split = 'test'")
    row = next(row for row in part["spread-of-nodes"] if row["experiment"] == "astar manhattan")
    assert list(row.values())[2:] == pytest.approx(
        [np.mean(nodes), np.std(nodes, ddof=1), *np.percentile(nodes, [0, 25, 50, 75, 100])]
    )
    assert part["labels"][0]["count"] == len(nodes) < 120
    assert [row["mean_error"] for row in part["quality"]] == [
        row["mean_error"] for row in whole["quality-by-split"] if row["split"] == "test"
    ]
    labelled.run(
        "check eight --split test --paths 0 --heuristic manhattan --heuristic", BLANK, status=1
    )
    alone = report(labelled, "--split test")
    for key in ("verdicts", "quality", "dominance", "counterexamples", "quality-by-depth"):
        assert alone[key] == part[key]
    assert [row["splits"] for row in report(labelled, "--split train")["verdicts"]] == ["train"] * 2


def test_work_is_selected_and_removed_by_name(labelled):
    def names(options=""):
        found = report(labelled, options)
        checked = [row["heuristic"] for row in found.get("verdicts", [])]
        return [row["experiment"] for row in found.get("coverage", [])], checked

    labelled.run("run eight --algorithm astar --heuristic md=manhattan --name base")
    labelled.check("eight", "md=manhattan", "max(zero, misplaced)", paths=0)
    assert names("--experiment 'astar misplaced' --experiment base")[0] == [
        "astar misplaced",
        "base",
    ]
    assert names("--heuristic md") == (["base"], ["md"])
    assert names("--heuristic '(max(zero,misplaced))'") == ([], ["max(zero, misplaced)"])
    with pytest.raises(
        InputError, match="no experiment 'labels'; it has 'astar misplaced', 'base'"
    ):
        labelled.run("remove eight --experiment labels --yes")

    labelled.run("remove eight --heuristic md --experiment 'astar misplaced' --yes")
    left = [f"weighted-astar {h} weight=2" for h in ("misplaced", "manhattan")]
    assert names() == (left, ["max(zero, misplaced)"])
    assert labelled.site.value("SELECT count(*) FROM runs") == 360 + 120 * 3
    labelled.run("remove eight --heuristic 'max(zero, misplaced)' --yes")
    assert labelled.site.value("SELECT count(*) FROM checks") == 0


def test_a_saved_plot_has_its_caveats_and_no_digest(labelled, monkeypatch):
    monkeypatch.setitem(plots._STYLE, "svg.fonttype", "none")  # keeps text as text
    labelled.run(f"{WEAK} --max-nodes 100")
    labelled.run("run eight --algorithm greedy --split test --heuristic", BLANK)
    labelled.run("report eight --plots plots --experiment weak --heuristic", BLANK)
    plot = (labelled.folder / "plots" / "tradeoff.svg").read_text()
    limited = len(column(labelled, "number", "weak", "status = 'limit'"))
    assert f"weak hit a limit (100 nodes) on {limited} of 120." in plot
    assert "was run on only" in " ".join(re.findall(">([^<]+)</text>", plot))
    assert not re.search("[0-9a-f]{32}", plot + labelled.run("report eight"))


@pytest.mark.parametrize("most_exact", [10**6, 100])
def test_a_distribution_agrees_with_numpy(monkeypatch, most_exact):
    monkeypatch.setattr(distribution, "_MOST_EXACT", most_exact)
    values, found = 1 + np.random.default_rng(0).lognormal(-6, 1, 30_000), Distribution()
    for part in np.array_split(values, 7):
        found.add(part)
    shares, is_exact = [0, 0.25, 0.5, 1], most_exact > len(values)
    assert [found.deviation, *map(found.quantile, shares)] == pytest.approx(
        [values.std(ddof=1), *np.quantile(values, shares)], abs=1e-12 if is_exact else 1e-4
    )
    assert (len(found._values) == len(values)) == is_exact


def test_checks_of_different_splits_add_up(either_bench):
    bench = either_bench
    bench.run("label d --puzzle 2x3 --sample 60")
    sizes = dict(bench.site.rows("SELECT split, count(*) FROM labels GROUP BY split"))

    def check(options, heuristic="manhattan"):
        bench.run(f"check d --paths 0 --heuristic f={heuristic} --heuristic zero {options}")
        rows = bench.site.rows("SELECT split, number FROM estimates WHERE heuristic = 'f'")
        assert len(rows) == len(set(rows))
        for total in (
            "sum(states) FROM verdicts WHERE heuristic = 'f'",
            "greater + equal + less FROM dominance WHERE a = 'f'",
        ):
            assert bench.site.value(f"SELECT {total}") == len(rows)
        return Counter(split for split, _ in rows)

    def reported(table, column, options=""):
        rows = json.loads(bench.run(f"report d --json {options}"))[table]
        return [row[column] for row in rows if row["heuristic"] == "f"]

    check("--split test")
    assert check("--split validation") == {name: sizes[name] for name in ("test", "validation")}
    assert reported("quality", "splits", "--split test") == ["test"]
    assert check("") == sizes == check("--split test")
    assert reported("verdicts", "splits") == ["train validation", "test"]
    assert reported("quality-by-split", "states") == [sizes[name] for name in SPLITS]
    assert check("--split test", "misplaced") == {"test": sizes["test"]}


def test_the_paired_plot_has_every_instance_and_tells_experiments_apart():
    samples = np.arange(1.0, 331).reshape(11, 30).tolist()
    series = [SimpleNamespace(name=f"e{n}", solved=30, sample=s) for n, s in enumerate(samples)]
    plots._paired(series, axes := Figure().add_subplot())
    clouds, _ = axes.get_legend_handles_labels()
    assert [cloud.get_ydata().tolist() for cloud in clouds] == samples[1:]
    assert len({(cloud.get_color(), cloud.get_marker()) for cloud in clouds}) == 10


def test_a_computed_weight_is_named_as_it_was_meant(bench):
    bench.run("label d --puzzle 2x3 --sample 2")
    weights = (f"--weight={w}" for w in (1.1 * 3, 3.3, float(np.float32(1.1))))
    bench.run("run d --algorithm weighted-astar --heuristic manhattan", *weights)
    names = [row["experiment"].split()[-1] for row in bench.report("d")["effort"]]
    assert names == ["weight=3.3", "weight=1.1"]


def test_each_mean_is_headed_by_its_kind(labelled):
    def cell(output, heading):
        headings, _, row = (re.split(r" {3,}", line) for line in output.splitlines()[:3])
        return float(row[headings.index(heading)].replace(",", ""))

    nodes = column(labelled, "expanded", "astar manhattan")
    ran = labelled.run("run eight --algorithm astar --heuristic manhattan")
    assert cell(ran, "mean expanded") == pytest.approx(statistics.mean(nodes), abs=0.5)
    line = "report eight --table effort --experiment 'astar manhattan'"
    shown = cell(labelled.run(line).partition("Effort\n")[2], "geomean expanded")
    assert shown == pytest.approx(statistics.geometric_mean(nodes), abs=0.5)
    assert ",expanded," in labelled.run(f"{line} --format csv")
