"""A check job: estimate a range of states with every heuristic, and store what that shows."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from db import checks, ledger
from db.ledger import Job
from db.records import Check
from db.schema.checks import ESTIMATES_PER_ROW
from db.schema.checks import checks as checks_table
from pipeline.checks.audit import OWN, domain_of_check, formulas_of
from pipeline.checks.subgraph import Subgraph
from pipeline.checks.tally import Tally
from pipeline.checks.zones import Zones
from pipeline.errors import InputError, StoppedError
from pipeline.jobs.context import Context, Work
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import PREDICTIONS, Formula, leaves_of
from pipeline.search.plugins import Plugins
from pipeline.tables.choice import stored_tables


class CheckedHeuristics:
    """A check's heuristics, ready to use on this host."""

    def __init__(self, context: Context, check: Check, stop: StopFlag) -> None:
        self._context, self.check = context, check
        plugins = Plugins(context.plugins)
        with context.database.read() as connection:
            domain = domain_of_check(connection, check, plugins)
            self.formulas = formulas_of(connection, check)
            code = UserCode(connection, check.dataset_id, domain, self.formulas, plugins)
        self.code, domain = code.join(check.inputs, context), code.domain
        self._files = leaves_of(self.formulas, PREDICTIONS)
        tables = context.tables(domain, stored_tables(domain, check.patterns, self.formulas), stop)
        self._estimates = Estimates(domain, self.formulas, tables, plugins)

    def estimates(self, part: Subgraph) -> Array:
        """A row for each heuristic."""
        leaf = functools.cache(functools.partial(self._leaf, part))
        values = np.empty((len(self.formulas), len(part.states)))
        for row, formula in zip(values, self.formulas, strict=True):
            row[:] = formula.evaluate(leaf)
        return values

    def _leaf(self, part: Subgraph, leaf: Formula) -> Array:
        if leaf.kind != PREDICTIONS:
            return part.in_true_units(self._estimates(part.walker.instance, part.states, leaf))
        file, states = self._files.index(leaf), part.texts(range(len(part.states)))
        with self._context.database.read() as connection:
            return np.array(checks.predictions(connection, self.check.id, file, states), np.float64)


class Checking(Work):
    def __init__(self, context: Context, job: Job) -> None:
        super().__init__(context, job)
        self._code: UserCode | None = None
        self._tallies: dict[tuple[str, str | None], Tally] = {}
        self._estimates: list[tuple[Any, ...]] = []
        self._is_complete = False
        self._error: str | None = None

    def run(self, stop: StopFlag) -> None:
        try:
            self._examine(self._heuristics(stop), stop)
        except InputError as error:
            self._error = str(error)
        self._is_complete = True

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job = self._job
        if not self._is_complete:
            return lambda connection: ledger.release(connection, job)
        counts, findings = [], []
        for (zone, split), tally in self._tallies.items():
            subject = {
                "check_id": job.check_id,
                "first_number": job.first_number,
                "region": zone,
                "split": split,
            }
            counts += [subject | row for row in tally.counts()]
            findings += [subject | row for row in tally.findings()]

        def transaction(connection: Connection) -> None:
            ledger.finish(connection, job)
            if self._code:
                self._code.record(connection, checks_table, job.check_id)
            if self._error:
                checks.abandon(connection, job.check_id, self._error)
            else:
                checks.store_results(connection, self._estimates, counts, findings)

        return transaction

    def _heuristics(self, stop: StopFlag) -> CheckedHeuristics:
        with self._context.database.read() as connection:
            check = checks.by_id(connection, self._job.check_id)
        if check is None:
            raise StoppedError
        key = check.id, check.fingerprint, Inputs.loads(check.inputs).token
        context = self._context
        return context.keep("heuristics", key, lambda: CheckedHeuristics(context, check, stop))

    def _examine(self, heuristics: CheckedHeuristics, stop: StopFlag) -> None:
        check, job, self._code = heuristics.check, self._job, heuristics.code
        zones = Zones(self._context, check, heuristics.code, stop)
        for zone, part, labels, width in zones.parts(job.first_number, job.last_number):
            stop.raise_if_set()
            values, key = heuristics.estimates(part), (zone, labels[0].split if labels else None)
            if key not in self._tallies:
                width = (width or check.depth_width) if zone == OWN else None
                self._tallies[key] = Tally(len(values), width)
            self._tallies[key].add(part, values)
            self._keep([label.number for label in labels], values[:, : len(labels)])
        heuristics.code.require_steady()

    def _keep(self, numbers: Sequence[int], values: Array) -> None:
        """As rows of `check_estimates`: the check, a first position, a number, and estimates."""
        for first in range(0, len(values), ESTIMATES_PER_ROW):
            some = values[first : first + ESTIMATES_PER_ROW]
            rows = np.full((len(numbers), 3 + ESTIMATES_PER_ROW), None)
            rows[:, :2], rows[:, 2] = (self._job.check_id, first), numbers
            np.copyto(rows[:, 3 : 3 + len(some)], some.T, where=~np.isnan(some.T))
            self._estimates += map(tuple, rows.tolist())
