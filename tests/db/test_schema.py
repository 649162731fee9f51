import itertools
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, Engine, event, inspect

from db.errors import StoreError
from db.migrate import find_revision, open_database
from db.schema import REVISION, metadata
from db.schema.base import OWNED_IN_BULK


def test_the_migrations_build_the_declared_schema(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        lacking = [(change, key.table.name) for change, key in compare_metadata(context, metadata)]
        assert sorted(lacking) == sorted(("add_fk", n) for n in OWNED_IN_BULK if database.is_server)
        for table in metadata.tables.values():
            built = {
                check["name"] for check in inspect(connection).get_check_constraints(table.name)
            }
            assert built == {c.name for c in table.constraints if isinstance(c, CheckConstraint)}


def test_sqlite_never_uses_an_id_twice(site):
    open_database(str(site.settings["db"]), create=True).close()
    counting = site.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
    assert {name for (name,) in counting} == {t.name for t in metadata.sorted_tables if "id" in t.c}


def test_several_processes_may_create_one_database_at_once(either_site):
    create = "label NAME --puzzle 2x2 --all --workers 1"
    commands = [either_site.start(create.replace("NAME", name)) for name in "abc"]
    for result in [command.wait() for command in commands]:
        assert result.status == 0, result.err
    assert either_site.value("SELECT count(*) FROM labels WHERE status = 'optimal'") == 36


@pytest.mark.parametrize("moment", [1, 2])
def test_a_store_created_between_two_queries_is_not_taken_for_another_programs(tmp_path, moment):
    (path := tmp_path / "hstar.db").touch()
    queries = itertools.count(1)

    def create_meanwhile(*_):
        if next(queries) == moment:
            open_database(str(path), create=True).close()

    event.listen(Engine, "before_cursor_execute", create_meanwhile)
    try:
        assert find_revision(str(path)) == REVISION
    finally:
        event.remove(Engine, "before_cursor_execute", create_meanwhile)


def test_a_newer_schema_is_refused(database, either_site):
    either_site.change("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match=r"has schema 9999.*upgrade hstar"):
        open_database(str(either_site.settings["db"]))


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize("name", ["jobs", "recipes", "alembic_version"])
def test_another_programs_database_is_left_alone(either_site, name, create):
    either_site.change(f"CREATE TABLE {name} AS SELECT '0001' AS version_num")
    either_site.database.close()
    before = files_in(either_site.folder)
    with pytest.raises(StoreError, match=f"another program's table '{name}'"):
        open_database(str(either_site.settings["db"]), create=create)
    assert files_in(either_site.folder) == before
    with either_site.database.read() as connection:
        assert inspect(connection).get_table_names() == [name]


def test_the_log_of_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "live.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE recipes (a)")
        for ending in ("", "-wal"):
            shutil.copy(tmp_path / f"live.db{ending}", tmp_path / f"crashed.db{ending}")
    before = files_in(tmp_path)
    with pytest.raises(StoreError, match="another program's table 'recipes'"):
        open_database(str(tmp_path / "crashed.db"), create=True)
    assert files_in(tmp_path).items() >= before.items()


@pytest.mark.parametrize("mark", ["CREATE VIEW v AS SELECT 1", "PRAGMA application_id = 7"])
def test_another_programs_file_without_tables_is_left_alone(site, mark):
    site.change(mark)
    with pytest.raises(StoreError, match="is another program's"):
        open_database(str(site.settings["db"]), create=True)


@pytest.mark.parametrize("content", [b"\n", b"a,b\n" * 500])
def test_a_file_that_is_no_database_is_left_alone(tmp_path, content):
    (tmp_path / "notes").write_bytes(content)
    with pytest.raises(StoreError, match="not a database"):
        open_database(str(tmp_path / "notes"), create=True)
    assert files_in(tmp_path) == {"notes": content}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
