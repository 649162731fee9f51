"""A heuristic's values for states that a program holds, whether it asks once or in a tight loop."""

import functools
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from pipeline.errors import InputError
from pipeline.library.display import Display
from pipeline.library.keywords import cores
from pipeline.library.searching import KeptTables
from pipeline.library.states import GivenStates
from pipeline.library.stopping import run_stoppably
from pipeline.search.arrays import Array, States
from pipeline.search.control import StopFlag
from pipeline.search.domain import Domain, Instance
from pipeline.search.estimates import Estimates, Evaluate
from pipeline.search.formulas import (
    PREDICTIONS,
    Formula,
    files_to_run,
    leaves_of,
    parse,
    uses_tables,
)
from pipeline.search.plugins import Plugins
from pipeline.search.tables import LoadedTables, TableSet, Workload
from pipeline.tables.choice import Room, tables_for

_ROWS_AT_ONCE = 1 << 16
"""Ctrl-C is heard between two of these."""


class Estimator:
    def __init__(self, domain: Domain, folder: KeptTables, display: Display) -> None:
        self._domain, self._folder, self._display = domain, folder, display
        # Chosen once, or a model's features would change with the host's free memory.
        self._choice = functools.cache(self._choose)
        self._reader = functools.cache(self._load)
        self._in_use = threading.RLock()

    def __call__(
        self,
        given: GivenStates,
        heuristic: str | None,
        groups: tuple[str, ...],
        per_table: bool,
        workers: int | None,
    ) -> Array:
        formula = parse(self._domain, heuristic)
        for file in leaves_of([formula], PREDICTIONS):
            raise InputError(f"{file.name} may lack these states; only `check` takes it")
        lookups = tuple(leaf for leaf in formula.leaves() if uses_tables(self._domain, [leaf]))
        if per_table and lookups != (formula,):
            raise InputError("per_table goes with the heuristic pdb, by itself")
        if lookups and not given.solvable.all():
            row = given.solvable.argmin()
            raise InputError(f"row {row} cannot reach the goal, so no table has a value for it")
        starts = range(0, max(len(given.states), 1), _ROWS_AT_ONCE)
        parts = [given.states[start : start + _ROWS_AT_ONCE] for start in starts]
        # Only tables are slow enough to need threads, and each thread has a reader of its own.
        threads = min(cores(workers), len(parts)) if parts[1:] and lookups == (formula,) else 1
        with self._in_use:
            chosen = self._choice(lookups, groups) if lookups or groups else TableSet()
            loaded = [self._reader(chosen, thread) for thread in range(threads)]
            each = [t.per_table if t and per_table else self._evaluator(formula, t) for t in loaded]
            if threads == 1:
                return np.concatenate(list(map(each[0], parts)))
            return np.concatenate(run_stoppably(lambda: _on_threads(each, parts)))

    @functools.cached_property
    def _instance(self) -> Instance:
        return self._domain.instance(str(self._domain.goal))

    def _evaluator(self, formula: Formula, tables: LoadedTables | None) -> Evaluate:
        estimates = Estimates(self._domain, [formula], tables, Plugins(files_to_run([formula])))

        def evaluate(states: States) -> Array:
            leaf = functools.partial(estimates, self._instance, states)
            return np.asarray(formula.evaluate(leaf), np.float64)

        return evaluate

    def _choose(self, lookups: tuple[Formula, ...], groups: tuple[str, ...]) -> TableSet:
        room = Room(self._folder.path, 1)
        tables = run_stoppably(lambda: tables_for(self._domain, lookups, groups, room, Workload()))
        return tables.without_alternatives()

    def _load(self, tables: TableSet, _thread: int) -> LoadedTables | None:
        """`_thread` is only a key of the cache, so that each thread gets its own reader."""
        if not tables.every:
            return None
        folder = replace(self._folder, threads=cores())
        with self._display.bars() as bars:
            return run_stoppably(lambda: folder.loaded(self._domain, tables, bars.show_build))


def _on_threads(readers: Sequence[Evaluate], parts: Sequence[States]) -> list[Array]:
    """Each reader takes its share of the parts, on a thread of its own."""
    stop, step = StopFlag(), len(readers)

    def read(first: int) -> list[Array]:
        return [readers[first](part) for part in parts[first::step] if not stop.is_set()]

    with ThreadPoolExecutor(step) as pool:
        shares = list(pool.map(read, range(step)))
    stop.raise_if_set()
    return [shares[place % step][place // step] for place in range(len(parts))]
