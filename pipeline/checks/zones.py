"""The states that one check job examines, as subgraphs.

A check counts three *zones* apart: its own states, those near the goal, and those along the
optimal paths. A job's numbers are a dataset's instances, or the states of a complete space.
Number 0 stands for the states near the goal, where all instances share one.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from db import catalog, evidence, splits
from db.records import Check, Run
from db.splits import SPLITS
from pipeline.checks import subgraph
from pipeline.checks.audit import NEAR_GOAL, ON_PATHS, OWN
from pipeline.checks.depths import depth_width
from pipeline.checks.distances import distances_for, is_quick
from pipeline.checks.subgraph import Label, Subgraph
from pipeline.checks.walkers import SpaceWalker, Walker
from pipeline.datasets.splits import split_of
from pipeline.errors import InputError
from pipeline.jobs.context import Context
from pipeline.jobs.solvers import solver_for
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain

_NEAR_THE_ONE_GOAL = 20_000
_NEAR_EACH_GOAL = 25
_LABELS_AT_ONCE = 10_000

# To tell whether a move is optimal, its successor must be solved. That is done for the first
# instances of a dataset, where their own labels were cheap.
_JUDGED_IN_A_SPACE, _JUDGED_ELSEWHERE = 1000, 200
_CHEAP_NODES = {True: 200_000, False: 10_000}
"""By whether the domain is compiled."""


class Part(NamedTuple):
    zone: str
    states: Subgraph
    labels: Sequence[Label] = ()
    """If the states are a dataset's own, their labels, which are all of one split."""
    depth_width: float | None = None
    """For a whole graph, of which no cost was known when the check was submitted."""


class Zones:
    def __init__(self, context: Context, check: Check, code: UserCode, stop: StopFlag) -> None:
        self._context, self._check, self._stop = context, check, stop
        self._code, self._domain = code, code.domain

    def parts(self, first: int, last: int) -> Iterator[Part]:
        domain = self._domain
        if last == 0:
            walker = self._walker(domain.parse_state(str(domain.goal)))
            yield Part(NEAR_GOAL, subgraph.near_goal(walker, None, _NEAR_THE_ONE_GOAL, self._stop))
        elif self._check.dataset_id is None and not domain.space:
            walker = self._walker(domain.parse_state(str(domain.goal)))
            starts = [domain.instance(state).start for state in domain.every_state() or ()]
            whole = subgraph.whole_graph(walker, np.array(starts), self._stop)
            greatest = whole.reached[whole.reached < math.inf].max()
            yield Part(OWN, whole, depth_width=depth_width(domain, float(greatest)))
        elif self._check.dataset_id is None:
            assert domain.space
            walker, size = self._walker(""), domain.space.block_size
            distances = distances_for(self._context, domain, self._stop)
            for start in range(first - 1, last, size):
                yield Part(OWN, subgraph.block(walker, distances, start, min(start + size, last)))
        else:
            for start in range(first, last + 1, _LABELS_AT_ONCE):
                stop = min(last, start + _LABELS_AT_ONCE - 1)
                yield from self._of_dataset(self._check.dataset_id, start, stop)

    def _walker(self, state: str) -> Walker:
        space = self._domain.space
        return SpaceWalker(self._domain, space) if space else Walker(self._domain, state)

    def _of_dataset(self, dataset_id: int, first: int, last: int) -> Iterator[Part]:
        domain, check = self._domain, self._check
        with self._context.database.read() as connection:
            rows = evidence.labels_between(connection, dataset_id, first, last, check.splits)
            is_settled = all(row.status in ("optimal", "unsolvable") for row in rows)
            runs = () if is_settled else evidence.runs_between(connection, dataset_id, first, last)
            judged = _JUDGED_IN_A_SPACE if domain.space else _JUDGED_ELSEWHERE
            last_judged = splits.nth_number(connection, dataset_id, check.splits, judged)
            last_followed = splits.nth_number(connection, dataset_id, check.splits, check.paths)
        cheap = {
            row.number
            for row in rows
            if row.number <= last_judged
            if row.status == "optimal" and row.generated <= _CHEAP_NODES[domain.compiled]
        }
        for labels in _groups(domain, _labels(domain, rows, runs), last_followed):
            walker = self._walker(labels[0].state)
            own = subgraph.labelled(walker, labels)
            self._settle_successors(own, [n for n, x in enumerate(labels) if x.number in cheap])
            yield Part(OWN, own, labels)
            if followed := [
                label
                for label, is_goal in zip(labels, own.is_goal, strict=False)
                if label.number <= last_followed and label.proven == label.reached < math.inf
                if not is_goal
            ]:
                yield Part(ON_PATHS, subgraph.along_paths(walker, followed))
            goal, number = walker.instance.goal, labels[0].number
            if domain.goal is None and goal is not None and walker.are_goals(goal[None])[0]:
                wanted = _NEAR_EACH_GOAL if number <= last_followed else 1
                yield Part(NEAR_GOAL, subgraph.near_goal(walker, number, wanted, self._stop))

    def _settle_successors(self, own: Subgraph, origins: Sequence[int]) -> None:
        """Find their optimal costs: for all states in a small space, and else for `origins`."""
        space = self._domain.space
        if space and is_quick(space):
            with suppress(InputError):  # it is too deep to list
                distances = distances_for(self._context, self._domain, self._stop)
                own.settle(slice(own.size, None), distances[space.ranks(own.states[own.size :])])
                return
        first, targets, _ = own.edges
        wanted = [n for origin in origins for n in targets[first[origin] : first[origin + 1]]]
        texts = {n: text for n, text in zip(wanted, own.texts(wanted), strict=True) if text}
        if not texts:
            return
        assert self._check.dataset_id
        with self._context.database.read() as connection:
            labelling = catalog.labelling_of(connection, self._check.dataset_id)
        limits = Limits(max_nodes=20 * _CHEAP_NODES[self._domain.compiled])
        solver = solver_for(self._context, labelling, self._code, self._stop)
        batch = solver.batch(list(texts.values()), [0] * len(texts), limits)
        batch.run(self._stop)
        self._stop.raise_if_set()
        for index, outcome in zip(texts, batch.finished(), strict=True):
            if outcome.status in ("optimal", "unsolvable"):
                own.settle(index, math.inf if outcome.cost is None else own.sign * outcome.cost)


def _groups(domain: Domain, labels: list[Label], last: int) -> list[list[Label]]:
    """The labels that can be examined together, with their paths up to the number `last`."""
    if not (space := domain.space):
        return [[label] for label in labels]
    # An unsolvable state is outside the space, and a table has no entry for it.
    if any(label.reached == math.inf for label in labels):
        solvable = space.solvable(space.read([label.state for label in labels]))
        labels = [label for label, is_solvable in zip(labels, solvable, strict=True) if is_solvable]
    groups, states = defaultdict(list), 0.0
    for label in labels:
        groups[SPLITS.index(label.split), states // space.block_size].append(label)
        states += 1 + (label.reached if label.number <= last and label.solution else 0)
    return [groups[key] for key in sorted(groups)]


def _labels(domain: Domain, rows: Sequence[Run], runs: Sequence[Run]) -> list[Label]:
    """Where a label is not settled, the best that any of `runs` proved and reached stands in."""
    sign, runs_of = -1 if domain.maximises else 1, defaultdict(list)
    for run in runs:
        runs_of[run.number].append(run)

    def known(row: Run) -> tuple[float, float, str | None]:
        if row.cost is not None:
            return sign * row.cost, sign * row.cost, row.solution
        proven, reached, solution = -math.inf if domain.maximises else 0.0, math.inf, None
        for run in (row, *runs_of[row.number]):
            # A `limit` row has no cost, but its other bound is what its solution achieves.
            bound, achieved = (run.lower_bound, run.upper_bound)[::sign]
            cost = achieved if run.cost is None else run.cost
            if run.status == "unsolvable":
                proven = math.inf
            elif bound is not None:
                proven = max(proven, sign * bound)
            if cost is not None and sign * cost < reached:
                reached, solution = sign * cost, run.solution
        return min(proven, reached), reached, solution

    return [Label(row.number, row.state, split_of(row.bucket), *known(row)) for row in rows]
