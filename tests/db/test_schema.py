import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, inspect

from db.errors import StoreError
from db.migrate import open_database
from db.schema import REVISION, metadata


def test_the_migrations_build_the_declared_schema(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []
        for table in metadata.tables.values():
            built = {
                check["name"] for check in inspect(connection).get_check_constraints(table.name)
            }
            assert built == {c.name for c in table.constraints if isinstance(c, CheckConstraint)}


def test_several_processes_may_create_one_database_at_once(either_site):
    create = "label NAME --puzzle 2x2 --all --workers 1"
    commands = [either_site.start(create.replace("NAME", name)) for name in "abc"]
    assert [command.wait().status for command in commands] == [0, 0, 0]
    assert either_site.value("SELECT count(*) FROM labels WHERE status = 'optimal'") == 36


def test_a_newer_schema_is_refused(database, either_site):
    either_site.change("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match=r"has schema 9999.*upgrade hstar"):
        open_database(str(either_site.settings["db"]))


def test_another_programs_tables_are_left_alone(either_site):
    either_site.change("CREATE TABLE jobs (title TEXT)")
    with pytest.raises(StoreError, match="another program's table 'jobs'"):
        open_database(str(either_site.settings["db"]), create=True)
