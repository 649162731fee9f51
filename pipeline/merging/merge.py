"""A merge from start to end. All the stores are compared before any row is written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache

from db.copying import Origin
from db.engine import Database
from db.errors import EmptyStoreError
from db.migrate import open_database
from pipeline.errors import InputError
from pipeline.merging import parts
from pipeline.merging.checks import copy_checks
from pipeline.merging.datasets import Joining
from pipeline.merging.outcome import Merged
from pipeline.merging.parts import Description, Part
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import load_domain
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings

# Each page of rows touches the whole index of states, so SQLite should keep that in memory, and
# let several versions of it gather in the log before it writes one to the file.
_FOR_BULK = "PRAGMA cache_size = -64000", "PRAGMA wal_autocheckpoint = 50000"


def merge(
    settings: Settings,
    addresses: Sequence[str],
    names: Sequence[str],
    *,
    extends: bool,
    report: Callable[[int, int], None],
) -> Merged:
    """With no `names`, it takes every dataset and the checks of complete spaces.

    `report` hears how many rows are done, and of how many.
    """
    if not addresses:
        raise InputError("give the databases to merge")
    notes: list[str] = []
    origins = list(_open(settings.db, addresses, notes))
    found = {origin: _chosen(origin, names) for origin in origins}
    every = [part for each in found.values() for part in each]
    for unknown in sorted(set(names) - {part.dataset.name for part in every}):
        raise InputError(f"none of these databases has a dataset {unknown!r}")
    if not origins:
        raise InputError(f"there is nothing to merge: {notes[0]}")
    _require_alike(settings.db, every, extends=extends)

    @lru_cache(1)  # a large map is slow to load
    def domain_of(definition: str) -> Domain:
        plugins = Plugins(settings.plugins)
        return load_domain(definition, plugins).loaded_from(plugins)

    for part in {part.dataset.name: part for part in every}.values():
        with closing(part.origin):
            domain_of(part.definition())  # to learn now if a plug-in is missing
    done, total = 0, sum(part.dataset.stored * (1 + len(part.experiments)) for part in every)

    def advance(rows: int) -> None:
        nonlocal done
        report(done := done + rows, total)

    with closing(open_database(settings.db, create=True)) as database:
        database.begin_connections_with(_FOR_BULK if database.file else ())
        joinings = {
            name: Joining(database, name, extends=extends)
            for name in dict.fromkeys(part.dataset.name for part in every)
        }
        try:
            for origin, held in found.items():
                with closing(origin):
                    for part in held:
                        joinings[part.dataset.name].add(part, domain_of(part.definition()), advance)
                    notes += () if names else copy_checks(database, origin, None, None)
        except InputError:
            _finish(joinings.values())  # what came before the refusal stands
            raise
        _finish(joinings.values())
        notes += (note for each in joinings.values() for note in each.notes)
        return Merged([each.outcome() for each in joinings.values()], list(dict.fromkeys(notes)))


def _finish(joinings: Iterable[Joining]) -> None:
    for each in joinings:
        each.finish()


def _open(target: str, addresses: Sequence[str], notes: list[str]) -> Iterator[Origin]:
    """No store is left connected, since there may be more than a process can have open."""
    own = Database(target)
    for address in dict.fromkeys(addresses):
        with closing(Origin(address)) as origin:
            is_same_file = own.file and origin.file and own.file.resolve() == origin.file.resolve()
            if is_same_file or origin.name == own.name:
                notes.append(f"{origin.name} is the store that is merged into")
            elif origin.is_empty:
                notes.append(f"{origin.name} is empty")
            else:
                yield origin


def _chosen(origin: Origin, names: Sequence[str]) -> list[Part]:
    with closing(origin):
        return [part for part in parts.parts_in(origin) if not names or part.dataset.name in names]


def _require_alike(target: str, every: Sequence[Part], *, extends: bool) -> None:
    first: dict[str, Description] = {}
    with (
        suppress(EmptyStoreError),
        closing(open_database(target)) as database,
        database.read() as connection,
    ):
        first = parts.described_in(database.name, connection)
    for part in every:
        other = first.setdefault(part.dataset.name, part.description)
        part.description.require_like(other, extends=extends)
