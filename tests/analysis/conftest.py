import shutil

import pytest

from scripts.lab.site import Site
from tests.bench import Bench


@pytest.fixture(scope="session")
def labelled_once(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("labelled")) as site:
        bench = Bench(site)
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
