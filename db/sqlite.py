"""Connections to a SQLite file, which may be read-only, or not ours at all."""

import os
import sqlite3
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from db import occupancy
from db.errors import StoreError, UnavailableError

LOCK_WAIT_SECONDS = 60

# SQLite's own wait is deaf to signals, so it is kept short and repeated.
_SHORT_WAIT_SECONDS = 0.2


def require_recent_version() -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}, but hstar needs 3.35 or newer; "
            "use a newer Python, or PostgreSQL"
        )


def connect(path: Path, *, read_only: bool, is_shared: bool) -> sqlite3.Connection:
    """It changes nothing in the file, and begins no transaction by itself."""
    options = _read_only_options(path, is_shared) if read_only else ""
    with ExitStack() as on_failure:
        lock = None
        if is_shared and not is_read_only(path):
            try:
                lock = on_failure.enter_context(occupancy.occupy(path))
            except OSError as error:
                raise UnavailableError(f"database {path}: {error.strerror}") from None
        connection = sqlite3.connect(
            f"{path.as_uri()}?{options}",
            uri=True,
            timeout=_SHORT_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=occupancy.Connection if lock else sqlite3.Connection,
        )
        if lock and isinstance(connection, occupancy.Connection):
            connection.hold(path, lock)
        on_failure.pop_all()
    if "unix-none" in options:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    execute_when_unlocked(connection, "PRAGMA cache_size = -16000")
    return connection


def is_read_only(path: Path) -> bool:
    """Writing needs the folder too, for the write-ahead log."""
    return path.exists() and not all(os.access(p, os.W_OK) for p in (path, path.resolve().parent))


def has_log(path: Path) -> bool:
    return _beside(path, "-wal").exists()


def is_locked(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def execute_when_unlocked(cursor: Any, statement: str, patience: float = LOCK_WAIT_SECONDS) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            cursor.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not is_locked(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _read_only_options(path: Path, is_shared: bool) -> str:
    """An ordinary reader makes a log and an index of it, which a read-only folder forbids."""
    if not is_read_only(path):
        return "mode=ro"
    if not has_log(path):
        return "mode=ro&immutable=1"
    # A log holds committed rows. With exclusive locking, its index is built in memory.
    has_index = _beside(path, "-shm").exists() and not is_shared
    return "mode=ro" if has_index else "mode=ro&vfs=unix-none"


def _beside(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}{ending}")
