"""The manual's examples, run as they are printed."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sqlalchemy import inspect

from db.readonly import select_only
from tests import oracle

ROOT = Path(__file__).parents[2]


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_from_labels_to_a_checked_model(site):
    *making, model, check = first_block("datasets.md", "sh").splitlines()
    for line in making:
        site.run(line.removeprefix("hstar"))
    subprocess.run(
        [sys.executable, ROOT / "docs/examples" / model.split()[1]], cwd=site.folder, check=True
    )
    site.run(check.removeprefix("hstar"), status=1)

    truth = oracle.distances((*range(1, 9), 0), 3)
    with np.load(site.folder / "predictions.npz") as saved:
        errors = saved["prediction"] - [truth[tuple(board)] for board in saved["board"].tolist()]
    assert site.rows("SELECT heuristic, overestimates FROM verdicts ORDER BY 1") == [
        ("manhattan", 0),
        ("predictions.npz", (errors > 0).sum()),
    ]
    gap = site.value(
        "SELECT avg(optimal_cost - estimate) FROM estimates WHERE heuristic = 'manhattan'"
    )
    assert abs(errors).mean() < gap


def test_the_manuals_queries(either_site, either_bench):
    for line in first_block("sql.md", "sh").splitlines():
        either_bench.run(line.removeprefix("hstar"))
    answers = []
    for query in first_block("sql.md", "sql").split(";")[:-1]:
        with select_only(either_site.database, query) as (_, rows):
            answers.append(list(rows))
    truth = oracle.distances((1, 2, 3, 4, 5, 0), 3)
    assert answers[0] == [("demo", "optimal", 360)]
    assert answers[1][0][0] == 21
    assert answers[2] == sorted(Counter(truth.values()).items())
    assert list(map(len, answers[3:])) == [1, 4, 5, 1]
    assert answers[-1][0][:2] == ("manhattan", "misplaced")


def test_every_view_column_and_table_is_documented(bench):
    bench.interrupt("label d --puzzle 2x2 --sample 1")
    page = (ROOT / "docs/sql.md").read_text()
    sections = dict(section.split("\n", 1) for section in page.split("\n## "))

    def documented(title):
        cells = re.findall(r"^\| (`.*?) \|", sections[title], re.MULTILINE)
        return sorted(re.findall(r"\w+", " ".join(cells)))

    with bench.site.database.read() as connection:
        schema = inspect(connection)
        for view in schema.get_view_names():
            assert documented(view) == sorted(column["name"] for column in schema.get_columns(view))
        tables = set(schema.get_table_names()) - {"alembic_version"}
    assert documented("The tables behind the views") == sorted(tables)


def test_the_usual_filters_are_indexed(bench):
    bench.interrupt("label d --puzzle 2x2 --sample 1")
    for condition, index in [
        ("state = '1 2 3 0'", r"state=\?"),
        ("dataset = 'd' AND state = '1 2 3 0'", r"state=\?"),
        ("optimal_cost = 3", r"cost=\?"),
        ("optimal_cost > 3", r"cost>\?"),
        ("dataset = 'd' AND optimal_cost = 3", r"cost=\?"),
        ("dataset = 'd' AND optimal_cost BETWEEN 3 AND 5", r"cost>\?"),
        ("dataset = 'd' AND number BETWEEN 3 AND 5", r"number>\?"),
    ]:
        plan = str(bench.site.rows(f"EXPLAIN QUERY PLAN SELECT * FROM labels WHERE {condition}"))
        assert re.search(index, plan)
        assert not re.search("SCAN [ir]", plan)  # of instances or runs
    assert "ix_" not in str(bench.site.rows("EXPLAIN QUERY PLAN SELECT * FROM labels"))
