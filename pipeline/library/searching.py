"""Solve with no database: one instance on every core, or many side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from pipeline.jobs.many import Many
from pipeline.jobs.single import Single
from pipeline.library.bars import Bars
from pipeline.library.display import Display
from pipeline.library.reminder import LimitReminder
from pipeline.library.solutions import Solution, Solutions
from pipeline.library.stopping import run_stoppably
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import load_domain
from pipeline.search.engines import Step
from pipeline.search.formulas import FUNCTION, files_to_run, leaves_of, parse
from pipeline.search.methods import Method, resolve
from pipeline.search.outcome import Outcome, Solver
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from pipeline.search.tables import TableSet, TableSpec, Workload
from pipeline.tables.choice import Room, tables_for
from pipeline.tables.folder import TableFolder
from pipeline.tables.loading import SoundTable

_FEW = 32
"""Up to this many are solved one by one, which may be over before large tables could be built."""
_SAMPLED = 8
"""The states that are tried, to choose the tables."""


@dataclass(frozen=True)
class KeptTables(TableFolder):
    """A folder whose tables stay in memory from one call to the next."""

    kept: dict[TableSpec, SoundTable] = field(default_factory=dict)

    def obtain(self, spec: TableSpec, *arguments: Any, **keywords: Any) -> SoundTable:
        if spec not in self.kept:
            self.kept[spec] = super().obtain(spec, *arguments, **keywords)
        return self.kept[spec]


@dataclass
class Search:
    domain: Domain
    asked: Method
    limits: Limits
    groups: Sequence[str]
    folder: KeptTables
    display: Display
    _solved: int = field(default=0, init=False)
    _is_building: bool = field(default=False, init=False)

    def one(self, state: str, most_steps: int) -> Solution:
        method, steps = self._method, list[Step]()

        def solve(bars: Bars) -> list[Outcome]:
            outcome, steps[:] = self._single(bars).solve(state, self.limits, most_steps)
            return [outcome]

        [found] = Solutions(self.domain, method, [state], self._with_progress(solve, 1))
        found.trace = steps
        return found

    def many(self, states: Sequence[str]) -> Solutions:
        from pipeline.jobs.experiments import labelling_method  # slow to import, for one instance

        method = self._method
        if self.asked == Method() and not self.limits.caps_effort:
            method = labelling_method(self.domain, self.limits, has_own_tables=bool(self.groups))
        if not states:
            return Solutions(self.domain, method, [], [])
        work = Workload(len(states), lambda: states[:: -(-len(states) // _SAMPLED)], self.limits)
        room, formula = Room(self.folder.path, 1), parse(self.domain, method.heuristic)
        tables = run_stoppably(lambda: tables_for(self.domain, [formula], self.groups, room, work))
        if method.pair not in self.domain.labellers:
            tables = tables.without_alternatives()
        solve = partial(self._side_by_side, method, tables, states)
        if len(states) <= _FEW and (len(states) == 1 or self.folder.missing(tables.every)):
            method, solve = self._method, partial(self._one_by_one, states)
        return Solutions(self.domain, method, states, self._with_progress(solve, len(states)))

    def _one_by_one(self, states: Sequence[str], bars: Bars) -> list[Outcome]:
        single, outcomes = self._single(bars), list[Outcome]()
        for state in states:
            outcomes.append(single.solve(state, self.limits)[0])
            self._solved += 1
        return outcomes

    def _side_by_side(
        self, method: Method, tables: TableSet, states: Sequence[str], bars: Bars
    ) -> list[Outcome]:
        # A user's code holds the GIL, and may not expect a second thread.
        functions = leaves_of([parse(self.domain, method.heuristic)], FUNCTION)
        threads = self.folder.threads if self.domain.compiled and not functions else 1
        self.folder.loaded(self.domain, tables, partial(self._report_build, bars))

        def make_solver() -> Solver:
            # A domain's heuristics and a table's reader have room for one search at a time.
            domain = load_domain(self.domain.dumps()) if threads > 1 else self.domain
            loaded = self.folder.loaded(domain, tables, lambda *_: None)
            if labeller := domain.labellers.get(method.pair):
                return labeller(loaded, threads > 1)
            return Searcher(domain, method, loaded, self._plugins)

        many = Many(make_solver, threads, partial(setattr, self, "_solved"))
        return many.solve(states, self.limits)

    def _with_progress(self, solve: Callable[[Bars], list[Outcome]], total: int) -> list[Outcome]:
        with self.display.bars() as bars:
            reminder = LimitReminder(bars.note, is_needed=not self.limits.caps_effort)

            def meanwhile() -> None:
                reminder.observe(self._solved, is_searching=not self._is_building)
                if total > 1 and not self._is_building:
                    bars.show({"solving": (self._solved, total)})

            return run_stoppably(partial(solve, bars), meanwhile)

    def _single(self, bars: Bars) -> Single:
        report = partial(self._report_build, bars)
        return Single(self.domain, self._method, self.groups, self._plugins, self.folder, report)

    def _report_build(self, bars: Bars, table: TableSpec, share: float) -> None:
        self._is_building = share < 1
        bars.show_build(table, share)

    @cached_property
    def _method(self) -> Method:
        return resolve(self.domain, self.asked, self.limits)

    @cached_property
    def _plugins(self) -> Plugins:
        return Plugins(files_to_run([parse(self.domain, self.asked.heuristic)]))
