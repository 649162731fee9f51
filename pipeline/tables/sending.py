"""Put this host's tables in the database, a part at a time, when another host asks for them.

Hosts that share a folder never ask. Any worker that has the file may answer, so none is needed
in particular, and one that dies is followed by another from the first part that is missing.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from db import manifest, transfers
from db.engine import Database
from db.errors import StoreError
from db.manifest import ListedTable
from pipeline.tables.file import read_in_parts
from pipeline.tables.folder import TableFolder

log = logging.getLogger("hstar")

_LINGER_SECONDS, _POLL_SECONDS = 2, 0.05
"""A host that wanted one table will often want the next in a moment."""


class Sender:
    """Call `make_round` every second or so. The sending has a thread of its own."""

    def __init__(self, database: Database, folder: TableFolder, lease: float) -> None:
        self._database, self._folder, self._lease = database, folder, lease
        self._thread = threading.Thread()
        self._unsound: dict[int, tuple[int, int]] = {}
        """By table, the version of its file that is not worth reading again."""

    def make_round(self) -> None:
        if self._database.is_server and not self._thread.is_alive() and self._wanted_of_us():
            self._thread = threading.Thread(target=self._send_all, daemon=True)
            self._thread.start()

    def _wanted_of_us(self) -> list[ListedTable]:
        with self._database.read() as connection:
            return list(filter(self._may_have, manifest.unanswered(connection)))

    def _may_have(self, table: ListedTable) -> bool:
        version = _version(self._folder.file_named(table.name))
        return version is not None and version != self._unsound.get(table.id)

    def _send_all(self) -> None:
        """Tables take turns, so that no request goes unanswered behind a large one."""
        sending: dict[int, Iterator[None]] = {}
        busy_at = time.monotonic()
        try:
            while sending or time.monotonic() - busy_at < _LINGER_SECONDS:
                for table in self._wanted_of_us():
                    with self._database.write() as connection:
                        if transfers.answer(connection, table.id, self._lease):
                            sending.setdefault(table.id, self._steps(table))
                for table_id, steps in list(sending.items()):
                    if not self._advance(table_id, steps):
                        del sending[table_id]
                    busy_at = time.monotonic()
                time.sleep(0 if sending else _POLL_SECONDS)
        except StoreError as error:
            log.warning("%s", error)  # the leases run out, and the requests are answered anew

    def _advance(self, table_id: int, steps: Iterator[None]) -> bool:
        """Returns whether there is more to do."""
        goes_on = next(steps, False) is None
        with self._database.write() as connection:
            if goes_on:
                transfers.go_on_sending(connection, table_id, self._lease)
            else:
                transfers.close_request(connection, table_id)
        return goes_on

    def _steps(self, table: ListedTable) -> Iterator[None]:
        """Check the file, and then store it. Each step reads one part."""
        path = self._folder.file_named(table.name)
        version, digest = _version(path), hashlib.sha256()
        with suppress(OSError):
            for data in read_in_parts(path, transfers.PART_BYTES):
                digest.update(data)
                yield
            if digest.hexdigest() == table.sha256:
                yield from self._store(table, path)
                log.info("table %s is in the database, for a host that lacks it", table.name)
                return
        log.warning("table %s is wanted elsewhere, but %s is damaged", table.name, path)
        if version:
            self._unsound[table.id] = version

    def _store(self, table: ListedTable, path: Path) -> Iterator[None]:
        with self._database.read() as connection:
            stored = transfers.stored_parts(connection, table.id)
        for part, data in enumerate(read_in_parts(path, transfers.PART_BYTES)):
            if part not in stored:
                with self._database.write() as connection:
                    transfers.store_part(connection, table.id, part, data)
            yield


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_ctime_ns
    return None
