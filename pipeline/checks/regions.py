"""The states that one check job examines, as patches.

A job's numbers are a dataset's instances, or the boards of a complete space. Number 0 stands for
the states near the goal, where all instances share one.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from db import catalog, evidence
from db.catalog import Record
from pipeline.checks import boards, states
from pipeline.checks.audit import NEAR_GOAL, ON_PATHS, OWN
from pipeline.checks.distances import QUICK_STATES, distances_for
from pipeline.checks.patch import Label, Patch
from pipeline.datasets.splits import SPLITS, split_of
from pipeline.jobs.context import Context
from pipeline.jobs.solvers import solver_for
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import from_states


class Region(NamedTuple):
    """What a check counts apart. The fields are columns of `check_counts`."""

    region: str
    split: str | None = None


Patches = Iterator[tuple[Region, Patch, Sequence[int]]]
"""Each with its region, and the numbers of its states if they are a dataset's own."""

_NEAR_THE_ONE_GOAL = 20_000
_NEAR_EACH_GOAL = 25
_BOARDS_PER_PATCH = 10_000

# To tell whether a move is optimal, its successor must be solved. That is done for the first
# instances of a dataset, where their own labels were cheap.
_JUDGED_BOARDS, _JUDGED_INSTANCES = 1000, 200
_CHEAP_NODES = {True: 200_000, False: 10_000}
"""By whether the domain is compiled."""


class Regions:
    def __init__(self, context: Context, check: Record, code: UserCode, stop: StopFlag) -> None:
        self._context, self._check, self._stop = context, check, stop
        self._code, self._domain = code, code.domain

    def patches(self, first: int, last: int) -> Patches:
        if last == 0:
            return self._near_goal()
        if self._check.dataset_id is None:
            return self._space(first, last)
        return self._dataset(first, last)

    def _near_goal(self) -> Patches:
        domain = self._domain
        if isinstance(domain, TileDomain):
            for patch in boards.near_goal(domain.tiles, _NEAR_THE_ONE_GOAL):
                yield Region(NEAR_GOAL), patch, ()
        else:
            instance = domain.instance(domain.parse_state(str(domain.goal)))
            yield (
                Region(NEAR_GOAL),
                states.near_goal(domain, instance, None, _NEAR_THE_ONE_GOAL),
                (),
            )

    def _space(self, first: int, last: int) -> Patches:
        assert isinstance(self._domain, TileDomain)
        puzzle = self._domain.tiles
        solver = distances_for(self._context, puzzle, self._stop)
        orders = range((first - 1) // puzzle.cells, last // puzzle.cells)
        for start in range(0, len(orders), boards.ORDERS_PER_BLOCK):
            yield (
                Region(OWN),
                boards.block(solver, orders[start : start + boards.ORDERS_PER_BLOCK]),
                (),
            )

    def _dataset(self, first: int, last: int) -> Patches:
        domain, is_tiles = self._domain, isinstance(self._domain, TileDomain)
        judged = _JUDGED_BOARDS if is_tiles else _JUDGED_INSTANCES
        for start in range(first, last + 1, _BOARDS_PER_PATCH):
            span = self._check.dataset_id, start, min(last, start + _BOARDS_PER_PATCH - 1)
            with self._context.database.read() as connection:
                rows = evidence.labels_between(connection, *span)
                is_settled = all(row[2] in ("optimal", "unsolvable") for row in rows)
                runs = () if is_settled else evidence.runs_between(connection, *span)
            cheap = {
                row.number
                for row in rows[: max(0, judged + 1 - start)]
                if row.status == "optimal" and row.generated <= _CHEAP_NODES[domain.compiled]
            }
            splits = {row.number: split_of(row.bucket) for row in rows}
            patches = self._boards if is_tiles else self._instances
            yield from patches(_labels(domain, rows, runs), splits, cheap)

    def _boards(self, labels: list[Label], splits: dict[int, str], cheap: set[int]) -> Patches:
        assert isinstance(self._domain, TileDomain)
        puzzle = self._domain.tiles
        # An unsolvable board is outside the space, and a table has no entry for it.
        if any(label.reached == math.inf for label in labels):
            solvable = puzzle.solvable(from_states([each.state for each in labels], puzzle.cells))
            labels = list(itertools.compress(labels, solvable))
        for split in SPLITS:
            if own := [label for label in labels if splits[label.number] == split]:
                patch = self._with_true_successors(own, cheap)
                yield Region(OWN, split), patch, [label.number for label in own]
        if followed := [label for label in labels if self._follows(label)]:
            for patch in boards.along_paths(puzzle, followed):
                yield Region(ON_PATHS), patch, ()

    def _with_true_successors(self, labels: list[Label], cheap: set[int]) -> Patch:
        assert isinstance(self._domain, TileDomain)
        puzzle = self._domain.tiles
        patch = boards.labelled(puzzle, labels)
        if puzzle.states <= QUICK_STATES:
            solver = distances_for(self._context, puzzle, self._stop)
            successors = slice(patch.size, None)
            patch.settle(successors, solver.distances_of(patch.boards[successors]))
        elif cheap:
            origins = [n for n, each in enumerate(labels) if each.number in cheap]
            self._solve_successors(patch, origins)
        return patch

    def _instances(self, labels: list[Label], splits: dict[int, str], cheap: set[int]) -> Patches:
        domain = self._domain
        for label in labels:
            instance = domain.instance(label.state)
            patch = states.labelled(domain, instance, label)
            if label.number in cheap:
                self._solve_successors(patch, [0])
            yield Region(OWN, splits[label.number]), patch, [label.number]
            if self._follows(label) and not patch.is_goal[0]:
                yield Region(ON_PATHS), states.along_path(domain, instance, label), ()
            goal = instance.goal
            if domain.goal is None and goal is not None and instance.problem.is_goal(goal):
                wanted = _NEAR_EACH_GOAL if label.number <= self._check.paths else 1
                yield (
                    Region(NEAR_GOAL),
                    states.near_goal(domain, instance, label.number, wanted),
                    (),
                )

    def _follows(self, label: Label) -> bool:
        return label.number <= self._check.paths and label.proven == label.reached < math.inf

    def _solve_successors(self, patch: Patch, origins: Sequence[int]) -> None:
        first, targets, _ = patch.edges
        wanted = [n for origin in origins for n in targets[first[origin] : first[origin + 1]]]
        texts = {n: text for n, text in zip(wanted, patch.texts(wanted), strict=True) if text}
        if not texts:
            return
        with self._context.database.read() as connection:
            labelling = catalog.experiments_of(connection, self._check.dataset_id)[0]
            _, dataset = catalog.experiment_with_dataset(connection, labelling.id)
        limits = Limits(max_nodes=20 * _CHEAP_NODES[self._domain.compiled])
        solver = solver_for(self._context, dataset, labelling, self._code, self._stop)
        batch = solver.batch(list(texts.values()), [0] * len(texts), limits)
        batch.run(self._stop)
        self._stop.raise_if_set()
        for index, outcome in zip(texts, batch.finished(), strict=True):
            if outcome.status in ("optimal", "unsolvable"):
                patch.settle(index, math.inf if outcome.cost is None else patch.sign * outcome.cost)


def _labels(domain: Domain, rows: Sequence[Record], runs: Sequence[Record]) -> list[Label]:
    """Where a label is not settled, the best that any of `runs` proved and reached stands in."""
    sign, runs_of = -1 if domain.maximises else 1, defaultdict(list)
    for run in runs:
        runs_of[run.number].append(run)

    def pieced_together(number: int, state: str) -> Label:
        proven, reached, solution = -math.inf if domain.maximises else 0.0, math.inf, None
        for run in runs_of[number]:
            bound = run.upper_bound if domain.maximises else run.lower_bound
            # A `limit` row has no cost, but its other bound is what its solution achieves.
            achieved = run.lower_bound if domain.maximises else run.upper_bound
            cost = achieved if run.cost is None else run.cost
            if run.status == "unsolvable":
                proven = math.inf
            elif bound is not None:
                proven = max(proven, sign * bound)
            if cost is not None and sign * cost < reached:
                reached, solution = sign * cost, run.solution
        return Label(number, state, float(min(proven, reached)), float(reached), solution)

    return [
        Label(number, state, sign * cost, sign * cost, solution)
        if status == "optimal"
        else Label(number, state, math.inf, math.inf, None)
        if status == "unsolvable"
        else pieced_together(number, state)
        for number, state, status, cost, solution, *_ in rows
    ]
