import os
import shlex

import pytest
from hypothesis import HealthCheck, settings

from pipeline.cli.main import invoke
from pipeline.failures import exit_status_of
from scripts.lab.servers import Postgres, Redis
from scripts.lab.site import Result, Site
from tests.bench import Bench

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr[2]}"
    return report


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
def hstar(tmp_path, monkeypatch, capsys):
    """Run a command in this process, which spares its start-up. Settings are as for a Site."""

    def run(line, *more, **settings):
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            for name in [name for name in os.environ if name.startswith("HSTAR_")]:
                patch.delenv(name)
            for name, value in ({"tables": tmp_path / "tables"} | settings).items():
                patch.setenv(f"HSTAR_{name.upper()}", str(value))
            status = exit_status_of(lambda: invoke([*shlex.split(line), *map(str, more)]))
        return Result(status, *capsys.readouterr())

    return run
