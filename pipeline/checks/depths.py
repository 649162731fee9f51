"""Depth is optimal cost, in bands of a round width where costs are large or fractional."""

import math

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domain import Domain

BANDS = 512
"""Far more than the usual number, since deeper labels may arrive after the width was chosen."""

_USUAL_BANDS = 50
_ROUNDING = 1e-9


def depth_width(domain: Domain, greatest_cost: float | None) -> float:
    narrow = (4 if domain.unit_costs else 2) * _USUAL_BANDS
    if not greatest_cost or 1 <= greatest_cost <= narrow:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(greatest_cost / _USUAL_BANDS))
    return next(n * decade for n in (1, 2, 5, 10, 20) if n * decade * _USUAL_BANDS >= greatest_cost)


def band_of(costs: Array, width: float) -> Array:
    """-1 for NaN."""
    return np.nan_to_num(np.minimum(costs / width + _ROUNDING, BANDS - 1), nan=-1).astype(np.int64)


def depth_of(band: int, width: float) -> float:
    """Where the band starts."""
    return int_if_whole(float(f"{band * width:.12g}"))


def int_if_whole(value: float) -> float:
    return int(value) if value == int(value) else value
