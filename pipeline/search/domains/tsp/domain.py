"""Tours as a domain. `notation` gives the text of an instance."""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance, Moves, Neighbourhood
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.tsp import drawing
from pipeline.search.domains.tsp.approximation import short_tour
from pipeline.search.domains.tsp.held_karp import held_karp
from pipeline.search.domains.tsp.landscapes import OrOpt, TwoOpt
from pipeline.search.domains.tsp.metrics import METRICS, straight_lines
from pipeline.search.domains.tsp.notation import EXPLICIT, Cities, check_size, decimal_places, parse
from pipeline.search.domains.tsp.problem import CITY, ENTERED, WORD_BITS, Salesperson, entered
from pipeline.search.domains.tsp.spanning_tree import spanning_tree
from pipeline.search.draws import below
from pipeline.search.plugins import Plugins
from pipeline.search.problem import Heuristic, Zero

_HEURISTICS: dict[str, Callable[[Array], Heuristic]] = {
    "zero": lambda _: Zero(),
    "spanning-tree": spanning_tree,
    "held-karp": held_karp,
}


class TspDomain(Domain):
    name = "tsp"
    options = frozenset({"size"})
    moves = Moves(lists_states=True)
    has_neighbourhood = True
    heuristics = dict.fromkeys(_HEURISTICS, True)
    own_algorithms = ("nearest-neighbour",)

    def __init__(self, cities: int = 10, rounded: bool = False) -> None:
        """`cities` is the size of a sampled instance. If `rounded`, bare points are EUC_2D."""
        check_size(cities)
        self._cities, self._rounded = cities, rounded

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
        return cls(options.sizes("10")[0])

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> tuple[Domain, Iterator[NewInstance]]:
        from pipeline.files.instances import read_whole_problems
        from pipeline.search.domains.tsp.files.tsplib import read_tour

        return read_whole_problems(options.reading.files(paths), cls._of_puzzle, read_tour)

    @classmethod
    def _of_puzzle(cls, puzzle: str) -> Domain:
        size = re.fullmatch("([0-9]{1,9}) cities(, rounded)?", puzzle)
        return cls(int(size[1]), rounded=bool(size[2])) if size else cls()

    @property
    def puzzle(self) -> str:
        return f"{self._cities} cities" + ", rounded" * self._rounded

    def settings(self) -> dict[str, Any]:
        return {"cities": self._cities, "rounded": self._rounded}

    def parse_state(self, text: str) -> str:
        return parse(text).text()

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        draws = (below(10_000, seed, index, 2 * self._cities) for index in range(start, stop))
        return [Cities(None, draw.reshape(-1, 2)).text() for draw in draws]

    def draw(self, state: str, solution: str | None = None) -> str:
        return drawing.draw(parse(state), _tour(solution or ""))

    def instance(self, state: str) -> Instance:
        metric, rows = parse(state)
        if metric == EXPLICIT:
            return _TspInstance(rows, decimal_places(rows))
        if metric or self._rounded:
            return _TspInstance(METRICS[metric or "EUC_2D"].distances(rows), 0)
        return _TspInstance(straight_lines(rows), None)


def _tour(solution: str) -> list[int]:
    return [int(city) - 1 for city in solution.split()]


class _TspInstance(Instance):
    def __init__(self, distances: Array, decimals: int | None) -> None:
        """`decimals` is how many decimal places the distances have, unless they are irrational."""
        self._distances, self._decimals, self._count = distances, decimals, len(distances)
        # A trace and a check ask many times, and a bound may take long to fit.
        self._heuristic = functools.cache(lambda name: _HEURISTICS[name](distances))
        self.problem = Salesperson(self._distances)
        self.start = np.zeros(ENTERED + math.ceil(self._count / WORD_BITS), np.uint16)
        self.goal = self.start.copy()
        for city in reversed(range(self._count)):
            self.problem.play(self.goal, city)

    def heuristic(self, name: str) -> Heuristic:
        return self._heuristic(name)

    def neighbourhood(self) -> Neighbourhood:
        # A steepest descent takes about n steps, each among n * n / 2 neighbours.
        effort = min(max(100_000, 10 * self._count**3), 10**9)
        moves = TwoOpt if (self._distances == self._distances.T).all() else OrOpt
        return Neighbourhood(moves(self._distances), np.zeros(self._count + 1, np.int64), effort)

    def approximate(self) -> list[int]:
        return self.moves_to(short_tour(self._distances))

    def moves_to(self, point: Array) -> list[int]:
        return list(point[1:].tolist())

    def describe(self, state: Array) -> str:
        seen = (str(city + 1) for city in range(self._count) if not city or entered(state, city))
        return f"at {state[CITY] + 1}, seen {' '.join(seen)}"

    def write(self, moves: list[int]) -> str:
        return " ".join(str(city + 1) for city in [0, *moves])

    def read(self, solution: str) -> list[int]:
        return _tour(solution)[1:]

    def replay(self, solution: str) -> float | None:
        """The cities may be numbered from 0, and the return may be left out."""
        if not re.fullmatch(r"[0-9]{1,9}( [0-9]{1,9})*", solution):
            raise InputError("a tour is the numbers of its cities")
        tour = np.array(_tour(solution))
        tour = (tour[1:] if tour[0] == tour[-1] else tour) + (tour.min() < 0)
        if sorted(tour) != list(range(self._count)):
            return None
        length = math.fsum(self._distances[tour, np.roll(tour, -1)])
        return length if self._decimals is None else round(length, self._decimals)
