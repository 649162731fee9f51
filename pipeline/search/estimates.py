"""Estimates for many states at once, which is how users' functions take them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.compiled import kernel
from pipeline.search.domain import Domain, Instance
from pipeline.search.formulas import FUNCTION, Formula, leaves_of
from pipeline.search.plugins import Plugins, blame, pin
from pipeline.search.problem import LARGEST_TERM, Heuristic, Problem
from pipeline.search.tables import PDB, LoadedTables


class Estimates:
    """The values of some formulas' built-ins and functions."""

    def __init__(
        self,
        domain: Domain,
        formulas: Iterable[Formula],
        tables: LoadedTables | None,
        plugins: Plugins,
    ) -> None:
        self._estimate_all = _estimate_compiled if domain.compiled else _estimate_all
        self._of_states: dict[str, Callable[[States], Array]] = {
            each.leaf: UserFunction(domain, each, plugins) for each in leaves_of(formulas, FUNCTION)
        }
        self._of_states |= {PDB: tables.estimates} if tables else {}

    def __call__(self, instance: Instance, states: Array, leaf: Formula) -> Array:
        """In the instance's own units."""
        if leaf.leaf in self._of_states:
            return self._of_states[leaf.leaf](states)
        found, heuristic = np.empty(len(states)), instance.heuristic(leaf.leaf)
        self._estimate_all(heuristic, instance.problem, np.ascontiguousarray(states), found)
        return found


class OfSuccessors:
    """A heuristic for a search, which one call of `evaluate` serves for a state's successors."""

    def __init__(self, domain: Domain, evaluate: Callable[[States], Array]) -> None:
        assert domain.space
        self._space, self._evaluate, self._width = domain.space, evaluate, len(domain.space.goal)
        self._parent, self._children = b"", dict[int, float]()

    def estimate(self, problem: Any, state: Array) -> float:
        return float(self._evaluate(state[None, : self._width])[0])

    def update(self, problem: Any, state: Array, move: int, h: float) -> float:
        if state.tobytes() != self._parent:
            _, moves, children = self._space.successors(state[None, : self._width])
            values = self._evaluate(children).tolist()
            self._children = dict(zip(moves.tolist(), values, strict=True))
            self._parent = state.tobytes()
        return self._children[move]


class UserFunction:
    def __init__(self, domain: Domain, function: Formula, plugins: Plugins) -> None:
        reference = pin(function.leaf)
        assert reference
        assert domain.space
        self.name = f"{reference.file}:{reference.name}"
        self._space, self._noun = domain.space, domain.noun
        self._function, self._watch = plugins.load(reference)

    def __call__(self, states: States) -> Array:
        """Raises InputError, naming a state on which the function fails."""
        estimates, fault = self._try(states)
        if not fault:
            return estimates
        # Halve the batch for as long as a half fails by itself.
        while len(states) > 1:
            halves = ((half, self._try(half)[1]) for half in np.array_split(states, 2))
            failing = next(((half, why) for half, why in halves if why), None)
            if failing is None:
                break
            states, fault = failing
        where = self._noun if len(states) == 1 else f"the batch of {len(states)} that starts with"
        raise InputError(f"{self.name} {fault} on {where} {self._space.write(states[:1])[0]}")

    def _try(self, states: States) -> tuple[Array, str | None]:
        """The estimates, and what is wrong with them."""
        if not len(states):
            return np.zeros(0), None
        try:
            estimates = np.asarray(self._watch.call(self._function, states.copy()), np.float64)
        except (Exception, SystemExit) as error:
            return np.zeros(0), f"raised {blame(error)}"
        if estimates.shape not in ((len(states),), (len(states), 1)):
            return estimates, f"returned shape {estimates.shape} in place of ({len(states)},)"
        if not np.isfinite(estimates).all():
            return estimates, f"returned {'NaN' if np.isnan(estimates).any() else 'infinity'}"
        if np.abs(estimates).max() > LARGEST_TERM:
            return estimates, f"returned a number beyond {LARGEST_TERM:g}"
        return estimates.ravel(), None


def _estimate_all(heuristic: Heuristic, problem: Problem, states: Array, estimates: Array) -> None:
    for row in range(len(states)):
        estimates[row] = heuristic.estimate(problem, states[row])


_estimate_compiled = kernel(_estimate_all)
