"""Store a dataset, in short transactions that any later command can carry on from."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from sqlalchemy import Connection

from db import catalog, shards, storing
from db.engine import Database
from db.records import Dataset
from db.shards import WHOLE, Shard
from pipeline import __version__
from pipeline.datasets import sources, spool, walks
from pipeline.datasets.sources import Source
from pipeline.datasets.splits import buckets_of
from pipeline.errors import InputError
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import load_domain
from pipeline.search.plugins import Plugins
from pipeline.tables import capacity

_LONGEST_NAME = 200
IDENTITY = "state", "expected_cost", "given_solution"
"""What makes two instances the same. An id may come from a file's name, and so may differ."""

_LEAST_BYTES_BESIDE_STATE = 120
_FIRST_CHUNK = 100
_BLOCKS_AT_ONCE = 50
_COMPARED_AT_ONCE = 1000
_CHUNK_CHARACTERS = 1_000_000
_SOLUTION = "given_solution", "move_convention"
_DIGESTS = {"source_sha256": "the instances differ", "world_sha256": "the problem differs"}


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise InputError(f"a dataset's name must be 1 to {_LONGEST_NAME} printable characters")


def as_stored(dataset: Dataset | None, source: Source) -> Source:
    """The source as that dataset has it: release 0.1.0 read fewer columns of a file."""
    if not (dataset and dataset.version == "0.1.0" and dataset.source_sha256 and source.sha256):
        return source
    if dataset.source_sha256 == source.sha256 or dataset.size > source.size:
        return source
    for unread in (_SOLUTION, (*_SOLUTION, "expected_cost")):
        bare = source.without(*unread)
        if bare.digest_of_first(dataset.size) == dataset.source_sha256:
            return bare
    return source


def to_extend(database: Database, name: str, source: Source) -> Dataset | None:
    """The dataset of that name if it is smaller than `source`, which must then begin with it."""
    with database.read() as connection:
        dataset = catalog.find_dataset(connection, name)
    if not dataset or dataset.size >= source.size:
        return None
    unchanged = _settings(source) | {"size": dataset.size, "source_sha256": None}
    require_same(name, dataset._asdict(), unchanged)
    if dataset.source_sha256:
        _require_same_beginning(database, dataset, source)
    return dataset


def require_all_stored(connection: Connection, dataset: Dataset) -> None:
    if shards.unfinished(connection, dataset):
        raise InputError(
            f"dataset {dataset.name!r} is not all stored; finish it before extending it"
        )


def _require_same_beginning(database: Database, dataset: Dataset, source: Source) -> None:
    with database.read() as connection:
        require_all_stored(connection, dataset)
    for start in range(0, dataset.size, _COMPARED_AT_ONCE):
        stop = min(start + _COMPARED_AT_ONCE, dataset.size)
        with database.read() as connection:
            held = storing.held_among(connection, dataset.id, range(start + 1, stop + 1), *IDENTITY)
        given = list(source.entries(start, stop))
        for number, *old in sorted(map(tuple, held)):
            if old != [getattr(given[number - start - 1], name) for name in IDENTITY]:
                raise InputError(
                    f"the instances differ from those of dataset {dataset.name!r} at number "
                    f"{number}; --extend adds rows only after the same ones"
                )


def require_disk(database: Database, source: Source, shard: Shard, stored: int) -> None:
    """A server's disk cannot be seen from here."""
    if database.file and (missing := source.size // shard.parts - stored) > _COMPARED_AT_ONCE:
        states = source.states(0, _FIRST_CHUNK)
        # A state is stored in its row and again in an index.
        size = missing * (2 * sum(map(len, states)) // len(states) + _LEAST_BYTES_BESIDE_STATE)
        capacity.require_disk(size, database.file.parent, f"storing {missing:,} instances")


def register(
    connection: Connection,
    name: str,
    source: Source,
    smaller: Dataset | None = None,
    shard: Shard = WHOLE,
) -> Dataset:
    """Make the dataset, extend `smaller` (see `to_extend`), or find it with the same settings."""
    wanted, notes = _settings(source), "; ".join(source.notes) or None
    if smaller:
        dataset = catalog.extend_dataset(connection, smaller, notes=notes, **wanted)
    else:
        dataset = catalog.ensure_dataset(
            connection, name, source.domain.dumps(), version=__version__, notes=notes, **wanted
        )
    require_same(name, dataset._asdict(), wanted)
    dataset = storing.lock(connection, dataset.id)
    start = shards.reached(connection, dataset, shard)
    if dataset.lacks or shard != WHOLE:
        shards.record(connection, dataset, shard, start, wanted=source.size)
    if source.blocks:
        _keep_blocks(connection, dataset, source.blocks, shard.ranges(start, source.size))
    return catalog.dataset_by_id(connection, dataset.id)


def _keep_blocks(
    connection: Connection, dataset: Dataset, blocks: spool.Blocks, ranges: Iterable[range]
) -> None:
    """In the transaction that makes or extends the dataset, so that it can always be completed."""
    kept = storing.kept_blocks(connection, dataset.id)
    missing = (place for place in spool.blocks_under(ranges) if place not in kept)
    while some := [(place, blocks(place)) for place in islice(missing, _BLOCKS_AT_ONCE)]:
        storing.keep_blocks(connection, dataset.id, some)


def digest_of(domain: Domain) -> str:
    return hashlib.sha256(domain.dumps().encode()).hexdigest()


def _settings(source: Source) -> dict[str, Any]:
    return {
        "domain": source.domain.name,
        "puzzle": source.domain.puzzle,
        "goal": source.domain.goal,
        "source": source.kind,
        "size": source.size,
        "seed": source.seed,
        "source_sha256": source.sha256,
        "world_sha256": digest_of(source.domain),
    }


def differences(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, str]:
    """How the two differ, in words, by setting. A digest is named only if nothing else is."""
    changed = [k for k, v in wanted.items() if stored[k] != v and None not in (stored[k], v)]
    readable = {k: f"{k} {stored[k]}, not {wanted[k]}" for k in changed if k not in _DIGESTS}
    return readable or {key: _DIGESTS[key] for key in changed}


def require_same(name: str, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    if changed := differences(stored, wanted):
        is_only_size = (
            changed.keys() == {"size"} and stored["world_sha256"] == wanted["world_sha256"]
        )
        grows = is_only_size and wanted["size"] > stored["size"]
        raise InputError(
            f"dataset {name!r} exists with other settings ({'; '.join(changed.values())}); "
            f"{'add --extend, ' * grows}choose another name, or remove it with `hstar remove`"
        )


def store(
    database: Database,
    dataset: Dataset,
    source: Source,
    report: Callable[[int], None],
    shard: Shard = WHOLE,
) -> None:
    """Store the shard's missing instances. `report` hears how far along the source that has got."""
    with database.read() as connection:
        start, chunk = shards.reached(connection, dataset, shard), _FIRST_CHUNK
    while start < source.size:
        ranges = list(_first(chunk, shard.ranges(start, source.size)))
        numbers = [place + 1 for place in chain(*ranges)]
        stop = ranges[-1].stop if len(numbers) == chunk else source.size
        columns: dict[str, Sequence[Any]] = {"number": numbers}
        if numbers:
            columns |= source.read(ranges)
            columns["bucket"] = buckets_of(source.domain, states := columns["state"])
            chunk = 1 + _CHUNK_CHARACTERS * len(states) // (1 + sum(map(len, states)))
        with database.write(foreign_keys=False) as connection:  # `append` checks the key
            start = storing.append(connection, dataset.id, shard, range(start, stop), columns)
            if shard == WHOLE and start >= source.size:  # though another command has extended it
                catalog.show_instances(connection, dataset.id, source.size)
        report(start)


def _first(count: int, ranges: Iterable[range]) -> Iterator[range]:
    for each in ranges:
        yield each[:count]
        if (count := count - len(each)) <= 0:
            return


def domain_of(connection: Connection, dataset_id: int, plugins: Plugins | None = None) -> Domain:
    return load_domain(catalog.domain_definition(connection, dataset_id), plugins)


def complete(database: Database, dataset: Dataset, plugins: Plugins) -> None:
    """Store the rest of whatever `label` began to store here."""
    with database.read() as connection:
        if not (stored_shards := shards.unfinished(connection, dataset)):
            return
        domain = domain_of(connection, dataset.id, plugins)
    try:
        for each in stored_shards:
            source = replace(_source_of(database, dataset, domain), size=each.wanted)
            store(database, dataset, source, lambda _: None, each.shard)
    except InputError:
        with database.read() as connection:  # another command may have finished, and tidied up
            if shards.unfinished(connection, catalog.dataset_by_id(connection, dataset.id)):
                raise


def _source_of(database: Database, dataset: Dataset, domain: Domain) -> Source:
    if dataset.source == "all":
        return sources.every_state(domain)
    if dataset.source == "sample":
        return sources.sample(domain, dataset.size, dataset.seed or 0)
    if settings := walks.settings_in(dataset.source):
        return walks.walks(domain, dataset.size, dataset.seed or 0, *settings)

    def block(place: int) -> bytes:
        with database.read() as connection:
            if data := storing.kept_block(connection, dataset.id, place):
                return data
        raise InputError(  # release 0.1.0 kept none
            f"dataset {dataset.name!r} was interrupted while it was being stored; "
            "run its `hstar label` command again"
        )

    return Source(domain, dataset.source, dataset.size, spool.reader(block))
