"""Keep a dataset apart from those that it excludes, in every orientation of a state."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from db import catalog, labels
from db.engine import Database
from db.records import Dataset
from pipeline.datasets.others import require_alike
from pipeline.datasets.producer import domain_of
from pipeline.datasets.splits import symmetric_fingerprints
from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.search.space import Space
from pipeline.text import listed

_LOOKED_UP_AT_ONCE = 500
_PAGE = 20_000
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


class Exclusion:
    """Filters instances by looking them up in the store, so it needs little memory."""

    def __init__(
        self, database: Database, name: str, excluded: Sequence[str], domain: Domain
    ) -> None:
        """What the dataset `name` holds already stays in it."""
        self._database = database
        with self._database.read() as connection:
            others = [require_alike(catalog.whole_dataset(connection, n), domain) for n in excluded]
            self._own = catalog.find_dataset(connection, name)
            # Another goal has other mirror images.
            unlike = [other for other in others if domain.space and other.goal != domain.goal]
            domains = [domain, *(domain_of(connection, other.id) for other in unlike)]
        self._ids = [other.id for other in others]
        self._spaces = [each.space for each in domains if each.space]

    def __call__(self, entries: Iterable[NewInstance]) -> Iterator[NewInstance]:
        entries = iter(entries)
        while chunk := list(islice(entries, _LOOKED_UP_AT_ONCE)):
            barred = self.barred([entry.state for entry in chunk])
            yield from (entry for entry in chunk if entry.state not in barred)

    def barred(self, states: list[str]) -> set[str]:
        images = [states]
        for space in self._spaces:
            images += map(space.write, space.images(space.read(states)))
        with self._database.read() as connection:
            taken = catalog.states_among(connection, self._ids, list(set().union(*images)))
            barred = {each[0] for each in zip(*images, strict=True) if not taken.isdisjoint(each)}
            if barred and self._own:
                barred -= catalog.states_among(connection, [self._own.id], list(barred))
        return barred


def require_apart(
    database: Database, dataset: Dataset, domain: Domain, added: Iterable[str]
) -> None:
    """An extension must not bring in what a dataset that excluded this one has drawn since."""
    with database.read() as connection:
        every = catalog.all_datasets(connection)
    if names := [other.name for other in every if dataset.name in _excluded_by(other)]:
        exclusion, added = Exclusion(database, dataset.name, names, domain), iter(added)
        while states := list(islice(added, _LOOKED_UP_AT_ONCE)):
            for state in exclusion.barred(states):
                raise InputError(
                    f"{listed(list(map(repr, names)))} excluded {dataset.name!r}, and holds "
                    f"{state}, which this would add; label more under another name, with --exclude"
                )


def suffix(excluded: Iterable[str]) -> str:
    """How a dataset's `source` ends."""
    return f" excluding {', '.join(map(repr, sorted(set(excluded))))}"


def reserved_states(connection: Connection, dataset: Dataset, space: Space) -> Array:
    """Sorted fingerprints of the states that the dataset's paths must not bring into an export.

    They are the instances on the other side of an exclusion, whichever dataset asked for it. Where
    the paths of the two meet, the excluded dataset keeps the state.
    """
    found = [np.empty(0, np.uint64)]
    for other in catalog.all_datasets(connection):
        is_excluded = other.name in _excluded_by(dataset)
        if other.puzzle == dataset.puzzle and (is_excluded or dataset.name in _excluded_by(other)):
            catalog.dataset_named(connection, other.name)  # a part of it would not do
            for first in range(1, other.shown + 1, _PAGE):
                span = first, first + _PAGE - 1
                page = labels.page_of(connection, other.name, ["state", "solution"], *span)
                states = space.read([state for state, _ in page])
                if is_excluded:
                    states = space.follow(states, [solution for _, solution in page]).states
                found.append(np.unique(symmetric_fingerprints(space, states)))
    return np.unique(np.concatenate(found))


def _excluded_by(dataset: Dataset) -> tuple[str, ...]:
    match = re.search(rf" excluding ({_QUOTED}(?:, {_QUOTED})*)$", dataset.source)
    return ast.literal_eval(f"({match[1]},)") if match else ()
