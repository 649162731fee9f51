"""What a table costs, and whether this host has the room."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal

from pipeline import host
from pipeline.errors import UnfitHostError
from pipeline.search.domains.tiles.patterns.index import index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.patterns.planes import plane_shape, planes_for
from pipeline.search.domains.tiles.puzzle import cell_distances

PROCESS_BYTES = 250_000_000
"""Python, the compiler and one job's rows."""

# Fitted to the builds on the performance page.
START_SECONDS = 2.0
_SECONDS_AN_ENTRY_AND_LEVEL = 0.245e-9
_SECONDS_A_BLOCK = 4e-6
_SERIAL_SHARE = 0.2  # mostly checkpoints
_BUILDER_BYTES = 190_000_000
_BYTES_A_BLOCK = 150


class Needs(NamedTuple):
    entries: int
    core_seconds: float
    build_memory: int
    """With the process that builds it."""
    disk: int
    """Also what the table takes in the memory of each process that solves with it."""

    def seconds(self, cores: int) -> float:
        return self.core_seconds * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / cores)


def needs_of(pattern: Pattern) -> Needs:
    index = index_of(pattern)
    # About the greatest distance: every tile as far from its home as it can be.
    apart = cell_distances(pattern.rows, pattern.columns)
    depth = int(apart[list(pattern.homes)].max(axis=1).sum())
    planes = planes_for(depth) * 8 * math.prod(plane_shape(index))
    memory = _BUILDER_BYTES + _BYTES_A_BLOCK * index.blocks + planes
    seconds = _SECONDS_AN_ENTRY_AND_LEVEL * depth * index.entries + _SECONDS_A_BLOCK * index.blocks
    return Needs(index.entries, seconds, memory, math.prod(index.bits_shape))


def solving_memory(patterns: Sequence[Pattern]) -> int:
    return PROCESS_BYTES + sum(needs_of(pattern).disk for pattern in patterns)


def require_memory(size: int, purpose: str) -> None:
    if size > (free := host.free_memory()):
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of memory, but {host.name()} has {decimal(free)} free"
        )


def require_room_to_build(patterns: Sequence[Pattern], folder: Path) -> None:
    """They are built one at a time, so their memory does not add up, but their files do."""
    for pattern in patterns:
        more = needs_of(pattern).build_memory - _BUILDER_BYTES  # this process has that much already
        require_memory(more, f"building table {pattern.name}")
    size = sum(needs_of(pattern).disk for pattern in patterns)
    require_disk(size, folder, f"storing {' and '.join(pattern.name for pattern in patterns)}")


def require_disk(size: int, folder: Path, purpose: str) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if size > (free := shutil.disk_usage(existing).free):
        raise UnfitHostError(
            f"{purpose} needs {decimal(size)} of disk, "
            f"but {folder} on {host.name()} has {decimal(free)} free"
        )
