"""A complete space's distances. A large table is searched once on a host, and kept as a file."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from pipeline.jobs.context import Context
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver, search_distances
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.tables import capacity
from pipeline.tables.file import write_atomically
from pipeline.tables.locks import exclusive

QUICK_STATES = 2_000_000
"""A space of this size is searched in a moment."""


def distances_for(context: Context, puzzle: Puzzle, stop: StopFlag) -> DistanceSolver:
    def make() -> DistanceSolver:
        if puzzle.states <= QUICK_STATES:
            return DistanceSolver(puzzle, search_distances(puzzle, stop))
        capacity.require_memory(puzzle.states, f"the distances of {puzzle.shape}")
        distances = kept_distances(context.folder.path, puzzle, context.lease, stop)
        return DistanceSolver(puzzle, distances)

    return context.keep("distances", puzzle, make)


def kept_distances(folder: Path, puzzle: Puzzle, patience: float, stop: StopFlag) -> Array:
    """The file is the table, then the SHA-256 of the file's name and the table."""
    path = folder / f"{puzzle.shape}-{'.'.join(map(str, puzzle.goal))}.distances"
    if (distances := _read(path, puzzle.states)) is not None:
        return distances
    try:
        (locks := folder / ".locks").mkdir(parents=True, exist_ok=True)
    except OSError:
        return search_distances(puzzle, stop)
    with exclusive(locks / f"{path.name}.lock", patience, stop):
        if (distances := _read(path, puzzle.states)) is None:
            distances = search_distances(puzzle, stop)
            with suppress(OSError):  # the file only saves time
                write_atomically(path, [distances.data, _digest(path, distances)])
    return distances


def _read(path: Path, states: int) -> Array | None:
    with suppress(OSError), path.open("rb") as file:
        distances = np.empty(states, np.uint8)
        if file.readinto(distances.data) == states and file.read() == _digest(path, distances):
            return distances
    return None


def _digest(path: Path, distances: Array) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(distances.data)
    return digest.digest()
