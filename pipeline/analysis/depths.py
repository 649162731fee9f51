"""Depth is optimal cost, in bands of a round width where costs are large or fractional."""

import math

from pipeline.search.world import World

_BANDS = 50


def depth_width(world: World, greatest_cost: float | None) -> float:
    if not greatest_cost or 2 <= greatest_cost <= 2 * _BANDS:
        return 1.0
    if world.unit_costs and greatest_cost <= 4 * _BANDS:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(greatest_cost / _BANDS))
    return next(n * decade for n in (1, 2, 5, 10, 20) if n * decade * _BANDS >= greatest_cost)
