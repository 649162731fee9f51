"""Give each algorithm the memory it works in, call it, and read that memory for a trace."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key, partial
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.algorithms import local
from pipeline.search.algorithms.batched import Rounds, batched_astar, beam
from pipeline.search.algorithms.best_first import Order, best_first
from pipeline.search.algorithms.bidirectional import Side, bidirectional
from pipeline.search.algorithms.deepening import LEVEL_BYTES, deepening, reserve_stack
from pipeline.search.algorithms.frontier import ITEM_BYTES, Frontier, precedes, reserve_frontier
from pipeline.search.algorithms.meter import NEVER, Meter, clock
from pipeline.search.algorithms.nearest import nearest_neighbour
from pipeline.search.algorithms.nodes import (
    COUNT,
    NO_NODE,
    NODE_BYTES,
    Nodes,
    reserve_nodes,
    set_root,
    write_path,
)
from pipeline.search.algorithms.status import FOUND, PAUSED, STOPPED, UNESTIMATED
from pipeline.search.algorithms.uninformed import uninformed
from pipeline.search.algorithms.walk import Walk
from pipeline.search.arrays import Array
from pipeline.search.compiled import specialise
from pipeline.search.domain import Instance
from pipeline.search.estimates import Batchwise
from pipeline.search.methods import Method
from pipeline.search.problem import Heuristic

_MOVE_BYTES = 4
_MOST_NODES = 1 << 30
_WALK_EFFORT = 200_000


class TraceNode(NamedTuple):
    state: str
    g: float
    h: float
    f: float
    """What the algorithm itself ranks or bounds the state by."""


class Step(NamedTuple):
    chosen: TraceNode
    frontier: list[TraceNode]
    """The nodes that the search held when it chose, with the chosen one first."""


@dataclass
class Engine(ABC):
    """One method's memory, used again for each instance."""

    method: Method
    admissible: bool
    compiled: bool
    max_bytes: int
    like: Array
    """Any state of the instance, to give the size and type of the arrays."""

    def __post_init__(self) -> None:
        self._kernels: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._reserve()

    @abstractmethod
    def _reserve(self) -> None: ...

    @abstractmethod
    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int: ...

    @abstractmethod
    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        """The frontier of a paused search, with its next choice first."""

    def compile(self, instance: Instance, meter: Meter) -> None:
        """Compile now, lest the watchdog of a user's code take compiling for a hang."""
        return

    def moves(self, instance: Instance, meter: Meter) -> list[int]:
        return list(self.path[: meter.length].tolist())

    def _capacity(self, bytes_each: int, shares: int = 1) -> int:
        """How many items fit the memory limit. This also reserves a path of as many moves."""
        fitting = self.max_bytes // (bytes_each + _MOVE_BYTES) // shares
        capacity = min(max(fitting, 1), _MOST_NODES)
        self.path = np.empty(capacity * shares, np.int32)
        return capacity

    def _nodes(self, extra_bytes: int, shares: int = 1) -> Nodes:
        each = self.like.nbytes + NODE_BYTES + extra_bytes
        return reserve_nodes(self.like, self._capacity(each, shares))

    def _ready(self, function: Callable[..., Any], *args: Any) -> Callable[..., Any]:
        if self.compiled and function not in self._kernels:
            self._kernels[function] = specialise(function, *args)
        return self._kernels.get(function, function)

    def _run(self, algorithm: Callable[..., int], *args: Any) -> int:
        """Call `algorithm`. Its last argument is the meter, whose clock starts after compiling."""
        ready = self._ready(algorithm, *args)
        args[-1].started = clock()
        return int(ready(*args))


class BestFirst(Engine):
    def _reserve(self) -> None:
        uses_g = self.method.algorithm != "greedy"
        self.order = Order(float(uses_g), self.method.weight or 1.0, uses_g, self.admissible)
        self.nodes = self._nodes(ITEM_BYTES)
        self.frontier = reserve_frontier(self.nodes, self.method.ties == "low-g")

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        memory = self.order, self.nodes, self.frontier, self.path
        return self._run(best_first, instance.problem, heuristic, instance.start, *memory, meter)

    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        return _open_nodes(instance, self.nodes, self.frontier)


class Batched(BestFirst):
    """Its kernel runs one round, and the heuristic is called from here between rounds."""

    def _reserve(self) -> None:
        is_beam = self.method.algorithm == "beam"
        weight = 1.0 if self.method.weight is None else self.method.weight
        self.algorithm = beam if is_beam else batched_astar
        self.order = Order(min(weight, 1.0), max(weight, 1.0), not is_beam, self.admissible)
        self.nodes = self._nodes(ITEM_BYTES + 4)
        self.frontier = reserve_frontier(self.nodes, self.method.ties == "low-g")
        chosen = np.empty(min(self.method.batch_size or 1, len(self.nodes.g)), np.int32)
        self.rounds = Rounds(chosen, np.zeros(1, np.int64), np.zeros(1, np.bool_))

    def compile(self, instance: Instance, meter: Meter) -> None:
        self._round(instance, meter)

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        assert isinstance(heuristic, Batchwise)
        nodes, rounds, one_round = self.nodes, self.rounds, self._round(instance, meter)
        meter.started, meter.frontier, result = clock(), 0, UNESTIMATED
        self._ready(set_root, nodes, instance.start)(nodes, instance.start)
        self.frontier.size[0] = rounds.first_new[0] = rounds.has_dropped[0] = 0
        while result == UNESTIMATED:
            new = slice(rounds.first_new[0], nodes.sizes[COUNT])
            nodes.h[new] = heuristic.evaluate(nodes.states[new])
            result = one_round()
        return result

    def _round(self, instance: Instance, meter: Meter) -> Callable[[], int]:
        self._ready(set_root, self.nodes, instance.start)
        args = (
            instance.problem,
            self.order,
            self.nodes,
            self.frontier,
            self.rounds,
            self.path,
            meter,
        )
        return partial(self._ready(self.algorithm, *args), *args)


class Uninformed(Engine):
    def _reserve(self) -> None:
        self.depth_first = self.method.algorithm == "dfs"
        self.nodes = self._nodes(4)
        self.waiting = np.empty(len(self.nodes.g), np.int32)

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        memory = self.depth_first, self.nodes, self.waiting, self.path
        return self._run(uninformed, instance.problem, instance.start, *memory, meter)

    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        head = 0 if self.depth_first else meter.expanded
        waiting = self.waiting[head : head + meter.frontier][:: -1 if self.depth_first else 1]
        return [_traced(instance, self.nodes, node, _depth(self.nodes, node)) for node in waiting]


class Bidirectional(Engine):
    def _reserve(self) -> None:
        both = [self._nodes(ITEM_BYTES, shares=2) for _ in range(2)]
        self.ahead, self.behind = ((nodes, reserve_frontier(nodes, False)) for nodes in both)

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        assert instance.goal is not None
        forward = Side(instance.problem, np.array([instance.start]), *self.ahead)
        goals = np.array([instance.goal, *instance.other_goals()])
        backward = Side(instance.backward(), goals, *self.behind)
        return self._run(bidirectional, forward, backward, instance.start.copy(), self.path, meter)

    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        behind = _open_nodes(instance, *self.behind)
        marked = [node._replace(state=f"{node.state} (backward)") for node in behind]
        return sorted(_open_nodes(instance, *self.ahead) + marked, key=lambda node: node.f)


class OnePath(Engine):
    """The searches that hold only the path they are on."""

    def _reserve(self) -> None:
        self.stack = reserve_stack(self.like, self._capacity(LEVEL_BYTES))

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        problem, start, algorithm = instance.problem, instance.start, self.method.algorithm
        if algorithm == "nearest-neighbour":
            return self._run(nearest_neighbour, problem, start, self.stack, self.path, meter)
        by_depth = algorithm == "iterative-deepening"
        memory = by_depth, self.admissible, self.stack, self.path
        return self._run(deepening, problem, heuristic, start, *memory, meter)

    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        problem, state, on_path = instance.problem, instance.start.copy(), []
        g = last_cost = 0.0
        for depth, move in enumerate([*self.moves(instance, meter), None]):
            h = self._ready(_estimate, heuristic, problem, state)(heuristic, problem, state)
            h /= instance.scale
            f = {
                "idastar": g + max(h, 0.0),
                "iterative-deepening": float(depth),
                "nearest-neighbour": last_cost,
            }[str(self.method.algorithm)]
            on_path.append(TraceNode(instance.describe(state), g, h, f))
            if move is not None:
                last_cost = float(problem.cost(state, move)) / instance.scale
                g += last_cost
                problem.play(state, move)
        return on_path[::-1]


class Local(Engine):
    def _reserve(self) -> None:
        self.nodes = self._nodes(0)

    def search(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> int:
        algorithm = _LOCAL[str(self.method.algorithm)]
        self.neighbourhood = instance.neighbourhood()
        if self.neighbourhood:
            landscape, point, effort = self.neighbourhood
        else:
            landscape = Walk(instance.problem, heuristic, self.nodes, meter, np.full(1, NO_NODE))
            point, effort = np.zeros(1, np.int32), _WALK_EFFORT
            args = heuristic, instance.problem, instance.start, self.nodes
            self._ready(_start_walk, *args)(*args)
        if meter.max_generated == NEVER:
            meter.max_generated = effort
        self.points = local.reserve_points(point)
        result = self._run(algorithm, landscape, self.points, meter)
        # Every point in a domain's own neighbourhood is a solution.
        return FOUND if self.neighbourhood and meter.halt not in (STOPPED, PAUSED) else result

    def moves(self, instance: Instance, meter: Meter) -> list[int]:
        if self.neighbourhood:
            return instance.moves_to(self.points.best)
        args = instance.problem, self.nodes, int(self.points.best[0]), self.path
        meter.length = self._ready(write_path, *args)(*args)
        return super().moves(instance, meter)

    def held(self, instance: Instance, heuristic: Heuristic, meter: Meter) -> list[TraceNode]:
        points = self.points.current[: meter.frontier]
        if not self.neighbourhood:
            nodes, scale = self.nodes, instance.scale
            return [_traced(instance, nodes, node, nodes.h[node] / scale) for (node,) in points]
        solutions = [instance.write(instance.moves_to(point)) for point in points]
        values = ((text, instance.replay(text) or 0.0) for text in solutions)
        return [TraceNode(text, value, 0.0, value) for text, value in values]


_LOCAL = {
    "hill-climbing": local.hill_climbing,
    "annealing": local.annealing,
    "local-beam": local.local_beam,
    "tabu": local.tabu_search,
}
ENGINES: dict[str, type[Engine]] = {
    **dict.fromkeys(["uniform-cost", "greedy", "astar", "weighted-astar"], BestFirst),
    **dict.fromkeys(["batched-astar", "beam"], Batched),
    **dict.fromkeys(["bfs", "dfs"], Uninformed),
    **dict.fromkeys(["iterative-deepening", "idastar", "nearest-neighbour"], OnePath),
    **dict.fromkeys(_LOCAL, Local),
    "bidirectional": Bidirectional,
}


def _estimate(heuristic: Heuristic, problem: Any, state: Array) -> float:
    return heuristic.estimate(problem, state)


def _start_walk(heuristic: Heuristic, problem: Any, start: Array, nodes: Nodes) -> None:
    set_root(nodes, start)
    nodes.h[0] = heuristic.estimate(problem, start)


def _traced(instance: Instance, nodes: Nodes, node: int, f: float) -> TraceNode:
    g, h = float(nodes.g[node]) / instance.scale, float(nodes.h[node]) / instance.scale
    return TraceNode(instance.describe(nodes.states[node]), g, h, float(f))


def _depth(nodes: Nodes, node: int) -> int:
    depth = 0
    while node:
        depth, node = depth + 1, nodes.parent[node]
    return depth


def _open_nodes(instance: Instance, nodes: Nodes, frontier: Frontier) -> list[TraceNode]:
    def compare(first: Any, second: Any) -> int:
        return -1 if precedes(frontier, first, second) else 1

    items = frontier.items[: frontier.size[0]].tolist()
    fresh = [item for item in items if item[1] == nodes.g[int(item[2])]]
    fresh.sort(key=cmp_to_key(compare))
    return [_traced(instance, nodes, int(node), f / instance.scale) for f, _, node in fresh]
