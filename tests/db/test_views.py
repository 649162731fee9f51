"""The views that sum things up, against plain searches."""

from collections import Counter
from unittest import mock

import pytest

from tests import oracle

COUNTS = "SELECT value, entries FROM table_histograms ORDER BY value"
LABEL = "label d --puzzle 2x3 --all --tiles 1-5"


@pytest.fixture(scope="module")
def depths():
    return sorted(Counter(oracle.distances((1, 2, 3, 4, 5, 0), 3).values()).items())


def test_depths_and_the_histogram_of_a_table_of_every_tile(either_bench, depths):
    site, query = either_bench.site, "SELECT optimal_cost, instances FROM depths ORDER BY 1"
    either_bench.run(f"{LABEL} --max-cost 10")
    assert site.rows(query) == depths[:11]
    either_bench.run(LABEL)
    either_bench.run("run d --algorithm astar --heuristic manhattan --split test")
    assert site.rows(query) == site.rows(COUNTS) == depths
    assert site.value("SELECT share FROM table_histograms WHERE value = 1") == pytest.approx(
        2 / 360
    )
    total = site.value("SELECT sum(instances * mean_expanded) FROM depths")
    assert total == pytest.approx(float(site.value("SELECT sum(expanded) FROM labels")))


def test_a_table_is_counted_once_and_a_large_old_one_only_on_request(bench, depths, replace):
    site = bench.site
    bench.run("pdb score --puzzle 2x3 1-5 --sample 1")  # builds it, and needs no store
    replace("pipeline.tables.histograms._LONGEST_BUILD_SECONDS", 0)
    bench.run(LABEL)
    assert site.rows(COUNTS) == []
    bench.run("pdb histogram --puzzle 2x3 --tiles 1-5")
    assert site.rows(COUNTS) == depths
    with mock.patch("pipeline.tables.histograms.histogram_of", side_effect=AssertionError):
        bench.run(LABEL, db="other.db")
    assert bench.run("sql --format csv", COUNTS, db="other.db").split()[1:] == [
        f"{value},{entries}" for value, entries in depths
    ]
