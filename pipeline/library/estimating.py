"""A heuristic's values for states that a program holds, called for once or in a tight loop."""

import functools
import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pipeline import host
from pipeline.errors import InputError
from pipeline.library.display import Display
from pipeline.library.searching import KeptTables
from pipeline.library.states import Given
from pipeline.library.stopping import stoppably
from pipeline.search.arrays import Array, States
from pipeline.search.domain import Domain, Instance
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import (
    PREDICTIONS,
    Formula,
    files_to_run,
    leaves_of,
    parse,
    uses_tables,
)
from pipeline.search.plugins import Plugins
from pipeline.search.tables import LoadedTables, Workload
from pipeline.tables.choice import Room, tables_for

_ROWS_AT_ONCE = 1 << 16
"""Ctrl-C is heard between two of these."""


class Estimator:
    def __init__(self, domain: Domain, folder: KeptTables, display: Display) -> None:
        self._domain, self._folder, self._display = domain, folder, display
        # The host's free memory may change, but what `pdb` means to a model's features may not.
        self._tables = functools.cache(self._load)
        self._in_use = threading.RLock()

    def __call__(
        self, given: Given, heuristic: str | None, groups: tuple[str, ...], *, per_table: bool
    ) -> Array:
        formula = parse(self._domain, heuristic)
        for file in leaves_of([formula], PREDICTIONS):
            raise InputError(f"{file.name} may lack these states; only `check` takes it")
        readers = tuple(leaf for leaf in formula.leaves() if uses_tables(self._domain, [leaf]))
        if per_table and readers != (formula,):
            raise InputError("per_table goes with the heuristic pdb, by itself")
        if readers and not given.solvable.all():
            row = given.solvable.argmin()
            raise InputError(f"row {row} cannot reach the goal, so no table has a value for it")
        with self._in_use:
            tables = self._tables(readers, groups) if readers or groups else None
            of = tables.per_table if tables and per_table else self._evaluator(formula, tables)
            starts = range(0, max(len(given.states), 1), _ROWS_AT_ONCE)
            return np.concatenate([of(given.states[n : n + _ROWS_AT_ONCE]) for n in starts])

    @functools.cached_property
    def _instance(self) -> Instance:
        return self._domain.instance(str(self._domain.goal))

    def _evaluator(
        self, formula: Formula, tables: LoadedTables | None
    ) -> Callable[[States], Array]:
        estimates = Estimates(self._domain, [formula], tables, Plugins(files_to_run([formula])))

        def evaluate(states: States) -> Array:
            leaf = functools.partial(estimates, self._instance, states)
            return np.asarray(formula.evaluate(leaf), np.float64)

        return evaluate

    def _load(self, readers: tuple[Formula, ...], groups: tuple[str, ...]) -> LoadedTables | None:
        folder = replace(self._folder, threads=host.cores())

        def load() -> LoadedTables | None:
            tables = tables_for(self._domain, readers, groups, Room(folder.path, 1), Workload())
            return folder.loaded(self._domain, tables.without_alternatives(), bars.show_build)

        with self._display.bars() as bars:
            return stoppably(load)
