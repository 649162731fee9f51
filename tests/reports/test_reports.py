import csv
import html
import io
import json
import os
import re
import shutil
import statistics
import subprocess
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from pipeline.errors import InputError
from pipeline.reports import runs
from tests.bench import FUNCTIONS, Bench

AWKWARD = "=<b>$x^$ & a_b|*c* [d](e) \\f{%}#.csv"
BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
PLUGIN = """
class Line:
    def parse(self, text): return int(text[0])
    def format(self, state): return f"{state}" + NAME * (state == 0)
    def is_goal(self, state): return state == 0
    def successors(self, state): return [(NAME, 0, 1)] * state
    def heuristic_high(self, state): return 5
"""
PROBE = """<script>addEventListener("load", () => { document.title = JSON.stringify({
    plots: [...document.querySelectorAll("figure")]
        .filter(figure => figure.querySelector("img").naturalWidth > 100).map(figure => figure.id),
    board: [...document.querySelector(".board").querySelectorAll("td")].map(td => td.innerText),
    names: [...document.querySelectorAll("#verdicts td:first-child")].map(td => td.innerText),
    markup: document.querySelectorAll("b").length,
    fetched: performance.getEntriesByType("resource").length,
    overflow: document.documentElement.scrollWidth - innerWidth,
})})</script>"""


@pytest.fixture
def checked(labelled, monkeypatch):
    monkeypatch.chdir(labelled.folder)
    state = labelled.site.value("SELECT state FROM labels WHERE dataset = 'eight'")
    labelled.write(AWKWARD, f"state,h\n{state},1\n")
    faulty = f"{FUNCTIONS}:misplaced_with_blank"
    labelled.check("eight", AWKWARD, "manhattan", "misplaced", "pdb", faulty, status=1, paths=0)
    return labelled


def test_the_figures_are_those_of_the_stored_runs(labelled, monkeypatch):
    monkeypatch.setattr(runs, "_PAGE", 50)
    site, first = labelled.site, "(SELECT id FROM experiments WHERE name = 'astar misplaced')"
    site.change(
        "UPDATE runs SET status = 'limit', cost = NULL, below_optimal = NULL "
        f"WHERE experiment_id = {first} AND number <= 30"
    )
    labelled.check("eight", "manhattan", "misplaced", paths=0)
    report = labelled.report("eight")

    costs = Counter(
        cost for [cost] in site.rows("SELECT optimal_cost FROM labels WHERE dataset = 'eight'")
    )
    assert {row["cost"]: row["count"] for row in report["lengths"]} == costs
    assert [row["percent_solved"] for row in report["coverage"]] == [75, 100, 100, 100]
    for row in report["effort"]:
        common = site.rows(
            "SELECT generated, cost, optimal_cost FROM results "
            f"WHERE experiment = '{row['experiment']}'"
        )
        assert row["instances"] == 120
        assert row["generated"] == pytest.approx(statistics.geometric_mean(n for n, _, _ in common))
        common = [run for run in common if run[1] is not None]
        assert row["worst_suboptimality"] == max(cost / optimal for _, cost, optimal in common)
        trials = [1 + step / 200 for step in range(200)]
        fitting = [
            min(trials, key=lambda b: abs(sum(b**level for level in range(int(cost) + 1)) - nodes))
            for nodes, cost, _ in common
        ]
        assert row["branching"] == pytest.approx(statistics.mean(fitting), abs=0.002)
    [row] = report["expansions"]
    assert (row["heuristics"], row["a_fewer"], row["as_predicted"]) == ("b dominates", 0, "yes")
    assert row["same"] + row["a_more"] == 90

    site.change(f"UPDATE runs SET below_optimal = -1 WHERE experiment_id = {first} AND number = 99")
    assert labelled.report("eight")["expansions"][0]["as_predicted"] == "no"


def test_a_dataset_with_no_labels_yet_has_a_report(labelled):
    labelled.site.change("DELETE FROM runs")
    labelled.run("report eight --html page.html")
    assert labelled.report("eight")["labels"][0]["status"] == "pending"
    with pytest.raises(InputError, match="no table 'lengths'; it has labels"):
        labelled.run("report eight --table lengths")


def test_a_name_stays_text_in_every_format(checked):
    def shown(form):
        return checked.run("report eight --table verdicts --format", form)

    assert AWKWARD in shown("table")
    assert json.loads(shown("json"))["verdicts"][0]["heuristic"] == AWKWARD
    assert list(csv.reader(io.StringIO(shown("csv"))))[1][0] == f"'{AWKWARD}"
    rendered = MarkdownIt().enable("table").render(shown("markdown"))
    assert f"<td>{html.escape(AWKWARD)}</td>" in rendered
    assert (
        r"=\textless{}b\textgreater{}\$x\textasciicircum{}\$ \& a\_b\textbar{}{*}c{*} {[}d{]}(e) "
        r"\textbackslash{}f\{\%\}\#.csv & "
    ) in shown("latex")


def test_the_page_spells_out_control_characters(bench):
    name = "a\x1b[2J\x9bb"
    bench.write("line.py", PLUGIN.replace("NAME", repr(name)))
    bench.write("one.txt", "1\n")
    bench.run("label d --domain line.py:Line --from one.txt --workers 1")
    bench = Bench(bench.site, bench.folder / "line.py")
    bench.check("d", "high", status=1)
    bench.run("report d --html page.html")
    page = (bench.folder / "page.html").read_text()
    assert r"a\x1b[2J\x9bb" in page
    assert page.replace("\n", "").isprintable()


def test_plots_are_saved_for_a_paper(checked):
    checked.run("report eight --plots plots --plot-format pdf")
    saved = list((checked.folder / "plots").iterdir())
    assert len(saved) == 8
    assert all(path.read_bytes().startswith(b"%PDF") for path in saved)


def test_the_page_works_in_a_browser(checked):
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not browser:
        pytest.skip("needs Chromium")
    checked.run("report eight --html page.html")
    page = checked.folder / "page.html"
    assert not re.search(r'<script|(src|href)="(?!data:)|url\(|@import', page.read_text())
    page.write_text(page.read_text() + PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom "
    flags += "--disable-background-networking --disable-component-update --window-size=520,900"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={checked.folder}/profile", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", dom)[1]))
    keys = "lengths", "estimates", "nodes", "tradeoff", "paired", "cactus", "tables", "dominance"
    assert seen["plots"] == [f"plot-{key}" for key in keys]
    assert seen["board"] == ["1", "2", "3", "4", "5", "", "7", "8", "6"]
    assert (seen["names"][0], seen["markup"], seen["fetched"]) == (AWKWARD, 0, 0)
    assert seen["overflow"] <= 0
