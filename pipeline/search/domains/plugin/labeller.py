"""Label many instances from one backward search, which grows only as far as they need."""

import math
import time
from collections.abc import Hashable, Iterator, Sequence

from pipeline.errors import InputError
from pipeline.search.control import Limits, StopFlag, affordable_bytes, resident_bytes
from pipeline.search.domain import Domain
from pipeline.search.domains.plugin.backward import BackwardSearch, is_less
from pipeline.search.domains.plugin.explored import Explored
from pipeline.search.domains.plugin.rules import Rules
from pipeline.search.outcome import OneByOneSolver, Outcome
from pipeline.search.plugins.watchdog import Overdue, watchdog

_BETWEEN_MEMORY_CHECKS = 64

Progress = Iterator[tuple[float, int]]
"""After each step, a lower bound on the cost and how many states the step generated."""


class BackwardLabeller(OneByOneSolver):
    """The backward search finds a path. A forward search proves it best, unless the user vouches.

    An instance is charged, against its limits, only with what it adds to the two.
    """

    def __init__(self, domain: Domain, rules: Rules, *, is_vouched: bool) -> None:
        self._domain, self._rules, self._is_vouched = domain, rules, is_vouched
        self._resident_at_first = resident_bytes()
        self._capacity: dict[int, int] = {}
        """How many states were found to fit in so many bytes."""
        self._forget()

    def outcomes(
        self, states: Sequence[str], bounds: Sequence[float], limits: Limits, stop: StopFlag
    ) -> Iterator[Outcome]:
        max_bytes = affordable_bytes(limits.max_bytes)
        for state, bound in zip(states, bounds, strict=True):
            self._explored.raise_bounds()
            was_empty = not self._searches
            outcome = self._solve(state, bound, limits, max_bytes, stop)
            if outcome.limit == "memory" and not was_empty:  # other instances took the room
                outcome = self._solve(state, bound, limits, max_bytes, stop).after(outcome)
            if stop.is_set():
                return
            yield outcome

    def _solve(
        self, text: str, bound: float, limits: Limits, max_bytes: int, stop: StopFlag
    ) -> Outcome:
        started, expanded, generated, limit = time.thread_time(), 0, 1, None
        max_seconds = limits.max_seconds or math.inf
        max_cost = math.inf if limits.max_cost is None else float(limits.max_cost)
        try:
            with watchdog(max_seconds, stop):
                start = self._rules.parse(text)
                search = self._search_for(start)
                for proven, more in self._progress(search, start):
                    expanded, generated = expanded + bool(more), generated + more
                    bound = max(proven, float(bound))
                    if is_less(max_cost, bound):
                        limit = "cost"
                    elif generated > (limits.max_nodes or math.inf):
                        limit = "nodes"
                    elif time.thread_time() - started > max_seconds or stop.is_set():
                        limit = "seconds"
                    elif more and not expanded % _BETWEEN_MEMORY_CHECKS:
                        self._require_room(max_bytes)
                    if limit:
                        break
                path = None if limit or bound == math.inf else search.path(start)
        except BaseException as error:
            self._forget()  # a step may be half done
            if not isinstance(error, MemoryError | Overdue):
                raise
            limit = "seconds" if isinstance(error, Overdue) else "memory"

        effort = expanded, generated, time.thread_time() - started
        if bound == math.inf:
            return Outcome("unsolvable", None, None, None, *effort)
        if limit:
            return Outcome("limit", None, bound, None, *effort, limit=limit)
        solution = " ".join(step.move for step in path or ())
        cost = self._domain.instance(text).replay(solution)
        if cost is None or not math.isclose(cost, search.settled[start], rel_tol=1e-9):
            raise InputError(f"{self._rules.name}.successors is not always the same, from {text}")
        return Outcome("optimal", cost, cost, solution, *effort)

    def _progress(self, search: BackwardSearch, start: Hashable) -> Progress:
        """It ends with the start settled at its true cost, or with an infinite bound."""
        settled, proven = search.settled, 0.0
        if self._is_vouched:
            while start not in settled and (radius := search.radius) < math.inf:
                yield radius, search.settle_next(cross_check=True)
            if start in settled:
                yield settled[start], 0
                return

        # In step, because the backward search may never end where there is no solution.
        for proven, generated in self._explored.search(start):
            yield proven, generated
            if not is_less(proven, settled.get(start, math.inf)):
                return
            if start not in settled and search.radius < math.inf:
                yield proven, search.settle_next(cross_check=False)
        while start not in settled and not is_less(proven, search.radius):
            yield proven, search.settle_next(cross_check=False)
        if is_less(proven, settled.get(start, math.inf)):
            raise InputError(
                f"{self._rules.name}: successors leads from {start!r:.200} to a goal at cost "
                f"{proven:g}, but predecessors does not lead back so; it omits a move or gives "
                "another cost, or a goal is not listed"
            )

    def _search_for(self, start: Hashable) -> BackwardSearch:
        goals = self._rules.goals_of(start)
        if goals not in self._searches:
            self._searches[goals] = BackwardSearch(self._rules, goals)
        return self._searches[goals]

    def _require_room(self, max_bytes: int) -> None:
        # Freed memory stays resident, so the system is asked only until it has first run out.
        held = len(self._explored) + sum(map(len, self._searches.values()))
        if max_bytes not in self._capacity:
            if resident_bytes() <= self._resident_at_first + max_bytes:
                return
            self._capacity[max_bytes] = held
        if held >= self._capacity[max_bytes]:
            raise MemoryError

    def _forget(self) -> None:
        self._explored = Explored(self._rules)
        self._searches: dict[tuple[Hashable, ...], BackwardSearch] = {}
