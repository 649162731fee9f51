import math

import pytest

from pipeline import host
from pipeline.search.control import Limits
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.tables import Workload
from pipeline.tables import shared
from pipeline.tables.choice import Room, best_tables
from pipeline.tables.folder import TableFolder


@pytest.mark.parametrize(
    ("shape", "gigabytes", "sizes", "alternatives"),
    [
        ("4x4", 16, [7, 8], 0),
        ("4x4", 1, [5, 5, 5], 0),
        ("5x5", 16, [6] * 4, 39),
        ("5x5", 2, [6] * 4, 39),
        ("5x5", 1.5, [6] * 4, 22),
        ("5x5", 1, [6] * 4, 8),
        ("5x5", 0.75, [6] * 4, 0),
    ],
)
def test_the_default_tables_fit_the_memory_of_two_workers(
    monkeypatch, tmp_path, shape, gigabytes, sizes, alternatives
):
    monkeypatch.setattr(host, "free_memory", lambda: gigabytes * 10**9)
    monkeypatch.setattr(shared, "sizes", dict)  # this host may have some of them in memory
    tables = best_tables(TileDomain(shape), Room(tmp_path, 2), Workload())
    assert sorted(len(group.split(",")) for group in tables.groups) == sizes
    assert len(tables.alternatives) == alternatives


def entries(folder, work):
    domain = make_domain(ProblemOptions("topspin-16-4"))
    return [table.needs().entries for table in best_tables(domain, Room(folder, 1), work).own]


def test_tables_grow_with_the_job_and_shrink_with_the_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(host, "free_memory", lambda: 16 * 10**9)
    assert entries(tmp_path, Workload(1)) < entries(tmp_path, Workload(1000)) == [math.perm(16, 7)]
    assert entries(tmp_path, Workload(100_000)) == [math.perm(16, 8)]
    monkeypatch.setattr(host, "free_memory", lambda: 5 * 10**8)
    assert entries(tmp_path, Workload(100_000)) == [math.perm(16, 7)]


def test_easy_states_do_not_wait_for_large_tables(monkeypatch, tmp_path):
    monkeypatch.setattr(host, "free_memory", lambda: 16 * 10**9)
    near = ["4 3 2 1 5 6 7 8 9 10 11 12 13 14 15 16"]
    assert entries(tmp_path, Workload(1000, lambda: near)) < [10**6]


def test_searches_that_are_cut_short_repay_little(monkeypatch, tmp_path):
    monkeypatch.setattr(host, "free_memory", lambda: 16 * 10**9)
    assert entries(tmp_path, Workload(1000, limits=Limits(max_nodes=1000))) < [10**6]


def test_tables_that_were_built_ahead_are_used(monkeypatch, tmp_path):
    monkeypatch.setattr(host, "free_memory", lambda: 16 * 10**9)
    domain = make_domain(ProblemOptions("topspin-16-4"))
    [table] = best_tables(domain, Room(tmp_path, 1), Workload()).own
    TableFolder(tmp_path).file_of(table).touch()
    assert entries(tmp_path, Workload(100)) == [table.entries]
