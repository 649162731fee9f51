import pytest

from pipeline import host
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.tables.choice import best_tables


@pytest.mark.parametrize(
    ("shape", "gigabytes", "sizes", "alternatives"),
    [
        ("4x4", 16, [7, 8], 0),
        ("4x4", 1, [5, 5, 5], 0),
        ("5x5", 16, [6] * 4, 39),
        ("5x5", 2, [6] * 4, 20),
        ("5x5", 1, [6] * 4, 0),
    ],
)
def test_the_default_tables_fit_the_memory_of_two_workers(
    monkeypatch, shape, gigabytes, sizes, alternatives
):
    monkeypatch.setattr(host, "free_memory", lambda: gigabytes * 10**9)
    tables = best_tables(TileDomain(shape), 2)
    assert sorted(len(group.split(",")) for group in tables.groups) == sizes
    assert len(tables.alternatives) == alternatives
