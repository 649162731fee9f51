"""Decide the items one by one, from the best ratio of profit to weight down.

A state is the next item and the room left, so packings of equal weight merge. Leaving an item out
costs its profit. An estimate is therefore the undecided profit less a bound on what can be won.
"""

from typing import Any, NamedTuple

from pipeline.search.algorithms.meter import random_below
from pipeline.search.arrays import Array
from pipeline.search.problem import ILLEGAL

ITEM, ROOM = range(2)
TAKE, LEAVE = range(2)


class Knapsack(NamedTuple):
    profits: Array
    weights: Array
    profit_before: Array
    """The sum over the earlier items, for each item and for the end."""
    weight_before: Array

    def degree(self, state: Array) -> int:
        return 2 if state[ITEM] < len(self.profits) else 0

    def cost(self, state: Array, move: int) -> float:
        if move == LEAVE:
            return float(self.profits[state[ITEM]])
        return 0.0 if self.weights[state[ITEM]] <= state[ROOM] else ILLEGAL

    def play(self, state: Array, move: int) -> int:
        room = int(state[ROOM])
        if move == TAKE:
            state[ROOM] -= self.weights[state[ITEM]]
        state[ITEM] += 1
        return room

    def undo(self, state: Array, token: int) -> None:
        state[ITEM], state[ROOM] = state[ITEM] - 1, token

    def is_goal(self, state: Array) -> bool:
        return bool(state[ITEM] == len(self.profits))

    def returns(self, state: Array, move: int, tokens: Array, depth: int) -> bool:
        return False


class BestRatio(NamedTuple):
    """Fill the room at the best ratio among the undecided items that fit. Weightless are free."""

    items: Knapsack

    def estimate(self, problem: Any, state: Array) -> float:
        items = self.items
        undecided = float(items.profit_before[-1] - items.profit_before[state[ITEM]])
        for item in range(state[ITEM], len(items.profits)):
            if not items.weights[item]:
                undecided -= items.profits[item]
            elif items.weights[item] <= state[ROOM]:
                return undecided - float(state[ROOM] * items.profits[item] / items.weights[item])
        return undecided


class Fractional(NamedTuple):
    """Dantzig's bound: take whole items in order, then a part of the first that does not fit."""

    items: Knapsack

    def estimate(self, problem: Any, state: Array) -> float:
        items = self.items
        reach = items.weight_before[state[ITEM]] + state[ROOM]
        split, last = int(state[ITEM]), len(items.profits)
        while split < last:
            middle = (split + last + 1) // 2
            if items.weight_before[middle] <= reach:
                split = middle
            else:
                last = middle - 1
        if split == len(items.profits):
            return 0.0
        room = reach - items.weight_before[split]
        part = room * items.profits[split] / items.weights[split]
        return float(items.profit_before[-1] - items.profit_before[split] - part)


class Packings(NamedTuple):
    """A point is TAKE or LEAVE for each item, then the room left. A move flips one item."""

    items: Knapsack
    capacity: int

    def degree(self, state: Array) -> int:
        return len(state) - 1

    def change(self, point: Array, move: int) -> float:
        profit = float(self.items.profits[move])
        if point[move] == TAKE:
            return profit
        return -profit if self.items.weights[move] <= point[-1] else ILLEGAL

    def shift(self, point: Array, move: int) -> None:
        weight = self.items.weights[move]
        point[-1] += weight if point[move] == TAKE else -weight
        point[move] = LEAVE if point[move] == TAKE else TAKE

    def scatter(self, point: Array, meter: Any) -> float:
        point[:] = LEAVE
        point[-1], value = self.capacity, float(self.items.profit_before[-1])
        for _ in range(random_below(meter, len(point))):
            move = random_below(meter, len(point) - 1)
            change = self.change(point, move)
            if change != ILLEGAL:
                self.shift(point, move)
                value += change
        return value

    def feature(self, point: Array, move: int) -> int:
        return move

    def is_goal(self, state: Array) -> bool:
        return False
