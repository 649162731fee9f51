"""Fetch a table through the database, a part at a time. `sending` is the other end."""

import hashlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from db import transfers
from db.engine import Database
from db.manifest import ListedTable
from db.presence import LONGEST_SILENCE_SECONDS
from pipeline.errors import UnfitHostError
from pipeline.search.control import StopFlag
from pipeline.tables.file import DamagedFileError

_POLL_SECONDS = 0.05
_LEAST_PATIENCE = 3 * LONGEST_SILENCE_SECONDS


@dataclass
class Fetch:
    database: Database
    table: ListedTable
    build_seconds: float
    lease: float
    stop: StopFlag
    was_in_vain: bool = False

    def parts(self) -> Iterator[bytes]:
        """Raises DamagedFileError if no host sends them, so that the table must be built."""
        # SQLite serves one host, where a second copy would only fill the disk.
        if not (self.database.is_server and self.table.bytes):
            raise self._in_vain()
        digest = hashlib.sha256()
        for part in range(math.ceil(self.table.bytes / transfers.PART_BYTES)):
            digest.update(data := self._stored(part) or self._awaited(part))
            yield data
        if digest.hexdigest() != self.table.sha256:
            with self.database.write() as connection:
                transfers.drop_parts(connection, self.table.id)
            raise UnfitHostError(
                f"the database's copy of table {self.table.name} was damaged; it is sent again"
            )

    def _stored(self, part: int) -> bytes | None:
        self.stop.raise_if_set()
        with self.database.read() as connection:
            return transfers.load_part(connection, self.table.id, part)

    def _awaited(self, part: int) -> bytes:
        """No sender is waited for longer than a lease, or than building the table would take."""
        patience = max(_LEAST_PATIENCE, min(self.lease, self.build_seconds))
        heard_at = time.monotonic()
        try:
            while time.monotonic() - heard_at < patience:
                with self.database.write() as connection:
                    if transfers.ask(connection, self.table.id, self.lease):
                        heard_at = time.monotonic()
                time.sleep(_POLL_SECONDS)
                if data := self._stored(part):
                    return data
        finally:
            with self.database.write() as connection:
                transfers.stop_asking(connection, self.table.id)
        raise self._in_vain()

    def _in_vain(self) -> DamagedFileError:
        self.was_in_vain = True
        return DamagedFileError("is not to be had")
