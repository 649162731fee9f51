"""What a table costs, and whether this host has the room."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from rich.filesize import decimal

from pipeline import host, rlimits
from pipeline.errors import UnfitHostError
from pipeline.search.tables import TableSpec
from pipeline.tables import file, shared

PROCESS_BYTES = 250_000_000
"""What a solving process takes without tables: Python, the compiler and one job's rows."""

SHARE_FOR_TABLES = 0.8
"""How much of the free memory the default tables, and the processes that use them, may take."""

START_SECONDS = 2.0
_BUILDER_BYTES = 190_000_000
"""Less than PROCESS_BYTES, since a process that builds holds no rows."""


def building_memory(table: TableSpec) -> int:
    return _BUILDER_BYTES + table.needs().build_memory


def is_shared(table: TableSpec) -> bool:
    """A shared copy takes whole huge pages, so each process has its own of a table under one."""
    return shared.IS_AVAILABLE and table.needs().disk >= shared.HUGE_PAGE


def solving_memory(tables: Sequence[TableSpec]) -> int:
    """What each process takes, apart from the tables that all of them share."""
    return PROCESS_BYTES + sum(table.needs().disk for table in set(tables) if not is_shared(table))


def memory_to_load(tables: Sequence[TableSpec]) -> int:
    """What the shared ones take, once for the host, beyond what is in its memory already."""
    loaded = {name.partition(":")[0]: size for name, size in shared.sizes().items()}
    return sum(
        max(0, table.needs().disk - loaded.get(file.identity(table), 0))
        for table in filter(is_shared, set(tables))
    )


def table_memory(tables: Sequence[TableSpec], processes: int) -> int:
    """What they take of a host on which that many processes have loaded them."""
    return sum(table.needs().disk * (1 if is_shared(table) else processes) for table in set(tables))


def can_map(tables: Sequence[TableSpec]) -> bool:
    """`ulimit` counts a shared table in full for each process."""
    return PROCESS_BYTES + table_memory(tables, 1) <= rlimits.reservable_memory()


def require_memory(size: int, purpose: str) -> None:
    _require(size, host.free_memory(), purpose)


def require_shared_memory(size: int, purpose: str) -> None:
    """`require_memory` for what is mapped already, and so has been counted by any `ulimit`."""
    _require(size, host.free_shared_memory(), purpose)


def _require(size: int, free: int, purpose: str) -> None:
    if size > free:
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of memory, but {host.name()} has {decimal(free)} free"
        )


def require_room_to_build(tables: Sequence[TableSpec], folder: Path) -> None:
    """They are built one at a time, so their memory does not add up, but their files do."""
    for table in tables:
        require_memory(table.needs().build_memory, f"building table {table.name}")
    size = sum(table.needs().disk for table in tables)
    require_disk(size, folder, f"storing {' and '.join(table.name for table in tables)}")


def free_disk(folder: Path) -> int:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return shutil.disk_usage(existing).free


def require_disk(size: int, folder: Path, purpose: str) -> None:
    if size > (free := free_disk(folder)):
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of disk, "
            f"but {folder} on {host.name()} has {decimal(free)} free"
        )
