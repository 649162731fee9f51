"""A store, whose methods are the commands that take --db. Each module holds those of one subject.

They import what they use when they run, so that a command which needs little starts quickly.
"""

from collections.abc import Sequence

from pipeline.library.display import Display
from pipeline.library.keywords import File
from pipeline.library.public import public
from pipeline.library.settings import settings_from
from pipeline.library.store.datasets import Datasets
from pipeline.library.store.experiments import Experiments
from pipeline.library.store.jobs import Jobs
from pipeline.library.store.queries import Queries
from pipeline.library.store.tables import StoredTables
from pipeline.library.store.workers import Workers


class Store(Datasets, Experiments, Queries, Jobs, StoredTables, Workers):
    """What `hstar.open` returns. It holds no connection between calls, and needs no closing."""


@public
def open(
    db: File | None = None,
    *,
    broker: str | None = None,
    tables: File | None = None,
    plugins: File | Sequence[File] | None = None,
    lease: float | None = None,
    progress: bool = True,
) -> Store:
    """A SQLite file or a PostgreSQL URL, which is made a store if it is missing or empty.

    A setting that is not given comes from its variable, such as HSTAR_DB. With a `broker`,
    Celery's workers do the jobs, and with `broker=""` this machine does.
    """
    from db.migrate import open_database

    settings = settings_from(db=db, broker=broker, tables=tables, plugins=plugins, lease=lease)
    open_database(settings.db, create=True).close()
    return Store(settings, Display(progress))
