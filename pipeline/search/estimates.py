"""Estimates for many states at once, which is how users' functions take them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import specialise
from pipeline.search.domain import Domain, Instance
from pipeline.search.formulas import FUNCTION, Formula, leaves_of, partitions_of
from pipeline.search.functions import UserFunction
from pipeline.search.plugins import Plugins
from pipeline.search.problem import ILLEGAL, Heuristic, Problem
from pipeline.search.tables import LoadedTables, by_heuristic

Evaluate = Callable[[Array], Array]
"""Gives an estimate for each of some states."""


class Estimates:
    """The values of some formulas' built-ins and functions, in the instance's own units."""

    def __init__(
        self,
        domain: Domain,
        formulas: Iterable[Formula],
        tables: LoadedTables | None,
        plugins: Plugins,
    ) -> None:
        self._domain, self._tables, formulas = domain, by_heuristic(tables), list(formulas)
        for missing in set(map(str, partitions_of(domain, formulas))) - self._tables.keys():
            raise ValueError(f"the heuristic {missing} needs its `tables`")
        self.functions = {
            each.leaf: UserFunction(domain, each, plugins) for each in leaves_of(formulas, FUNCTION)
        }

    def __call__(self, instance: Instance, states: Array, leaf: Formula) -> Array:
        if leaf.leaf in self._tables:
            return self._tables[leaf.leaf].estimates(states)
        states = np.ascontiguousarray(states)
        return self._of_leaf(instance, leaf, states)(states)

    def composed(self, instance: Instance, formula: Formula) -> Heuristic:
        """The formula as one heuristic for a compiled search. It must call no function."""
        return formula.compose(partial(self._built_in, instance))

    def batchwise(self, instance: Instance, formula: Formula) -> "Batchwise":
        """The formula for a search that calls it from Python, with its kernels compiled now."""
        each = {n: self._of_leaf(instance, n, instance.start[None]) for n in formula.leaves()}
        return Batchwise(lambda states: formula.evaluate(lambda leaf: each[leaf](states)))

    def _built_in(self, instance: Instance, leaf: Formula) -> Heuristic:
        tables = self._tables.get(leaf.leaf)
        return tables.heuristic if tables else instance.heuristic(leaf.leaf)

    def _of_leaf(self, instance: Instance, leaf: Formula, like: Array) -> Evaluate:
        if function := self.functions.get(leaf.leaf):
            return function
        estimate_all: Callable[..., None] = _estimate_all
        heuristic = self._built_in(instance, leaf)
        if self._domain.compiled:
            estimate_all = specialise(estimate_all, heuristic, instance.problem, like, np.empty(0))
        return partial(_filled, partial(estimate_all, heuristic, instance.problem))


class Batchwise:
    """A `Tracking` heuristic, for which one call of `evaluate` serves all of a state's children."""

    def __init__(self, evaluate: Evaluate) -> None:
        self.evaluate = evaluate
        self._by_depth: list[dict[int, float]] = []

    def estimate(self, problem: Any, state: Array) -> float:
        return float(self.evaluate(state[None])[0])

    def track(self, problem: Problem, state: Array, move: int, depth: int, room: float) -> None:
        moves = [m for m in range(problem.degree(state)) if problem.cost(state, m) != ILLEGAL]
        children = np.tile(state, (len(moves), 1))
        for child, each in zip(children, moves, strict=True):
            problem.play(child, each)
        self._by_depth[depth:] = [dict(zip(moves, self.evaluate(children).tolist(), strict=True))]

    def estimate_child(self, problem: Any, child: Array, move: int, depth: int) -> float:
        return self._by_depth[depth][move]


def _filled(fill: Callable[[Array, Array], None], states: States) -> Array:
    fill(states, estimates := np.empty(len(states)))
    return estimates


def _estimate_all(heuristic: Heuristic, problem: Problem, states: Array, estimates: Array) -> None:
    for row in range(len(states)):
        estimates[row] = heuristic.estimate(problem, states[row])
