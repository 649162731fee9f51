"""Users' queries: their statistics, their files and their tables."""

import csv
import json
import math
import statistics
from unittest import mock

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hstar
from pipeline.cli.output import print_table
from pipeline.library.arrow import table_of

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) "


@pytest.fixture
def store(either_site, monkeypatch):
    monkeypatch.setattr("pipeline.library.arrow._ROWS_AT_ONCE", 7)
    return hstar.open(str(either_site.settings["db"]))


def test_statistics_agree_with_numpy(store):
    shares = (0, 0.07, 0.5, 0.9, 1)
    spreads = {
        **dict.fromkeys(("stddev", "stddev_samp"), statistics.stdev),
        **dict.fromkeys(("variance", "var_samp"), statistics.variance),
        "stddev_pop": statistics.pstdev,
        "var_pop": statistics.pvariance,
    }
    columns = [f"{name}(x)" for name in spreads]
    columns += [f"percentile_cont({share}) WITHIN GROUP (ORDER BY x asc)" for share in shares]
    columns += [f"PERCENTILE_DISC({share})within\ngroup(order by (x))" for share in shares]
    values = "SELECT i % 2 AS odd, 1000000 + nullif(i * i % 97, 4) AS x FROM n"
    query = f"{NUMBERS} SELECT {', '.join(columns)} FROM ({values}) v GROUP BY odd ORDER BY odd"
    for odd, row in enumerate(store.sql(query).to_pylist()):
        xs = [10**6 + x for i in range(1, 301) if i % 2 == odd and (x := i * i % 97) != 4]
        expected = [each(xs) for each in spreads.values()]
        expected += [*np.quantile(xs, shares), *np.quantile(xs, shares, method="inverted_cdf")]
        assert list(row.values()) == pytest.approx(expected, rel=1e-10)
    assert odd == 1


def test_statistics_of_few_values_and_of_wrong_ones(store):
    median = "percentile_cont(0.5) WITHIN GROUP (ORDER BY i)"
    text = ") within group (order by"
    with store.rows(
        f"{NUMBERS} SELECT stddev(i), stddev_pop(i), {median}, -- it's one row\n"
        f"{median} FILTER (WHERE i > 1), '{text}' FROM n WHERE i = 1"
    ) as (_, rows):
        assert list(rows) == [[None, 0, 1, None, text]]
    for wrong, words in [
        (median.replace("0.5", "50"), "between 0 and 1"),
        (median.replace("0.5", "i / 1000.0"), "one share|GROUP BY"),
        (median.replace("BY i", "BY CAST(i AS TEXT)"), "takes numbers|does not exist"),
        ("stddev(CAST(i AS TEXT))", "takes numbers|does not exist"),
    ]:
        with pytest.raises(hstar.StoreError, match=words):
            store.sql(f"{NUMBERS} SELECT {wrong} FROM n")


def test_ctrl_c_ends_a_statistic(tmp_path):
    interrupt = mock.patch("db.aggregates._Spread.step", side_effect=KeyboardInterrupt)
    with interrupt, pytest.raises(KeyboardInterrupt):
        hstar.open(tmp_path / "a.db").sql("SELECT stddev(1)")


def test_a_file_has_every_row_in_the_types_that_the_last_one_needs(store, tmp_path):
    query = NUMBERS + (
        "SELECT i AS a, CASE WHEN i < 300 THEN i ELSE 0.5 END AS a, "
        "CASE WHEN i = 300 THEN '=1+1\r@x' END AS a_2, NULL AS blank FROM n"
    )
    assert store.sql(query, output=tmp_path / "x.parquet") == 300
    table = pq.read_table(tmp_path / "x.parquet")
    assert table == store.sql(query)
    assert table.schema.types == [pa.int64(), pa.float64(), pa.string(), pa.null()]
    assert table.to_pydict() == {
        "a": [*range(1, 301)],
        "a_2_2": [*range(1, 300), 0.5],
        "a_2": [None] * 299 + ["=1+1\r@x"],
        "blank": [None] * 300,
    }
    assert store.sql(query, output=str(tmp_path / "x.CSV")) == 300
    with (tmp_path / "x.CSV").open(newline="") as file:
        *others, last = csv.reader(file)
    assert (len(others), last) == (300, ["300", "0.5", "'=1+1\r@x", ""])


def test_an_empty_answer_keeps_its_columns_and_a_failure_keeps_the_file(store, either_bench):
    folder, query = either_bench.folder / "out", "SELECT state, optimal_cost FROM labels"
    folder.mkdir()
    for name in ("x.csv", "x.parquet"):
        assert either_bench.run("sql", query, "-o", folder / name).endswith(": 0 rows\n")
        assert duckdb.sql(f"FROM '{folder / name}'").columns == ["state", "optimal_cost"]
    before = {path: path.read_bytes() for path in folder.iterdir()}
    late_overflow = NUMBERS + "SELECT abs(-9223372036854775508 - i) FROM n"
    for path in before:
        with pytest.raises(hstar.StoreError, match=r"overflow|out of range"):
            store.sql(late_overflow, output=path)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_wrong_place_for_the_file_is_refused(bench):
    hstar.open(bench.folder / "store.csv")
    (bench.folder / "link.csv").symlink_to("store.csv")
    for options, words in [
        ("-o link.csv", "is the database"),
        ("-o x.xlsx", "must end in .parquet or .csv"),
        ("-o missing/x.csv", "no folder"),
        ("-o x.csv --format json", "leave out --format"),
    ]:
        result = bench.attempt(f"sql 'SELECT 1' --db store.csv {options}")
        assert (result.status, words in result.err) == (2, True), result


@pytest.mark.parametrize("page", [1, 2, 100])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1, 2.5, None, "x", 3.0], ["1", "2.5", None, "x", "3"]),
        ([b"\xff", "x", b"a"], ["ff", "x", "61"]),
        ([1, 2**70, math.inf], [1, 2.0**70, math.inf]),
        ([[], [1], [2.5]], [[], [1], [2.5]]),
        ([{}, {"a": [1]}], [json.dumps({}), json.dumps({"a": [1]})]),
    ],
)
def test_a_columns_type_does_not_depend_on_its_pages(monkeypatch, page, cells, expected):
    monkeypatch.setattr("pipeline.library.arrow._ROWS_AT_ONCE", page)
    assert table_of(["a"], zip(cells))["a"].to_pylist() == expected


def test_a_table_lines_up_wide_characters_and_numbers(capsys):
    print_table(["name", "n"], [["東京", 1000], ["e\u0301\n", None], ["Gdańsk", 5]])
    assert capsys.readouterr().out.splitlines() == [
        "name         n",
        "──────────────",
        "東京     1,000",
        "e\u0301\\n",
        "Gdańsk       5",
    ]
