"""A weighted graph as a domain. An instance is `place -> place`."""

import difflib
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance, Moves
from pipeline.search.domains.graph.exactness import (
    MOST_DECIMALS,
    cheapest_route,
    dearest_route,
    decimals_of,
    is_exact,
)
from pipeline.search.domains.graph.problem import Graph, Lookup, graph_of, straight_line_scale
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.draws import below
from pipeline.search.plugins import Plugins
from pipeline.search.problem import Heuristic, Problem
from pipeline.text import number, tidy

ARROW = re.compile("->|→")
GREATEST_COST = 1e15
_MOST_GENERATED = 10_000
_GENERATED_NEIGHBOURS = 4

EDGE = np.dtype([("source", np.int32), ("target", np.int32), ("cost", np.float64)])
_DECIMALS_KEPT_OF_MANY = 6


class GraphDomain(Domain):
    name = "graph"
    options = frozenset({"graph", "size", "goal", "directed", "estimates", "coordinates"})
    moves = Moves("->", lists_states=True)
    reversible = True
    goal: str | None = None

    def __init__(
        self,
        places: Sequence[str],
        edges: Sequence[tuple[int, int, float]] | Array,
        directed: bool,
        coordinates: Sequence[Sequence[float]] | None = None,
        goal: str | None = None,
        tables: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        """Edges join places by index. A table estimates each place's distance to `goal`."""
        self.places, self._directed = list(places), directed
        self._edges = (
            edges if isinstance(edges, np.ndarray) else np.fromiter(map(tuple, edges), EDGE)
        )
        self._coordinates, self._tables = coordinates, dict(tables or {})
        self._numbers = dict(zip(places, itertools.count()))
        self.goal = None if goal is None else self.places[self.number_of(goal)]
        if tables and goal is None:
            raise InputError("a table of estimates is for one goal; say which place that is")

        costs = self._edges["cost"]
        if not ((costs >= 0) & (costs <= GREATEST_COST)).all():
            raise InputError(f"costs must be from 0 to {GREATEST_COST:g}, and never negative")
        self.graph = self._graph_from("source", "target")
        self._decimals, self._dearest = decimals_of(self.graph.costs), dearest_route(self.graph)
        self.sums_are_exact = self._decimals <= MOST_DECIMALS and is_exact(
            self._dearest, self._decimals
        )
        self.scale = 10**self._decimals if self.sums_are_exact else 1
        self._count_in_units(self.graph.costs)

    def _graph_from(self, source: str, target: str) -> Graph:
        ends = self._edges[source], self._edges[target]
        directions = [ends] if self._directed else [ends, ends[::-1]]
        return graph_of(len(self.places), self._edges["cost"], *directions)

    def _count_in_units(self, costs: Array) -> None:
        if self.scale > 1:
            np.rint(np.multiply(costs, self.scale, out=costs), out=costs)

    def require_fine_sums(self) -> None:
        """Costs with many decimals were rounded already, so a label needs only their first few."""
        if not is_exact(self._dearest, min(self._decimals, _DECIMALS_KEPT_OF_MANY)):
            raise InputError(
                f"a route could cost up to {self._dearest:.3g}, and such sums cannot be kept exact "
                "to the costs' last digit; give the costs with fewer digits"
            )

    @classmethod
    def generate(cls, places: int, seed: int) -> "GraphDomain":
        """Random points, each joined to the nearest few before it by a somewhat winding road."""
        if not 2 <= places <= _MOST_GENERATED:
            raise InputError(f"a generated graph has 2 to {_MOST_GENERATED} places, not {places}")
        points = below(10_000, seed, "points", 2 * places).reshape(-1, 2)
        edges = []
        for place in range(1, places):
            lengths = np.sqrt(((points[:place] - points[place]) ** 2).sum(axis=1))
            nearest = np.argsort(lengths, kind="stable")[:_GENERATED_NEIGHBOURS].tolist()
            winding = 1 + below(50, seed, f"roads {place}", len(nearest)) / 100
            costs = np.ceil(lengths[nearest] * winding).tolist()
            edges += [(other, place, cost) for other, cost in zip(nearest, costs, strict=True)]
        return cls([str(place + 1) for place in range(places)], edges, False, points.tolist())

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        return bool(options.graph and not options.map)

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> "GraphDomain":
        from pipeline.search.domains.graph.files.graphs import read_graph

        if not options.graph:
            if options.given - {"domain", "size"}:
                raise InputError(
                    "a generated graph takes only --size; for the rest, give --graph FILE"
                )
            return cls.generate(options.sizes("1000")[0], seed)
        if options.size:
            raise InputError("--size is for a generated graph, not one from a file")
        details = options.directed, options.goal, options.estimates, options.coordinates
        return read_graph(options.graph, *details, options.reading)

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> tuple[Domain, Iterator[NewInstance]]:
        from pipeline.files.instances import read_states
        from pipeline.search.domains.graph.files.routes import read_ends

        if not options.graph:
            raise InputError("routes from a file need their --map FILE or --graph FILE")
        domain = cls.make(options, 0, plugins)
        return domain, read_states(options.reading.files(paths), domain, partial(read_ends, domain))

    @property
    def size(self) -> int | None:
        return None if self.goal is None else len(self.places)

    @property
    def puzzle(self) -> str:
        kind = "arcs" if self._directed else "edges"
        return f"{len(self.places)} places, {len(self._edges)} {kind}"

    @cached_property
    def unit_costs(self) -> bool:
        return self.scale == 1 and bool((self.graph.costs == 1).all())

    @property
    def heuristics(self) -> dict[str, bool]:
        known = ["zero", "straight-line"] if self._coordinates else ["zero"]
        return dict.fromkeys(known, True) | dict.fromkeys(self._tables, False)

    @cached_property
    def reversed_graph(self) -> Graph:
        if not self._directed:
            return self.graph
        graph = self._graph_from("target", "source")
        self._count_in_units(graph.costs)
        return graph

    @cached_property
    def _scaled_points(self) -> Array:
        points = np.array(self._coordinates, np.float64)
        return np.asarray(
            (points - points[0]) * straight_line_scale(self.graph, points, self.scale)
        )

    def estimates(self, heuristic: str, goal: int) -> Array:
        if heuristic == "straight-line":
            return np.asarray(np.hypot(*(self._scaled_points - self._scaled_points[goal]).T))
        if heuristic == "zero":
            return np.zeros(len(self.places))
        return np.array(self._tables[heuristic], np.float64) * self.scale

    def settings(self) -> dict[str, Any]:
        return self._settings(self._edges.tolist())

    def dumps(self) -> str:
        """The edges are written a part at a time, since as tuples they take ten times the room."""
        parts = np.array_split(self._edges, 1 + len(self._edges) // 50_000)
        edges = ", ".join(json.dumps(part.tolist())[1:-1] for part in parts)
        rest = json.dumps({"domain": self.name, **self._settings([])}, ensure_ascii=False)
        return rest.replace('"edges": []', f'"edges": [{edges}]', 1)

    def _settings(self, edges: list[Any]) -> dict[str, Any]:
        return {
            "places": self.places,
            "edges": edges,
            "directed": self._directed,
            "coordinates": self._coordinates,
            "goal": self.goal,
            "tables": self._tables,
        }

    def has_place(self, place: str) -> bool:
        return tidy(place) in self._numbers

    def number_of(self, place: str) -> int:
        place = tidy(place)
        if place not in self._numbers:
            if (index := self._numbers_in_any_case.get(place.casefold())) is not None:
                return index
            close = difflib.get_close_matches(place[:80], self.places[:10_000], 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise InputError(f"the graph has no place {place[:80]!r}{hint}")
        return self._numbers[place]

    @cached_property
    def _numbers_in_any_case(self) -> dict[str, int]:
        """Places by their names in lower case, or nothing if case tells some apart."""
        numbers = {place.casefold(): index for index, place in enumerate(self.places)}
        return numbers if len(numbers) == len(self.places) else {}

    def cost_between(self, source: int, target: int) -> float:
        """Infinite if there is no such arc."""
        return self.units_between(source, target) / self.scale

    def units_between(self, source: int, target: int) -> float:
        arcs = slice(*self.graph.first_arc[source : source + 2])
        joining = self.graph.costs[arcs][self.graph.targets[arcs] == target]
        return float(joining[0]) if len(joining) else math.inf

    def route(self, text: str) -> list[int]:
        return [self.number_of(place) for place in ARROW.split(text)]

    def parse_state(self, text: str) -> str:
        ends = ARROW.split(text)
        if len(ends) == 1 and self.goal is not None:
            ends.append(self.goal)
        if len(ends) != 2:
            raise InputError(f"{text[:80]!r} is not a route; give place -> place")
        start, goal = (self.places[self.number_of(place)] for place in ends)
        if self.goal not in (None, goal):
            raise InputError(f"this graph's goal is {self.goal}, not {goal}")
        return f"{start} -> {goal}"

    def parse_step(self, text: str) -> str:
        return self.places[self.number_of(text)]

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        pairs = (below(len(self.places), seed, index, 2) for index in range(start, stop))
        return [f"{self.places[a]} -> {self.goal or self.places[b]}" for a, b in pairs]

    def every_state(self) -> list[str]:
        """Dead ends too, since a heuristic can be negative or inconsistent there."""
        if self.goal is None:
            raise InputError("every place of a graph needs one goal; give --goal PLACE")
        return [f"{place} -> {self.goal}" for place in self.places]

    def draw(self, state: str, solution: str | None = None) -> str:
        if solution is None:
            return state
        route = self.route(solution)
        legs = (
            f" ─{number(self.cost_between(source, target))}→ {self.places[target]}"
            for source, target in itertools.pairwise(route)
        )
        return self.places[route[0]] + "".join(legs)

    def instance(self, state: str) -> Instance:
        return _GraphInstance(self, *self.route(state))


class _GraphInstance(Instance):
    def __init__(self, domain: GraphDomain, start: int, goal: int) -> None:
        self._domain, self._ends, self.scale = domain, (start, goal), domain.scale
        self.problem = domain.graph._replace(goal=goal)
        self.start, self.goal = np.array([start], np.int32), np.array([goal], np.int32)

    def heuristic(self, name: str) -> Heuristic:
        return Lookup(self._domain.estimates(name, self._ends[1]))

    def backward(self) -> Problem:
        return self._domain.reversed_graph

    def describe(self, state: Array) -> str:
        return self._domain.places[int(state[0])]

    def write(self, moves: list[int]) -> str:
        state = self.start.copy()
        places = [self.describe(state)]
        for move in moves:
            self.problem.play(state, move)
            places.append(self.describe(state))
        return " -> ".join(places)

    def read(self, solution: str) -> list[int]:
        return self._moves(self._domain.route(solution))

    def _moves(self, route: list[int]) -> list[int]:
        first_arc, targets = self._domain.graph.first_arc, self._domain.graph.targets
        return [
            targets[first_arc[source] : first_arc[source + 1]].tolist().index(target)
            for source, target in itertools.pairwise(route)
        ]

    def beyond_rounding(self, moves: list[int]) -> list[int]:
        if self._domain.sums_are_exact:
            return moves
        start, goal = self._ends
        again = self._moves(cheapest_route(self._domain.graph._replace(goal=goal), start))
        return min(moves, again, key=lambda each: self.replay(self.write(each)) or 0)

    def as_start(self, state: Array) -> str:
        return f"{self.describe(state)} -> {self._domain.places[self._ends[1]]}"

    def replay(self, solution: str) -> float | None:
        route = self._domain.route(solution)
        legs = itertools.starmap(self._domain.units_between, itertools.pairwise(route))
        cost = math.fsum(legs) / self.scale
        return cost if cost < math.inf and (route[0], route[-1]) == self._ends else None
