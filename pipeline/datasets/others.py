"""Other datasets that a new one draws on, such as a pool of labelled boards."""

import numpy as np

from db import catalog, labels
from db.catalog import Record
from db.migrate import open_database
from pipeline.errors import InputError
from pipeline.search.arrays import Boards
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import from_states


class Pool:
    """Boards whose depths jobs have already proven."""

    def __init__(self, address: str, name: str, domain: TileDomain) -> None:
        self.name, self._cells, self._database = name, domain.tiles.cells, open_database(address)
        with self._database.read() as connection:
            dataset = require_alike(catalog.dataset_named(connection, name), domain)
            statuses = labels.by_status(connection, name)
        if dataset.goal != domain.goal:
            raise InputError(f"dataset {name!r} has another goal, so its depths do not apply")
        if "pending" in statuses:
            raise InputError(f"dataset {name!r} is not all labelled; see `hstar resume`")
        self.deepest = int(statuses["optimal"].most) if "optimal" in statuses else 0
        # A limit stops the boards that are hard for their depth, which leaves a biased rest.
        self.is_uniform = dataset.source in ("sample", "all") and "limit" not in statuses

    def boards_at(self, depth: int) -> Boards:
        with self._database.read() as connection:
            parts = labels.states_at(connection, self.name, depth)
            boards = [from_states(states, self._cells) for states in parts]
        return np.concatenate([np.empty((0, self._cells), np.uint8), *boards])


def require_alike(dataset: Record, domain: Domain) -> Record:
    if (dataset.domain, dataset.puzzle) != (domain.name, domain.puzzle):
        raise InputError(f"dataset {dataset.name!r} is of {dataset.puzzle}, not {domain.puzzle}")
    if dataset.stored < dataset.size:
        raise InputError(f"dataset {dataset.name!r} is not all stored; see `hstar resume`")
    return dataset
