"""A* on a user's word that a heuristic is admissible, for as long as nothing contradicts it."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain
from pipeline.search.domains.plugin.problem import PluginProblem
from pipeline.search.domains.plugin.rules import Rules
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.solver import Searcher

_ROUNDING = 1e-9


class VouchedHeuristic(NamedTuple):
    """A goal with a high estimate may never be expanded, so it is tested when it is generated."""

    name: str

    def estimate(self, problem: PluginProblem, state: Array) -> float:
        rules, own = problem.rules, problem.states[state.item()]
        if (estimate := rules.estimate(self.name, own)) and rules.is_goal(own):
            raise _refuted(rules, self.name, own, estimate, "which is a goal")
        return estimate


class VouchedSearcher(Searcher):
    """`domain` must take the heuristic for admissible."""

    def __init__(self, domain: Domain, rules: Rules, name: str) -> None:
        super().__init__(domain, Method("astar", name))
        self._rules, self._name = rules, name

    def outcomes(
        self, states: Sequence[str], bounds: Sequence[float], limits: Limits, stop: StopFlag
    ) -> Iterator[Outcome]:
        found = super().outcomes(states, bounds, limits, stop)
        for outcome, state in zip(found, states, strict=False):
            if outcome.solution is not None:
                self._require_no_overestimate(self._rules.parse(state), outcome.solution)
            yield outcome

    def _require_no_overestimate(self, start: Hashable, solution: str) -> None:
        path = self._rules.follow(start, solution) or []
        states, remaining = [start, *(move.state for move in path)], 0.0
        for state, move in reversed(list(zip(states, path, strict=False))):
            remaining += move.cost
            estimate = self._rules.estimate(self._name, state)
            if estimate > remaining and not math.isclose(estimate, remaining, rel_tol=_ROUNDING):
                fact = f"from which a path costs {remaining:g}"
                raise _refuted(self._rules, self._name, state, estimate, fact)


def _refuted(rules: Rules, name: str, state: Hashable, estimate: float, fact: str) -> InputError:
    return InputError(
        f"the heuristic {name} was vouched for, but it estimates {estimate:g} for "
        f"{rules.format(state):.200}, {fact}; trust no label that was made with it, "
        "and remove the dataset"
    )
