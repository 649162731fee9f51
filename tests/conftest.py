import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pipeline.search.plugins import watching
from scripts.lab import forking
from scripts.lab.disk import remote_mount
from scripts.lab.servers import Postgres, Redis
from scripts.lab.site import Site
from tests.bench import Bench

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # the compiler makes objects by the million, and little garbage
Site.forks = True
# So that a new Python too runs the checkout as it lies, and shares the tests' compiled kernels.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])


# Where the subject is not the jobs themselves, a few show as much as the usual dozens.
FOLDERS_ABOUT_JOBS = {"db", "jobs", "upgrades", "workers"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail any test that would skip.")


def pytest_collection_finish():
    gc.freeze()  # spares every later collection a walk through the libraries


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"no test may skip: {report.longrepr[2]}"
    return report


@pytest.fixture
def replace(monkeypatch):
    """Replace something of hstar's by its dotted name, here and in commands forked from now on."""

    def replace(name, value):
        monkeypatch.setattr(name, value)
        monkeypatch.setitem(forking.REPLACED, name, value)

    return replace


@pytest.fixture(autouse=True)
def _with_little_waiting(request, replace):
    replace("pipeline.jobs.follow._POLL_SECONDS", 0.05)
    if request.path.parent.name not in FOLDERS_ABOUT_JOBS:
        replace("pipeline.jobs.queueing._FEWEST_JOBS", 3)


@pytest.fixture(autouse=True)
def _without_earlier_users_modules():
    """While any is on record, each load of a plug-in searches all of pytest's modules for it."""
    if watching._users_modules:
        watching._forget_users_modules()
        watching._users_modules.clear()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def shared_tables(tmp_path_factory):
    """One folder for all of pytest's processes, so that large tables are built once."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "tables"


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


@pytest.fixture
def bench(site):
    return Bench(site)


@pytest.fixture(params=["sqlite", "postgresql"])
def either_site(request, tmp_path):
    """A site on each of the two databases."""
    settings = {}
    if request.param == "postgresql":
        server = request.getfixturevalue("postgres")
        settings["db"] = server.url(server.new_database())
    with Site(tmp_path, **settings) as made:
        yield made


@pytest.fixture
def cluster(tmp_path, postgres, redis):
    with Site(
        tmp_path, db=postgres.url(postgres.new_database()), broker=redis.url(), lease=3
    ) as made:
        yield made


@pytest.fixture
def mounts(tmp_path):
    """One folder of a file server, `tmp_path/served`, as each of two hosts has it."""
    (served := tmp_path / "served").mkdir()
    with remote_mount(served) as left, remote_mount(served) as right:
        yield left, right


@pytest.fixture
def either_bench(either_site):
    return Bench(either_site)


@pytest.fixture(scope="session")
def labelled_once(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("labelled")) as site, pytest.MonkeyPatch.context() as patch:
        bench = Bench(site)
        patch.setattr("pipeline.jobs.queueing._FEWEST_JOBS", 3)
        bench.run("label eight --puzzle 3x3 --sample 120 --workers 1")
        bench.run("label six --puzzle 2x3 --all --workers 1")
        bench.run(
            "run eight --algorithm astar --algorithm weighted-astar --workers 1",
            *("--heuristic", "misplaced", "--heuristic", "manhattan"),
        )
        with site.database.read() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(site.folder / "copy.db"),))
    return site.folder / "copy.db"


@pytest.fixture
def labelled(labelled_once, site):
    """With `eight`, a sample of 3x3 that has four experiments, and `six`, all of 2x3."""
    shutil.copy(labelled_once, site.settings["db"])
    return Bench(site)


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write(content, name="input.txt"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write
