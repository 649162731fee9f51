"""Solve one instance at once, with no database."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain, Labeller
from pipeline.search.engines import Step
from pipeline.search.formulas import parse
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.pieces import solve_on_threads
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from pipeline.search.tables import NODES_PER_SECOND, TableSet, TableSpec, Workload
from pipeline.tables.capacity import memory_to_load, table_memory
from pipeline.tables.choice import Room, tables_for
from pipeline.tables.folder import TableFolder

_NODES_BEFORE_BUILDING = 100_000_000
_NODES_BEFORE_LOADING = 10_000_000
_LEAST_SPEED_UP = 6
"""Smaller tables are worth a try if they are this many times quicker to get."""
_SECONDS_TO_START, _LOADED_PER_SECOND = 0.05, 1e9


@dataclass(frozen=True)
class Single:
    domain: Domain
    method: Method
    groups: Sequence[str]
    """The pieces of each table, if the user chose them."""
    plugins: Plugins
    folder: TableFolder
    report: Callable[[TableSpec, float], None]

    def solve(self, state: str, limits: Limits, most_steps: int = 0) -> tuple[Outcome, list[Step]]:
        """The outcome, and a trace of up to `most_steps`."""
        domain, stop = self.domain, StopFlag()
        formulas, room = [parse(domain, self.method.heuristic)], Room(self.folder.path, 1)
        labeller = None if most_steps else domain.labellers.get(self.method.pair)
        is_solvable = domain.instance(state).solvable
        # A labeller needs no trial of the state, since it begins with small tables anyway.
        work = Workload(1, lambda: [] if labeller or not is_solvable else [state], limits)
        tables = tables_for(domain, formulas, self.groups, room, work)
        if not is_solvable:
            return Outcome("unsolvable", None, None, None, 0, 0, 0.0), []
        if labeller:
            return self._tuned(labeller, state, tables, limits), []
        loaded = self.folder.loaded(domain, tables.without_alternatives(), self.report)
        searcher = Searcher(domain, self.method, loaded, self.plugins)
        return searcher.solve(state, limits, stop), searcher.trace(state, limits, stop, most_steps)

    def _tuned(self, labeller: Labeller, state: str, tables: TableSet, limits: Limits) -> Outcome:
        outcome, threads = Outcome("limit", None, 0, None, 0, 0, 0.0), self.folder.threads
        for stage, patience in self._stages(tables):
            left = limits.after(outcome)
            nodes = min(filter(None, (left.max_nodes, patience)), default=None)
            allowed = replace(left, max_nodes=nodes)
            loaded = self.folder.loaded(self.domain, stage, self.report)
            make_solver, bound = partial(labeller, loaded, threads > 1), outcome.lower_bound or 0
            outcome = solve_on_threads(make_solver, state, bound, allowed, threads).after(outcome)
            if outcome.limit != "nodes" or limits.hit_by(outcome):
                break
        if outcome.limit == "nodes":  # it may have been the stage's own
            return outcome._replace(limit=limits.hit_by(outcome) or outcome.limit)
        return outcome

    def _stages(self, tables: TableSet) -> Iterator[tuple[TableSet, int | None]]:
        """Ever larger tables, each with a limit on nodes. Most searches need only small ones."""
        if tables.own and not self.groups:
            yield from reversed(list(self._smaller_than(tables.without_alternatives())))
        if tables.alternatives:
            must_build = self.folder.missing(tables.alternatives)
            patience = _NODES_BEFORE_BUILDING if must_build else _NODES_BEFORE_LOADING
            yield tables.without_alternatives(), patience
        yield tables, None

    def _smaller_than(self, tables: TableSet) -> Iterator[tuple[TableSet, int]]:
        """Ever smaller tables, each with the nodes that take as long as getting the one before."""
        databases = self.domain.pattern_databases()
        for smaller in (*databases.defaults(Workload()), databases.named((), completed=True)):
            seconds = self._seconds_to_get(tables)
            is_smaller = table_memory(smaller.every, 1) < table_memory(tables.every, 1)
            if is_smaller and _LEAST_SPEED_UP * self._seconds_to_get(smaller) <= seconds:
                yield smaller, min(math.ceil(seconds * NODES_PER_SECOND), _NODES_BEFORE_BUILDING)
                tables = smaller

    def _seconds_to_get(self, tables: TableSet) -> float:
        building = sum(table.needs().core_seconds for table in self.folder.missing(tables.every))
        return _SECONDS_TO_START + building + memory_to_load(tables.every) / _LOADED_PER_SECOND
