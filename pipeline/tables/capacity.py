"""What a table costs, and whether this host has the room."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from rich.filesize import decimal

from pipeline import host
from pipeline.errors import UnfitHostError
from pipeline.search.tables import TableSpec

PROCESS_BYTES = 250_000_000
"""Python, the compiler and one job's rows."""

START_SECONDS = 2.0
_BUILDER_BYTES = 190_000_000
"""A process that builds holds no rows."""


def building_memory(table: TableSpec) -> int:
    return _BUILDER_BYTES + table.needs().build_memory


def solving_memory(tables: Sequence[TableSpec]) -> int:
    return PROCESS_BYTES + sum(table.needs().disk for table in tables)


def require_memory(size: int, purpose: str) -> None:
    if size > (free := host.free_memory()):
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of memory, but {host.name()} has {decimal(free)} free"
        )


def require_room_to_build(tables: Sequence[TableSpec], folder: Path) -> None:
    """They are built one at a time, so their memory does not add up, but their files do."""
    for table in tables:
        require_memory(table.needs().build_memory, f"building table {table.name}")
    size = sum(table.needs().disk for table in tables)
    require_disk(size, folder, f"storing {' and '.join(table.name for table in tables)}")


def require_disk(size: int, folder: Path, purpose: str) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if size > (free := shutil.disk_usage(existing).free):
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of disk, "
            f"but {folder} on {host.name()} has {decimal(free)} free"
        )
