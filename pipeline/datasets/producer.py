"""Store a dataset, in short transactions that any later command can carry on from."""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection

from db import catalog
from db.catalog import Record
from db.engine import Database
from pipeline import __version__
from pipeline.datasets import sources
from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.puzzle import Puzzle

LONGEST_NAME = 200

_CHUNK = 20_000


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(f"a dataset's name must be 1 to {LONGEST_NAME} printable characters")


def settings_of(puzzle: Puzzle, source: Source) -> dict[str, Any]:
    """All that makes a dataset the one it is."""
    return {
        "puzzle": puzzle.shape,
        "goal": notation.to_state(puzzle.goal),
        "source": source.kind,
        "size": source.size,
        "seed": source.seed,
        "source_sha256": source.sha256,
    }


def require_same(name: str, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    differences = [
        "the file's boards differ"
        if key == "source_sha256"
        else f"{key} {stored[key]}, not {value}"
        for key, value in wanted.items()
        if stored[key] != value and (key == "tiles" or None not in (stored[key], value))
    ]
    if differences:
        raise InputError(
            f"dataset {name!r} exists with other settings ({'; '.join(differences)}); "
            "choose another name, or remove it with `hstar remove`"
        )


def register(connection: Connection, name: str, puzzle: Puzzle, source: Source) -> Record:
    wanted = settings_of(puzzle, source)
    dataset = catalog.ensure_dataset(connection, name, version=__version__, **wanted)
    require_same(name, dataset._asdict(), wanted)
    return dataset


def store(
    database: Database, dataset: Record, source: Source, report: Callable[[int], None]
) -> None:
    stored = dataset.stored
    while stored < source.size:
        states = source.states(stored, min(stored + _CHUNK, source.size))
        with database.write() as connection:
            stored = catalog.append_instances(connection, dataset.id, stored, states)
        report(stored)


def puzzle_of(dataset: Record) -> Puzzle:
    return notation.parse_puzzle(dataset.puzzle, dataset.goal)


def source_of(dataset: Record) -> Source:
    """Make an interrupted dataset's source again."""
    if dataset.source == "all":
        return sources.every_state(puzzle_of(dataset))
    if dataset.source == "sample":
        return sources.uniform_sample(puzzle_of(dataset), dataset.size, dataset.seed)
    raise InputError(
        f"dataset {dataset.name!r} was interrupted while its file was being stored; "
        "run its `hstar label` command again"
    )
