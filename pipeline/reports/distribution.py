"""The mean and the spread of any number of values, in bounded memory."""

import math

import numpy as np

from pipeline.search.arrays import Array

_MOST_EXACT = 100_000
_BITS_KEPT = 14
"""Past _MOST_EXACT different values, the spread is of values that are rounded to these."""


class Distribution:
    """Each figure is None while there are no values."""

    def __init__(self, floor: float = 1.0) -> None:
        """The geometric mean counts no value as less than `floor`, since one zero would end it."""
        self.count, self._floor = 0, floor
        self._total = self._total_of_logarithms = 0.0
        self._least, self._greatest = math.inf, -math.inf
        self._values: Array = np.zeros(0)
        self._counts: Array = np.zeros(0)

    def add(self, values: Array) -> None:
        self.count += len(values)
        self._total += float(values.sum())
        self._total_of_logarithms += float(self.logarithms(values).sum())
        self._least = float(values.min(initial=self._least))
        self._greatest = float(values.max(initial=self._greatest))
        every = np.concatenate([self._values, values])
        if len(self._values) > _MOST_EXACT:
            fractions, exponents = np.frexp(every)
            every = np.ldexp(np.rint(np.ldexp(fractions, _BITS_KEPT)), exponents - _BITS_KEPT)
        self._values, places = np.unique(every, return_inverse=True)
        self._counts = np.bincount(places, np.concatenate([self._counts, np.ones(len(values))]))

    def logarithms(self, values: Array) -> Array:
        return np.asarray(np.log(np.maximum(values, self._floor)))

    @property
    def mean(self) -> float | None:
        return self._total / self.count if self.count else None

    @property
    def geometric_mean(self) -> float | None:
        return math.exp(self._total_of_logarithms / self.count) if self.count else None

    @property
    def deviation(self) -> float | None:
        """The sample's standard deviation, which takes two values."""
        if self.count < 2:
            return None
        gaps = self._values - np.average(self._values, weights=self._counts)
        return math.sqrt(gaps**2 @ self._counts / (self.count - 1))

    def quantile(self, share: float) -> float | None:
        """Between two values it is interpolated, as in NumPy and R."""
        if not self.count:
            return None
        if share in (0, 1):
            return self._greatest if share else self._least
        rank = share * (self.count - 1)
        places = np.searchsorted(
            self._counts.cumsum(), [math.floor(rank), math.ceil(rank)], "right"
        )
        below, above = self._values[places].tolist()
        return float(below + (above - below) * (rank % 1))
