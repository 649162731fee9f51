"""Other datasets that a new one draws on, such as a pool of labelled states."""

import numpy as np

from db import catalog, labels
from db.engine import Database
from db.records import Dataset
from pipeline.errors import InputError
from pipeline.search.arrays import States
from pipeline.search.domain import Domain
from pipeline.search.space import Space


class Pool:
    """States whose depths jobs have already proven."""

    def __init__(self, database: Database, name: str, domain: Domain, space: Space) -> None:
        self.name, self._space, self._database = name, space, database
        with self._database.read() as connection:
            dataset = require_alike(catalog.whole_dataset(connection, name), domain)
            statuses = labels.by_status(connection, name)
        if dataset.goal != domain.goal:
            raise InputError(f"dataset {name!r} has another goal, so its depths do not apply")
        if "pending" in statuses:
            raise InputError(f"dataset {name!r} is not all labelled; see `hstar resume`")
        self.deepest = int(statuses["optimal"].most) if "optimal" in statuses else 0
        # A limit stops the states that are hard for their depth, which leaves a biased rest.
        self.is_uniform = dataset.source in ("sample", "all") and "limit" not in statuses

    def states_at(self, depth: int) -> States:
        with self._database.read() as connection:
            parts = labels.states_at(connection, self.name, depth)
            states = list(map(self._space.read, parts))
        return np.concatenate([self._space.read([]), *states])


def require_alike(dataset: Dataset, domain: Domain) -> Dataset:
    if (dataset.domain, dataset.puzzle) != (domain.name, domain.puzzle):
        raise InputError(f"dataset {dataset.name!r} is of {dataset.puzzle}, not {domain.puzzle}")
    return dataset
