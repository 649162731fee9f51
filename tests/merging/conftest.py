import shutil
from contextlib import closing

import pytest

from db.migrate import open_database


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    file = tmp_path_factory.mktemp("empty") / "empty.db"
    with closing(open_database(str(file), create=True)):
        return file


@pytest.fixture
def stores(empty_store, tmp_path):
    """Makes empty stores, far more quickly than the migrations would."""

    def make(*names):
        for name in names:
            shutil.copy(empty_store, tmp_path / name)
        return names

    return make
