"""A check job: estimate a range of states with every heuristic, and store what that shows."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from db import checks, ledger
from db.catalog import Record
from db.ledger import Job
from db.schema.checks import ESTIMATES_PER_ROW
from db.schema.checks import checks as checks_table
from pipeline.checks.audit import OWN, domain_of_check, formulas_of
from pipeline.checks.boards import BoardPatch
from pipeline.checks.patch import Patch
from pipeline.checks.regions import Region, Regions
from pipeline.checks.tally import Tally
from pipeline.errors import InputError, StoppedError
from pipeline.jobs.context import Context
from pipeline.jobs.experiments import partition_of
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.remembered import Remembered
from pipeline.search.formulas import FUNCTION, PREDICTIONS, Formula, coded, leaves_of
from pipeline.search.plugins import Plugins, pin
from pipeline.search.plugins.functions import UserEstimate


class Estimator:
    """A check's heuristics, ready to use on this host."""

    def __init__(self, context: Context, check: Record, stop: StopFlag) -> None:
        self._context, self.check = context, check
        plugins = Plugins(context.plugins)
        with context.database.read() as connection:
            domain = domain_of_check(connection, check, plugins)
            self.formulas = formulas_of(connection, check)
            code = UserCode(connection, check.dataset_id, domain, coded(self.formulas), plugins)
        self.code, self.domain = code.join(check.inputs), code.domain
        self._files = leaves_of(self.formulas, PREDICTIONS)
        self._on_boards: dict[str, Callable[[Array], Array]] = {}
        for leaf in leaves_of(self.formulas, FUNCTION):
            reference = pin(leaf.name)
            assert reference
            self._on_boards[leaf.name] = UserEstimate(reference, plugins)
        if isinstance(self.domain, TileDomain) and (patterns := partition_of(check, check)):
            bits = {each: context.table(each, stop, lambda _: None).bits for each in patterns}
            self._on_boards["pdb"] = Remembered(PatternHeuristic(self.domain.tiles, bits))

    def __call__(self, patch: Patch) -> Array:
        """A row for each heuristic."""
        leaf = functools.cache(functools.partial(self._leaf, patch))
        values = np.empty((len(self.formulas), len(patch.reached)))
        for row, formula in zip(values, self.formulas, strict=True):
            row[:] = formula.evaluate(leaf)
        return values

    def _leaf(self, patch: Patch, leaf: Formula) -> Array:
        if leaf.kind == PREDICTIONS:
            file, states = self._files.index(leaf), patch.texts(range(len(patch.reached)))
            with self._context.database.read() as connection:
                found = checks.predictions(connection, self.check.id, file, states)
            return np.array(found, np.float64)
        if isinstance(patch, BoardPatch) and leaf.name in self._on_boards:
            return self._on_boards[leaf.name](patch.boards)
        return patch.estimates(leaf.name)


class Checking:
    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._code: UserCode | None = None
        self._tallies: dict[Region, Tally] = {}
        self._estimates: list[tuple[Any, ...]] = []
        self._is_complete = False
        self._error: str | None = None

    def run(self, stop: StopFlag) -> None:
        try:
            self._examine(self._estimator(stop), stop)
        except InputError as error:
            self._error = str(error)
        self._is_complete = True

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        return False  # its jobs are short

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job = self._job
        if not self._is_complete:
            return lambda connection: ledger.release(connection, job)
        counts, findings = [], []
        for region, tally in self._tallies.items():
            subject = {"check_id": job.check_id, "first_number": job.first_number}
            subject |= region._asdict()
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

    def _estimator(self, stop: StopFlag) -> Estimator:
        with self._context.database.read() as connection:
            check = checks.by_id(connection, self._job.check_id)
        if check is None:
            raise StoppedError
        key = check.id, check.fingerprint, Inputs.loads(check.inputs).token
        return self._context.keep("estimator", key, lambda: Estimator(self._context, check, stop))

    def _examine(self, estimator: Estimator, stop: StopFlag) -> None:
        check, job, self._code = estimator.check, self._job, estimator.code
        regions = Regions(self._context, check, estimator.code, stop)
        for region, patch, numbers in regions.patches(job.first_number, job.last_number):
            stop.raise_if_set()
            values = estimator(patch)
            if region not in self._tallies:
                width = check.depth_width if region.region == OWN else None
                self._tallies[region] = Tally(len(values), width)
            self._tallies[region].add(patch, values)
            self._keep(numbers, values[:, : len(numbers)])

    def _keep(self, numbers: Sequence[int], values: Array) -> None:
        for first in range(0, len(values), ESTIMATES_PER_ROW):
            some = values[first : first + ESTIMATES_PER_ROW]
            rows = np.full((len(numbers), 3 + ESTIMATES_PER_ROW), None)
            rows[:, :2], rows[:, 2] = (self._job.check_id, first), numbers
            np.copyto(rows[:, 3 : 3 + len(some)], some.T, where=~np.isnan(some.T))
            self._estimates += map(tuple, rows.tolist())
