"""What the server of `forking` imports, and so what each command that it forks begins with."""

import gc
import importlib
import os
import sys
import tempfile
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NoReturn
from unittest import mock

from numba.core.registry import cpu_target

from db import occupancy
from db.engine import Database
from db.migrate import open_database
from pipeline.__main__ import start
from pipeline.jobs import spares
from pipeline.jobs.spares import Fork
from pipeline.search.domains import registry

_LOADED_BY_COMMANDS = (
    *("alembic.command", "rich.table", "psycopg", "celery.concurrency.prefork"),
    *("sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite", "kombu.transport.redis"),
    *("pipeline.cli.main", "pipeline.cli.running", "pipeline.checks.submit", "workers.serve"),
    *("pipeline.datasets.sampling", "pipeline.jobs.resuming", "pipeline.jobs.single"),
)


def run_command(words: Sequence[str], replaced: dict[str, object]) -> NoReturn:
    sys.argv, forking = ["hstar", *words], SimpleNamespace(Popen=_PoolProcess, PIPE=None)
    for name, value in (replaced | {"pipeline.jobs.local.subprocess": forking}).items():
        mock.patch(name, value).start()
    try:
        start()
    finally:  # a fork leaves out `atexit`
        spares.dismiss()
        occupancy.close_all()


class _PoolProcess(Fork):
    """Stands in for the `Popen` of a process of the local pool, and forks it from its command."""

    def __init__(self, *_: Any, **__: Any) -> None:
        for each in gc.get_objects():
            if type(each) is Database:
                each.close()  # no connection survives a fork, and each opens again when needed
        super().__init__()

    def _serve(self, orders: int) -> int:
        gc.freeze()  # or the command's garbage would close descriptors that are ours by then
        self.stdin.close()
        os.dup2(orders, 0)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        return super()._serve(0)


for _name in _LOADED_BY_COMMANDS:
    importlib.import_module(_name)
registry.kinds()
cpu_target.typing_context.refresh()
cpu_target.target_context.refresh()
with tempfile.TemporaryDirectory() as _folder:  # the first migration loads much of Alembic
    open_database(f"{_folder}/hstar.db", create=True).close()
gc.freeze()
