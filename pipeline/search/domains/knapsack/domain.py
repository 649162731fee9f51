"""Knapsacks as a domain. An instance is `capacity: profit/weight profit/weight ...`."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance, Moves, Neighbourhood
from pipeline.search.domains.knapsack.approximation import greedy_packing
from pipeline.search.domains.knapsack.notation import MOST_ITEMS, Bag, parse_bag, spell, to_state
from pipeline.search.domains.knapsack.problem import (
    ITEM,
    LEAVE,
    ROOM,
    TAKE,
    BestRatio,
    Fractional,
    Knapsack,
    Packings,
)
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.draws import below
from pipeline.search.plugins import Plugins
from pipeline.search.problem import Heuristic, Zero

_HEURISTICS: dict[str, Callable[[Knapsack], Heuristic]] = {
    "zero": lambda _: Zero(),
    "best-ratio": BestRatio,
    "fractional": Fractional,
}


class KnapsackDomain(Domain):
    name = "knapsack"
    options = frozenset({"size"})
    moves = Moves(separator="")
    maximises = True
    has_neighbourhood = True
    heuristics = dict.fromkeys(_HEURISTICS, True)

    def __init__(self, items: int = 20) -> None:
        """`items` is the size of a sampled instance. Others may have any size."""
        if not 1 <= items <= MOST_ITEMS:
            raise InputError(f"a knapsack has 1 to {MOST_ITEMS} items, not {items}")
        self._items = items

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
        return cls(options.sizes("20")[0])

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> tuple[Domain, Iterator[NewInstance]]:
        from pipeline.files.instances import read_whole_problems
        from pipeline.search.domains.knapsack.files import read_knapsacks

        return read_whole_problems(options.reading.files(paths), cls._of_puzzle, read_knapsacks)

    @classmethod
    def _of_puzzle(cls, puzzle: str) -> Domain:
        size = re.fullmatch("([0-9]{1,9}) items", puzzle)
        return cls(int(size[1])) if size else cls()

    @property
    def puzzle(self) -> str:
        return f"{self._items} items"

    def settings(self) -> dict[str, Any]:
        return {"items": self._items}

    def parse_state(self, text: str) -> str:
        return to_state(*parse_bag(text))

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        """Profits and weights from 1 to 1000, with room for half of the weight."""
        draws = (1 + below(1000, seed, index, 2 * self._items) for index in range(start, stop))
        return [to_state(draw[1::2].sum() // 2, draw.reshape(-1, 2).tolist()) for draw in draws]

    def draw(self, state: str, solution: str | None = None) -> str:
        capacity, items = parse_bag(state)
        shown = [
            (n + 1, *item) for n, item in enumerate(items) if not solution or solution[n] == "1"
        ]
        total = "total", sum(row[1] for row in shown), sum(row[2] for row in shown)
        rows = [(name, spell(profit), spell(weight)) for name, profit, weight in [*shown, total]]
        lines = (
            "{:>5} {:>10} {:>10}".format(*row) for row in [("item", "profit", "weight"), *rows]
        )
        return "\n".join(lines) + f" of {spell(capacity)}"

    def instance(self, state: str) -> Instance:
        return _KnapsackInstance(parse_bag(state))


class _KnapsackInstance(Instance):
    def __init__(self, bag: Bag) -> None:
        self._bag, (self.scale, self._weight_scale) = bag, bag.scales()
        capacity = int(bag.capacity * self._weight_scale)
        items = [(int(p * self.scale), int(w * self._weight_scale)) for p, w in bag.items]
        self._capacity, self._items = capacity, items
        ratios = [Fraction(profit, weight) if weight else math.inf for profit, weight in items]
        self._order = sorted(range(len(items)), key=lambda item: -ratios[item])
        profits, weights = np.array(items)[self._order].T.copy()
        sums = (np.cumulative_sum(column, include_initial=True) for column in (profits, weights))
        self.problem = self._knapsack = Knapsack(profits, weights, *sums)
        self.start = np.array([0, capacity], np.int32)
        self.goal = np.array([len(items), 0], np.int32)

    def heuristic(self, name: str) -> Heuristic:
        return _HEURISTICS[name](self._knapsack)

    def neighbourhood(self) -> Neighbourhood:
        point = np.zeros(len(self._items) + 1, np.int32)
        effort = max(100_000, 10 * len(self._items) ** 2)
        return Neighbourhood(Packings(self._knapsack, self._capacity), point, effort)

    def approximate(self) -> list[int]:
        return greedy_packing(self._knapsack, int(self.start[ROOM]))

    def moves_to(self, point: Array) -> list[int]:
        return list(point[:-1].tolist())

    def stake(self, state: Array) -> float:
        return float(self._knapsack.profits[state[ITEM] :].sum())

    def describe(self, state: Array) -> str:
        return f"{state[ITEM]} decided, room {spell(self._room(state))}"

    def write(self, moves: list[int]) -> str:
        taken = {item for item, move in zip(self._order, moves, strict=True) if move == TAKE}
        return "".join("01"[item in taken] for item in range(len(moves)))

    def read(self, solution: str) -> list[int]:
        return [TAKE if solution[item] == "1" else LEAVE for item in self._order]

    def as_start(self, state: Array) -> str | None:
        undecided = [self._bag.items[item] for item in sorted(self._order[state[ITEM] :])]
        return to_state(self._room(state), undecided) if undecided else None

    def _room(self, state: Array) -> Decimal:
        return Decimal(int(state[ROOM])) / self._weight_scale

    def replay(self, solution: str) -> float | None:
        if len(solution) != len(self._items) or solution.strip("01"):
            raise InputError(f"a solution has a 0 or a 1 for each of {len(self._items)} items")
        taken = [item for item, bit in zip(self._items, solution, strict=True) if bit == "1"]
        fits = sum(weight for _, weight in taken) <= self._capacity
        return sum(profit for profit, _ in taken) / self.scale if fits else None
