"""With a broker, the workers decide which tables are used."""

import sys
from contextlib import closing
from dataclasses import replace

import pytest

from db import capacities, upkeep
from db.capacities import Capacity
from db.migrate import open_database
from pipeline import host
from pipeline.errors import HstarError
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.tables import Workload
from pipeline.settings import Settings
from pipeline.tables import shared
from pipeline.tables.choice import Room, best_tables, room_for

GB = 10**9
LARGE, SMALL = [7, 8], [5, 5, 5]
FIFTEEN = make_domain(ProblemOptions("4x4"))
USUAL = Capacity("", "", "build solve check", 2, 16 * GB, sys.maxsize, True, 100 * GB, "")
BUILT = " ".join(t.name for t in next(FIFTEEN.pattern_databases().defaults(Workload())).every)


@pytest.fixture
def settings(either_site, monkeypatch):
    monkeypatch.setattr(host, "free_memory", lambda: 0)  # on the laptop
    return Settings(str(either_site.settings["db"]), "redis://unused", either_site.tables, lease=1)


def enlist(settings, *workers, alive=60):
    with closing(open_database(settings.db, create=True)) as database, database.write() as writer:
        for number, differences in enumerate(workers):
            name = f"{alive}-{number}"
            each = USUAL._replace(**{"worker": name, "host": name} | differences)
            upkeep.check_in(writer, name, alive, version="", slots=1, kinds="", is_local=False)
            capacities.record(writer, each)


def sizes(settings):
    tables = best_tables(FIFTEEN, room_for(settings, 64), Workload())
    return sorted(len(group.split(",")) for group in tables.groups)


on_sqlite = pytest.mark.parametrize("either_site", ["sqlite"], indirect=True)


@on_sqlite
def test_tables_suit_every_solver_and_some_builder(settings, either_site):
    for workers, expected in [
        ([{}], LARGE),
        ([{}, {"memory": 0.7 * GB}], SMALL),
        ([{}, {"memory": 0.7 * GB, "kinds": "build"}], LARGE),
        ([{"memory": GB}], SMALL),  # enough to search with the large ones, but not to build them
        ([{"memory": GB}, {"kinds": "build"}], LARGE),
        ([{"memory": GB, "tables": BUILT}], LARGE),
        ([{}, {"disk": GB // 10}], SMALL),
        ([{"disk": GB // 10, "tables": BUILT}], LARGE),
        ([{"process_memory": 0.4 * GB}, {}], SMALL),
        ([{"slots": 40}], LARGE),
        ([{"slots": 40, "shares_tables": False}], SMALL),
        ([{"slots": 25, "host": "one"}] * 2, SMALL),
    ]:
        enlist(settings, *workers)
        assert sizes(settings) == expected, workers
        either_site.change("DELETE FROM worker_capacities")


@on_sqlite
@pytest.mark.parametrize("gigabytes", [0.75, 1.5, 8])
def test_a_worker_gets_what_its_own_host_would_choose(settings, monkeypatch, gigabytes):
    domain = make_domain(ProblemOptions("5x5"))
    enlist(settings, {"memory": gigabytes * GB})
    with monkeypatch.context() as laptop:
        laptop.setattr(shared, "IS_AVAILABLE", False)
        chosen = best_tables(domain, room_for(settings, 64), Workload())
    monkeypatch.setattr(host, "free_memory", lambda: gigabytes * GB)
    monkeypatch.setattr(shared, "sizes", dict)
    assert chosen == best_tables(domain, Room(settings.tables, 2), Workload())


@on_sqlite
@pytest.mark.parametrize("line", ["pdb build --puzzle 4x4", "label d --puzzle 4x4 --sample 9"])
def test_commands_ask_the_workers_and_not_their_own_machine(
    settings, either_bench, redis, monkeypatch, line
):
    monkeypatch.setattr(host, "free_memory", lambda: 64 * GB)
    enlist(settings, {"memory": GB})
    either_bench.run(f"{line} --detach", broker=redis.url())
    names = either_bench.site.rows("SELECT name FROM pattern_databases")
    assert [name.count(".") + 1 for (name,) in names] == SMALL


@on_sqlite
def test_any_worker_is_taken_to_hold_the_tables_of_tiles(settings):
    for shape in ("2x10", "3x7", "5x5"):
        domain = make_domain(ProblemOptions(shape))
        best = next(domain.pattern_databases().defaults(Workload()))
        assert best_tables(domain, room_for(settings, 1), Workload()) == best


def test_the_last_workers_stand_in_until_others_start(settings):
    assert sizes(settings) == LARGE  # which any worker is taken to hold
    enlist(settings, {"memory": GB}, alive=-60)
    assert sizes(settings) == SMALL
    enlist(settings, {})
    assert sizes(settings) == LARGE


@on_sqlite
def test_large_tables_wait_for_the_first_worker_and_are_never_guessed(settings, monkeypatch):
    def disk():
        domain = make_domain(ProblemOptions("cube3"))
        tables = best_tables(domain, room_for(replace(settings, lease=0.01), 1), Workload())
        return max(table.needs().disk for table in tables.every)

    with pytest.raises(HstarError, match="start one with `hstar worker`, or give --tiles"):
        disk()
    roomy = {"memory": 1000 * GB, "disk": 1000 * GB}
    monkeypatch.setattr("time.sleep", lambda _: enlist(settings, roomy))
    assert disk() > 4 * GB
