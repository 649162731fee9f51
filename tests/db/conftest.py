import pytest

from db.migrate import open_database


@pytest.fixture
def database(either_site):
    opened = open_database(str(either_site.settings["db"]), create=True)
    yield opened
    opened.close()
