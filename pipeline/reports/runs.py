"""Statistics of a dataset's runs, from one pass over them in which memory does not grow."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection

from db import catalog, evidence, measures
from db.measures import MEASURES, STATUSES
from db.records import Dataset, Experiment
from pipeline.checks.depths import BANDS, band_of, depth_width
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain

SHORTEST_SECONDS = 1e-6
TIME_STEPS = SHORTEST_SECONDS * np.logspace(0, 13, 13 * 40 + 1)

_PAGE = 50_000
_SAMPLE = 1000
_EFFORTS = ("expanded", "generated", "seconds")
_RUN = np.dtype([(name, np.float64) for name in MEASURES])
_OPTIMAL, _SOLVED = map(STATUSES.index, ("optimal", "solved"))


@dataclass
class Mean:
    count: int = 0
    total: float = 0.0
    greatest: float | None = None

    def add(self, values: Array) -> None:
        if len(values):
            self.count, self.total = self.count + len(values), self.total + float(values.sum())
            self.greatest = float(values.max(initial=self.greatest or -math.inf))

    @property
    def arithmetic(self) -> float | None:
        return self.total / self.count if self.count else None

    @property
    def geometric(self) -> float | None:
        """Of values that were added as logarithms."""
        return math.exp(self.total / self.count) if self.count else None


class Series:
    """One experiment's totals."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.name = experiment, experiment.shown
        self.statuses = np.zeros(len(STATUSES), np.int64)
        self.efforts = {name: np.zeros(len(STATUSES)) for name in _EFFORTS}
        """Sums, by status."""
        self.by_depth = {name: np.zeros(BANDS) for name in ("count", "log_generated", *_EFFORTS)}
        """Sums over what it solved, by the depth of the label."""
        self.by_time = np.zeros(len(TIME_STEPS) + 1, np.int64)
        self.common = {name: Mean() for name in _EFFORTS}
        self.cost, self.branching, self.suboptimality = Mean(), Mean(), Mean()
        self.sample: list[float] = []
        """Nodes generated on evenly spaced instances. NaN where it did not solve one."""

    @property
    def solved(self) -> int:
        return int(self.by_time.sum())

    def add(self, runs: Array, bands: Array, sampled: slice) -> None:
        stored = runs[~np.isnan(runs["status"])]
        statuses = stored["status"].astype(np.int64)
        self.statuses += np.bincount(statuses, minlength=len(STATUSES))
        for name, sums in self.efforts.items():
            sums += np.bincount(statuses, stored[name], len(STATUSES))

        solved = runs["status"] <= _SOLVED
        steps = np.searchsorted(TIME_STEPS, runs["seconds"][solved])
        self.by_time += np.bincount(steps, minlength=len(self.by_time))
        self.cost.add(runs["cost"][solved])
        self.sample += np.where(solved, runs["generated"], math.nan)[sampled].tolist()

        placed = solved & (bands >= 0)
        weights = {name: runs[name][placed] for name in _EFFORTS}
        weights["log_generated"] = _logarithm(runs, "generated")[placed]
        for name, sums in self.by_depth.items():
            sums += np.bincount(bands[placed], weights.get(name), BANDS)

    def add_common(self, runs: Array, optimal: Array, maximises: bool) -> None:
        for name, mean in self.common.items():
            mean.add(_logarithm(runs, name))
        moved = runs["moves"] > 0
        self.branching.add(branching_factor(runs["generated"][moved], runs["moves"][moved]))
        worse, better = (optimal, runs["cost"]) if maximises else (runs["cost"], optimal)
        known = (better > 0) & ~np.isnan(worse)
        self.suboptimality.add(worse[known] / better[known])


@dataclass
class Rivalry:
    """Two best-first experiments, by their states with f below the optimal cost."""

    a: Series
    b: Series
    fewer_same_more: Array = field(default_factory=lambda: np.zeros(3, np.int64))

    def add(self, a: Array, b: Array) -> None:
        signs = np.sign(a["below_optimal"] - b["below_optimal"])
        self.fewer_same_more += [np.count_nonzero(signs == sign) for sign in (-1, 0, 1)]


@dataclass
class Statistics:
    labels: Series
    experiments: Sequence[Series]
    rivalries: Sequence[Rivalry]
    depth_width: float


def gather(connection: Connection, dataset: Dataset, domain: Domain) -> Statistics:
    every = [Series(each) for each in catalog.experiments_of(connection, dataset.id)]
    [labels] = (each for each in every if each.experiment.makes_labels)
    experiments = [each for each in every if each is not labels]
    rivalries = [Rivalry(a, b) for a, b in itertools.combinations(experiments, 2)]
    width = depth_width(domain, evidence.settlement(connection, dataset.id).greatest_cost)
    stride = math.ceil(dataset.size / _SAMPLE)

    for start in range(0, dataset.size, _PAGE):
        numbers = range(start + 1, min(start + _PAGE, dataset.size) + 1)
        pages = {series: _page(connection, series, numbers, domain) for series in every}
        optimal = np.where(pages[labels]["status"] == _OPTIMAL, pages[labels]["cost"], math.nan)
        bands = band_of(optimal, width)
        for series in every:
            series.add(pages[series], bands, slice(-start % stride, None, stride))
        common = np.all([pages[series]["status"] <= _SOLVED for series in experiments], axis=0)
        for series in experiments:
            series.add_common(pages[series][common], optimal[common], domain.maximises)
        for rivalry in rivalries:
            rivalry.add(pages[rivalry.a], pages[rivalry.b])
    return Statistics(labels, experiments, [r for r in rivalries if r.fewer_same_more.any()], width)


def branching_factor(nodes: Array, depths: Array) -> Array:
    """The b, from 1 up, at which 1 + b + ... + b**depth is `nodes`, by bisection of log b."""
    low, high = np.zeros(len(nodes)), np.log(np.maximum(nodes, 2)) / depths
    for _ in range(24):
        middle = (low + high) / 2
        is_too_high = np.expm1((depths + 1) * middle) > nodes * np.expm1(middle)
        low, high = np.where(is_too_high, low, middle), np.where(is_too_high, middle, high)
    return np.asarray(np.exp(low))


def _page(connection: Connection, series: Series, numbers: range, domain: Domain) -> Array:
    """A record for each number, of NaN where there is no run."""
    rows = measures.page(connection, series.experiment.id, numbers, domain.moves)
    found = np.array(rows, np.float64).reshape(-1, len(MEASURES))
    runs = np.full((len(numbers), len(MEASURES)), math.nan)
    runs[found[:, 0].astype(np.int64) - numbers[0]] = found
    return runs.view(_RUN)[:, 0]


def _logarithm(runs: Array, name: str) -> Array:
    """A single zero would make a geometric mean zero."""
    return np.asarray(np.log(np.maximum(runs[name], SHORTEST_SECONDS if name == "seconds" else 1)))
