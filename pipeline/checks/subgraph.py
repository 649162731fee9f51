"""A part of a state space, with what is known of its costs, in one form for every domain."""

import heapq
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.checks.walkers import Walker
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.space import Edges

_ROUNDING = 1e-15
_MOST_OVERSHOOT = 4
"""A level of a space is left out if it may hold this many times the states that are wanted."""


class Label(NamedTuple):
    """What the store knows of an instance. Subgraph explains the two bounds."""

    number: int
    state: str
    split: str
    proven: float
    reached: float
    solution: str | None
    """The path that gives `reached`."""


class Example(NamedTuple):
    """A state, for people."""

    state: str
    path: str | None = None
    number: int | None = None
    """The instance that it is, or belongs to."""


class Subgraph:
    """The first `size` states are under examination. The others are their successors.

    Costs and bounds are multiplied by `sign`, so that less is better even where they are profits.
    """

    def __init__(
        self, walker: Walker, states: Array, edges: Edges, example: Callable[[int], Example]
    ) -> None:
        self.walker, self.states, self.size = walker, states, len(edges.first) - 1
        self._example, self._stakes, self.sign = example, None, 1
        self.noise = 0.0
        """A rounding error in the estimates that their own size does not show."""
        instance, costs = walker.instance, edges.costs
        if walker.domain.maximises:
            # A move's cost is the profit that it gives up, so the rest of the stake is won.
            self._stakes = stakes = np.array([instance.stake(state) for state in states])
            costs = costs - stakes[: self.size].repeat(np.diff(edges.first)) + stakes[edges.targets]
            self.sign, self.noise = -1, _ROUNDING * stakes.max() / instance.scale
        self.edges = edges._replace(costs=costs if instance.scale == 1 else costs / instance.scale)
        self.proven = np.full(len(states), -math.inf)
        """No path is better than this. Infinite where none exists."""
        self.reached = np.full(len(states), math.inf)
        """A known path is this good."""
        self.is_goal = walker.are_goals(states)
        self.settle(self.is_goal, 0.0)

    def settle(self, which: Array | slice | int, costs: Array | float) -> None:
        self.proven[which] = self.reached[which] = costs

    def in_true_units(self, remaining: Array) -> Array:
        """From a search's units to a cost, or to the profit still to win, for the first states."""
        shown = remaining if self._stakes is None else self._stakes[: len(remaining)] - remaining
        return shown if self.walker.instance.scale == 1 else shown / self.walker.instance.scale

    def texts(self, indices: Sequence[int]) -> list[str | None]:
        """Each state as an instance, where the domain can write it."""
        texts = self.walker.as_starts(self.states[indices])
        # The start of a dataset's instance has a text even where no other state does.
        return [
            t or (None if n else self.example(0).state) for n, t in zip(indices, texts, strict=True)
        ]

    def example(self, index: int) -> Example:
        if index < self.size:
            return self._example(index)
        return Example(self.walker.instance.describe(self.states[index]))


def labelled(walker: Walker, labels: Sequence[Label]) -> Subgraph:
    def example(index: int) -> Example:
        return Example(labels[index].state, labels[index].solution, labels[index].number)

    starts = walker.starts([label.state for label in labels])
    found = Subgraph(walker, *walker.with_successors(starts), example)
    found.proven[: found.size] = [label.proven for label in labels]
    found.reached[: found.size] = [label.reached for label in labels]
    return found


def along_paths(walker: Walker, labels: Sequence[Label]) -> Subgraph:
    """The states after each move of the labels' optimal paths, which must have some."""
    starts = walker.starts([label.state for label in labels])
    origins, states, remaining = walker.along(starts, [label.solution or "" for label in labels])

    def example(index: int) -> Example:
        path = states[index : np.searchsorted(origins, origins[index], "right")]
        return Example(*walker.describe(path), labels[origins[index]].number)

    found = Subgraph(walker, *walker.with_successors(states), example)
    found.settle(slice(found.size), found.sign * found.in_true_units(remaining))
    return found


def near_goal(walker: Walker, number: int | None, wanted: int, stop: StopFlag) -> Subgraph:
    """The states nearest to the goals, or those alone if moves cannot be reversed.

    In a space they are whole levels, so there may be more or fewer than `wanted`.
    """
    return _of_tree(walker, _search_backward(walker, wanted, stop), number)


def whole_graph(walker: Walker, states: Array, stop: StopFlag) -> Subgraph:
    """`states` are all that there are, whether or not they can reach a goal."""
    tree = _search_backward(walker, len(states), stop)
    for dead_end in sorted(set(map(tuple, states.tolist())) - set(map(tuple, tree.states))):
        tree.add(list(dead_end), math.inf, -1)
    found = _of_tree(walker, tree, None)
    places = {tuple(state): place for place, state in enumerate(tree.states)}
    successors = [places[tuple(state)] for state in found.states[found.size :].tolist()]
    found.settle(slice(found.size, None), found.reached[successors])
    return found


class _Tree(NamedTuple):
    """A tree of shortest paths to the goals."""

    states: list[list[int]]
    distances: list[float]
    onward: list[int]
    """The place of the next state on the path, or -1."""

    def add(self, state: list[int], distance: float, onward: int) -> None:
        self.states.append(state)
        self.distances.append(distance)
        self.onward.append(onward)


def _search_backward(walker: Walker, wanted: int, stop: StopFlag) -> _Tree:
    goals, seen, space = walker.goals, set(), walker.domain.space
    states = (tree := _Tree([], [], [])).states
    frontier = sorted((0.0, goal, -1) for goal in goals.tolist())
    while frontier and len(states) < wanted:
        stop.raise_if_set()
        distance, start = frontier[0][0], len(states)
        room = math.inf if space else wanted
        while frontier and frontier[0][0] == distance and len(states) < room:
            _, state, successor = heapq.heappop(frontier)
            if tuple(state) not in seen:
                seen.add(tuple(state))
                tree.add(state, distance, successor)
        if space and (len(states) - start) * len(space.moves) > _MOST_OVERSHOOT * wanted:
            break
        if walker.domain.reversible and start < len(states) < wanted:
            level = np.array(states[start:], goals.dtype)
            origins, _, parents, costs = walker.arcs(level, backward=True)
            for entry in zip(
                (distance + costs).tolist(), parents.tolist(), start + origins, strict=True
            ):
                heapq.heappush(frontier, entry)
    return tree


def _of_tree(walker: Walker, tree: _Tree, number: int | None) -> Subgraph:
    rows, distances, onward = np.array(tree.states, walker.goals.dtype), tree.distances, tree.onward

    def example(index: int) -> Example:
        path = [index]
        while onward[path[-1]] >= 0:
            path.append(onward[path[-1]])
        described = Example(*walker.describe(rows[path]), number)
        return described if distances[index] < math.inf else described._replace(path=None)

    found = Subgraph(walker, *walker.with_successors(rows), example)
    found.settle(slice(found.size), np.array(distances) / walker.instance.scale)
    return found


def block(walker: Walker, distances: Array, start: int, stop: int) -> Subgraph:
    """A share of the whole space, whose `distances` are known by rank."""
    space = walker.domain.space
    assert space
    states, edges = space.block(start, stop)
    costs = distances[space.ranks(states)]

    def example(index: int) -> Example:
        path = [states[index]]
        for _ in range(int(costs[index])):
            children = space.successors(path[-1][None])[2]
            path.append(children[distances[space.ranks(children)].argmin()])
        return Example(*walker.describe(np.array(path)))

    found = Subgraph(walker, states, edges, example)
    found.settle(slice(None), costs)
    return found
