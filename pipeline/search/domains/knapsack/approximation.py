"""A good packing, found quickly and with no proof."""

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.knapsack.problem import LEAVE, TAKE, Knapsack


def greedy_packing(items: Knapsack, capacity: int) -> list[int]:
    """Pack by falling ratio, with or without the richest item first: at least half the optimum."""
    by_ratio = list(range(len(items.profits)))
    richest = int(np.argmax(items.profits * (items.weights <= capacity)))
    orders = by_ratio, [richest, *by_ratio[:richest], *by_ratio[richest + 1 :]]
    packings = (_pack(items.weights, capacity, order) for order in orders)
    best = max(packings, key=lambda is_packed: items.profits[is_packed].sum())
    return [TAKE if is_packed else LEAVE for is_packed in best]


def _pack(weights: Array, room: int, order: list[int]) -> Array:
    is_packed = np.zeros(len(weights), np.bool_)
    for item in order:
        if weights[item] <= room:
            is_packed[item], room = True, room - weights[item]
    return is_packed
