"""Connections to a SQLite file, which may be read-only, or not ours at all."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

from db.errors import StoreError

LOCK_WAIT_SECONDS = 60

# SQLite's own wait is deaf to signals, so it is kept short and repeated.
_SHORT_WAIT_SECONDS = 0.2


def require_recent_version() -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}, but hstar needs 3.35 or newer; "
            "use a newer Python, or PostgreSQL"
        )


def connect(path: Path, *, read_only: bool) -> sqlite3.Connection:
    """It changes nothing in the file, and begins no transaction by itself."""
    options = _read_only_options(path) if read_only else ""
    connection = sqlite3.connect(
        f"{path.as_uri()}?{options}",
        uri=True,
        timeout=_SHORT_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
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


def _read_only_options(path: Path) -> str:
    """An ordinary reader makes a log and an index of it, which a read-only folder forbids."""
    if not is_read_only(path):
        return "mode=ro"
    if not has_log(path):
        return "mode=ro&immutable=1"
    # A log holds committed rows. With exclusive locking, its index is built in memory.
    return "mode=ro" if _beside(path, "-shm").exists() else "mode=ro&vfs=unix-none"


def _beside(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}{ending}")
