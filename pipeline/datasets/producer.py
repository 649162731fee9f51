"""Store a dataset, in short transactions that any later command can carry on from."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection

from db import answers, catalog, evidence
from db.engine import Database
from db.records import Dataset
from pipeline import __version__
from pipeline.datasets import sources
from pipeline.datasets.sources import Source
from pipeline.datasets.splits import buckets_of
from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import load_domain
from pipeline.search.plugins import Plugins
from pipeline.tables import capacity

LONGEST_NAME = 200

_LEAST_BYTES_BESIDE_STATE = 120
_FIRST_CHUNK = 100
_COMPARED_AT_ONCE = 1000
_CHUNK_CHARACTERS = 1_000_000
_SOLUTION = "given_solution", "move_convention"
_DIGESTS = {"source_sha256": "the instances differ", "world_sha256": "the problem differs"}


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(f"a dataset's name must be 1 to {LONGEST_NAME} printable characters")


def as_stored(dataset: Dataset | None, source: Source) -> Source:
    """Version 0.1.0 knew fewer headings, so its dataset may lack the answers in its file."""
    if not (dataset and dataset.version == "0.1.0" and dataset.source_sha256 and source.sha256):
        return source
    if dataset.source_sha256 == source.sha256 or dataset.size > source.size:
        return source
    for unread in (_SOLUTION, (*_SOLUTION, "expected_cost")):
        bare = sources.without(source, *unread)
        if sources.digest_of_first(dataset.size, bare.columns) == dataset.source_sha256:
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


def _require_same_beginning(database: Database, dataset: Dataset, source: Source) -> None:
    """Ids are not compared: an instance from a file may take that file's name among several."""
    if dataset.stored < dataset.size:
        raise InputError(
            f"dataset {dataset.name!r} is not all stored; finish it before extending it"
        )
    for start in range(0, dataset.size, _COMPARED_AT_ONCE):
        stop = min(start + _COMPARED_AT_ONCE, dataset.size)
        with database.read() as connection:
            stored = evidence.labels_between(connection, dataset.id, start + 1, stop)
            labelling = catalog.labelling_of(connection, dataset.id)
            given = answers.between(
                connection, dataset.id, labelling.id, range(start + 1, stop + 1)
            )
        solutions = {each.number: each.given_solution for each in given}
        for old, new in zip(stored, map(NewInstance, *source.columns(start, stop)), strict=True):
            is_same = (old.state, old.expected_cost) == (new.state, new.expected_cost)
            if not is_same or solutions.get(old.number) != new.given_solution:
                raise InputError(
                    f"the instances differ from those of dataset {dataset.name!r} at number "
                    f"{old.number}; --extend adds rows only after the same ones"
                )


def require_disk(database: Database, source: Source, stored: int) -> None:
    """A server's disk cannot be seen from here."""
    if database.file and (missing := source.size - stored) > _COMPARED_AT_ONCE:
        states = source.columns(0, _FIRST_CHUNK)[0]
        # A state is stored in its row and again in an index.
        size = missing * (2 * sum(map(len, states)) // len(states) + _LEAST_BYTES_BESIDE_STATE)
        capacity.require_disk(size, database.file.parent, f"storing {missing:,} instances")


def register(
    connection: Connection, name: str, source: Source, smaller: Dataset | None = None
) -> Dataset:
    """`smaller` comes from `to_extend`, which may take too long for a transaction."""
    wanted, notes = _settings(source), "; ".join(source.notes) or None
    if smaller:
        dataset = catalog.extend_dataset(connection, smaller, notes=notes, **wanted)
    else:
        dataset = catalog.ensure_dataset(
            connection, name, source.domain.dumps(), version=__version__, notes=notes, **wanted
        )
    require_same(name, dataset._asdict(), wanted)
    return dataset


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
    database: Database, dataset: Dataset, source: Source, report: Callable[[int], None]
) -> None:
    stored, chunk = dataset.stored, _FIRST_CHUNK
    while stored < source.size:
        values = source.columns(stored, min(stored + chunk, source.size))
        named, states = zip(NewInstance._fields, values, strict=True), values[0]
        columns = {name: each for name, each in named if each.count(None) < len(each)}
        columns["bucket"] = buckets_of(source.domain, states)
        with database.write() as connection:
            stored = catalog.append_instances(connection, dataset.id, stored, columns)
            if stored >= source.size:
                catalog.show_instances(connection, dataset.id, source.size)
        chunk = 1 + _CHUNK_CHARACTERS * len(states) // (1 + sum(map(len, states)))
        report(stored)


def domain_of(connection: Connection, dataset_id: int, plugins: Plugins | None = None) -> Domain:
    return load_domain(catalog.domain_definition(connection, dataset_id), plugins)


def source_of(dataset: Dataset, domain: Domain) -> Source:
    """Make an interrupted dataset's source again."""
    if dataset.source == "all":
        return sources.every_state(domain)
    if dataset.source == "sample":
        return sources.sample(domain, dataset.size, dataset.seed or 0)
    raise InputError(
        f"dataset {dataset.name!r} was interrupted while it was being stored; "
        "run its `hstar label` command again"
    )
