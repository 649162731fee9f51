"""Lower bounds that rest on `successors` alone, from all that a process has explored.

A move that `predecessors` omits may leave a state that no backward search ever meets, so only a
forward search can show that no path is cheaper. These searches share one graph. In it, a state's
distance to the nearest goal or unexpanded state is a consistent heuristic. Once the graph holds
the whole space that heuristic is exact, and a proof is one lookup.
"""

import heapq
import math
from array import array
from collections.abc import Hashable, Iterator

import numpy as np

from pipeline.search.domains.plugin.rules import Rules


class Explored:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._numbers: dict[Hashable, int] = {}
        self._states: list[Hashable] = []
        self._bounds: list[float] = []
        self._goals: set[int] = set()
        self._arcs: dict[int, slice] = {}
        """Each expanded state's part of the next three arrays."""
        self._sources, self._targets, self._costs = array("i"), array("i"), array("d")
        self._oldest = 0
        """All states before this one are expanded."""
        self._visits = 0
        """How many states the searches have visited since the bounds were last raised."""

    def __len__(self) -> int:
        return len(self._states)

    def search(self, start: Hashable) -> Iterator[tuple[float, int]]:
        """A*, step by step: a lower bound on the start's cost, and how many states were generated.

        The last bound is the cost itself, which is infinite if no goal can be reached.
        """
        root, bounds = self._number(start), self._bounds
        best, frontier, generated = {root: 0.0}, [(bounds[root], -0.0, root)], 0
        while frontier:
            f, minus_g, node = heapq.heappop(frontier)
            if (g := -minus_g) > best[node]:
                continue
            yield f, generated
            # Going over old ground pays for new ground, so that a finite space is soon complete.
            generated = self._expand_oldest() if node in self._arcs else self._expand(node)
            self._visits += 1
            if node in self._goals:
                return
            arcs = self._arcs[node]
            for target, cost in zip(self._targets[arcs], self._costs[arcs], strict=True):
                if g + cost < best.get(target, math.inf):
                    best[target] = g + cost
                    heapq.heappush(frontier, (g + cost + bounds[target], -g - cost, target))
        yield math.inf, generated

    def raise_bounds(self) -> None:
        """Search backward through the graph, once the forward searches have cost about as much."""
        if 2 * self._visits <= len(self):
            return
        self._visits, order = 0, np.argsort(self._targets)
        first = np.searchsorted(np.asarray(self._targets)[order], np.arange(len(self) + 1)).tolist()
        sources, costs = np.asarray(self._sources)[order].data, np.asarray(self._costs)[order].data
        bounds = [
            math.inf if node in self._arcs and node not in self._goals else 0.0
            for node in range(len(self))
        ]
        frontier = [(0.0, node) for node, bound in enumerate(bounds) if not bound]
        while frontier:
            bound, node = heapq.heappop(frontier)
            if bound == bounds[node]:
                arcs = slice(first[node], first[node + 1])
                for source, cost in zip(sources[arcs], costs[arcs], strict=True):
                    if bound + cost < bounds[source]:
                        bounds[source] = bound + cost
                        heapq.heappush(frontier, (bound + cost, source))
        self._bounds = bounds

    def _number(self, state: Hashable) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
            self._bounds.append(0.0)
        return number

    def _expand(self, node: int) -> int:
        """No cheapest path goes on from a goal, so that gets no arcs."""
        state, first = self._states[node], len(self._targets)
        if self._rules.is_goal(state):
            self._goals.add(node)
        else:
            for _, target, cost in self._rules.successors(state):
                self._sources.append(node)
                self._targets.append(self._number(target))
                self._costs.append(cost)
        self._arcs[node] = slice(first, len(self._targets))
        return len(self._targets) - first

    def _expand_oldest(self) -> int:
        while self._oldest in self._arcs:
            self._oldest += 1
        return self._expand(self._oldest) if self._oldest < len(self) else 0
