"""Heuristics' values as columns of an export."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from db import catalog
from db.engine import Database
from pipeline import host
from pipeline.checks import predictions
from pipeline.checks.predictions import Spool
from pipeline.datasets.producer import domain_of
from pipeline.jobs.edits import follow_edits
from pipeline.jobs.naming import GivenHeuristic, named_heuristics
from pipeline.jobs.submit import require_room
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import PREDICTIONS, Formula, files_to_run, leaves_of
from pipeline.search.plugins import Plugins
from pipeline.search.tables import TableSpec, Workload
from pipeline.settings import Settings
from pipeline.tables.choice import Room, tables_for
from pipeline.tables.folder import TableFolder

ESTIMATE = {b"hstar": b"estimate"}
"""The metadata of such a column."""


class EstimateColumns:
    def __init__(
        self,
        domain: Domain,
        formulas: dict[str, Formula],
        estimates: Estimates,
        files: dict[Formula, Spool],
    ) -> None:
        self._domain, self._estimates, self._files = domain, estimates, files
        self.formulas = formulas
        """By the name of each column."""

    def added_to(self, table: pa.Table) -> pa.Table:
        """No table has an entry for an unsolvable state of a puzzle, so no heuristic gets one."""
        states, space = table["state"].to_pylist(), self._domain.space
        has_value = space.solvable(space.read(states)) if space and states else np.ones(len(states))
        rows = np.flatnonzero(has_value)
        leaf = functools.cache(functools.partial(self._leaf, [states[row] for row in rows]))
        for name, formula in self.formulas.items():
            values = np.full(len(states), np.nan)
            if len(rows):
                values[rows] = formula.evaluate(leaf)
            column = pa.array(values, mask=~np.isfinite(values))
            table = table.append_column(pa.field(name, pa.float64(), metadata=ESTIMATE), column)
        return table

    def _leaf(self, states: Sequence[str], leaf: Formula) -> Array:
        domain = self._domain
        if leaf.kind == PREDICTIONS:
            return np.array(self._files[leaf].values(states), np.float64)
        if domain.space:
            return self._estimates(domain.instance(states[0]), domain.space.read(states), leaf)
        return np.array([self._of_start(state, leaf) for state in states])

    def _of_start(self, state: str, leaf: Formula) -> float:
        """A search counts in its own units, and the profit that is lost where it maximises."""
        instance = self._domain.instance(state)
        value = float(self._estimates(instance, instance.start[None], leaf)[0])
        won = instance.stake(instance.start) - value if self._domain.maximises else value
        return won / instance.scale


@contextmanager
def estimate_columns(
    settings: Settings,
    database: Database,
    name: str,
    heuristics: Sequence[GivenHeuristic],
    groups: Sequence[str],
    report: Callable[[TableSpec, float], None],
) -> Iterator[EstimateColumns | None]:
    """`pdb` is what it would be in a check. Missing tables are built here, as `report` hears."""
    if not (heuristics or groups):
        yield None
        return
    if not database.is_read_only:
        follow_edits(database, name, Plugins(settings.plugins))
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        domain = domain_of(connection, dataset.id, Plugins(settings.plugins))
        labelled_with = catalog.labelling_of(connection, dataset.id).patterns
    by_name = {each.name: each.formula for each in named_heuristics(domain, heuristics)}
    formulas, room = list(by_name.values()), Room(settings.tables, 1)
    tables = tables_for(domain, formulas, groups, room, Workload(0), labelled_with)
    require_room(replace(settings, broker=None), tables := tables.without_alternatives())
    loaded = TableFolder(settings.tables, host.cores()).loaded(domain, tables, report)
    plugins = Plugins(settings.allowing(files_to_run(formulas)).plugins)
    with ExitStack() as stack:
        files = {
            leaf: stack.enter_context(predictions.spooled(leaf.path, domain))
            for leaf in leaves_of(formulas, PREDICTIONS)
        }
        yield EstimateColumns(domain, by_name, Estimates(domain, formulas, loaded, plugins), files)
