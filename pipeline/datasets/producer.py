"""Store a dataset, in short transactions that any later command can carry on from."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection

from db import catalog
from db.catalog import Record
from db.engine import Database
from pipeline import __version__
from pipeline.datasets import sources
from pipeline.datasets.sources import Source
from pipeline.datasets.splits import buckets_of
from pipeline.errors import InputError
from pipeline.search.domains.registry import load_world
from pipeline.search.plugins import Plugins
from pipeline.search.world import World

LONGEST_NAME = 200

_FIRST_CHUNK = 100
_CHUNK_CHARACTERS = 1_000_000
_DIGESTS = {"source_sha256": "the instances differ", "world_sha256": "the problem differs"}


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(f"a dataset's name must be 1 to {LONGEST_NAME} printable characters")


def to_extend(database: Database, name: str, source: Source) -> Record | None:
    """The dataset of that name if it is smaller than `source`, which must then begin with it."""
    with database.read() as connection:
        dataset = catalog.find_dataset(connection, name)
    if not dataset or dataset.size >= source.size:
        return None
    require_same(name, dataset._asdict(), _settings(source, dataset.size))
    return dataset


def register(
    connection: Connection, name: str, source: Source, smaller: Record | None = None
) -> Record:
    """`smaller` comes from `to_extend`, which may take too long for a transaction."""
    wanted, notes = _settings(source, source.size), "; ".join(source.notes) or None
    if smaller:
        dataset = catalog.extend_dataset(connection, smaller, notes=notes, **wanted)
    else:
        dataset = catalog.ensure_dataset(
            connection, name, source.world.dumps(), version=__version__, notes=notes, **wanted
        )
    require_same(name, dataset._asdict(), wanted)
    return dataset


def _settings(source: Source, size: int) -> dict[str, Any]:
    """Those of a dataset that holds the first `size` instances of `source`."""
    return {
        "domain": source.world.domain,
        "puzzle": source.world.puzzle,
        "goal": source.world.goal,
        "source": source.kind,
        "size": size,
        "seed": source.seed,
        "source_sha256": source.sha256(size),
        "world_sha256": hashlib.sha256(source.world.dumps().encode()).hexdigest(),
    }


def require_same(name: str, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    changed = [k for k, v in wanted.items() if stored[k] != v and None not in (stored[k], v)]
    readable = [f"{key} {stored[key]}, not {wanted[key]}" for key in changed if key not in _DIGESTS]
    if changed:
        differences = "; ".join(readable or [_DIGESTS[key] for key in changed])
        grows = set(changed) - {"source_sha256"} == {"size"} and wanted["size"] > stored["size"]
        raise InputError(
            f"dataset {name!r} exists with other settings ({differences}); "
            f"{'add --extend, ' * grows}choose another name, or remove it with `hstar remove`"
        )


def store(
    database: Database, dataset: Record, source: Source, report: Callable[[int], None]
) -> None:
    stored, chunk = dataset.stored, _FIRST_CHUNK
    while stored < source.size:
        states, *details = source.columns(stored, min(stored + chunk, source.size))
        columns = states, *details, buckets_of(source.world, states)
        with database.write() as connection:
            stored = catalog.append_instances(connection, dataset.id, stored, columns)
            if stored >= source.size:
                catalog.show_instances(connection, dataset.id, source.size)
        chunk = 1 + _CHUNK_CHARACTERS * len(states) // (1 + sum(map(len, states)))
        report(stored)


def world_of(connection: Connection, dataset: Record, plugins: Plugins) -> World:
    return load_world(catalog.world_definition(connection, dataset.id), plugins)


def source_of(dataset: Record, world: World) -> Source:
    """Make an interrupted dataset's source again."""
    if dataset.source == "all":
        return sources.every_state(world)
    if dataset.source == "sample":
        return sources.sample(world, dataset.size, dataset.seed)
    raise InputError(
        f"dataset {dataset.name!r} was interrupted while it was being stored; "
        "run its `hstar label` command again"
    )
