"""A complete space's distances. A large table is searched once on a host, and kept as a file."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from db.locks import Lock, made_once
from pipeline.datasets.producer import digest_of
from pipeline.jobs.context import Context
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain
from pipeline.search.space import Space
from pipeline.tables import capacity
from pipeline.tables.file import write_atomically

_QUICK_STATES, _QUICK_BYTES = 2_000_000, 100_000_000
MOST_STATES = 250_000_000
"""Every process holds a byte for each."""


def is_quick(space: Space) -> bool:
    """Whether all of it is searched in a moment."""
    most = min(_QUICK_STATES, _QUICK_BYTES // (len(space.moves) * len(space.goal)))
    return space.size is not None and space.size <= most


def distances_for(context: Context, domain: Domain, stop: StopFlag) -> Array:
    """Each state's distance from the goal, by its rank."""
    assert domain.space
    space, name = domain.space, f"{domain.name}-{digest_of(domain)[:32]}"

    def make() -> Array:
        if is_quick(space):
            return space.distances(stop)
        capacity.require_memory(space.rank_count, f"the distances of {domain.puzzle}")
        return kept_distances(context.folder.path / f"{name}.distances", space, context.lease, stop)

    return context.keep("distances", domain.dumps(), make)


def kept_distances(path: Path, space: Space, patience: float, stop: StopFlag) -> Array:
    """The file is the table, then the SHA-256 of the file's name and the table."""
    made: list[Array] = []

    def make() -> Array:
        made.append(distances := space.distances(stop))
        write_atomically(path, [distances.data, _digest(path, distances)])
        return distances

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = Lock(path.with_name(f".{path.name}.lock"), patience)
        return made_once(lock, lambda: _read(path, space.rank_count), make, stop.raise_if_set)
    except OSError:  # the file only saves time
        return made[0] if made else space.distances(stop)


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
