"""Statistics of a dataset's runs, from one pass over them in which memory does not grow.

No figure of one experiment, or of one pair, depends on which other experiments there are.
"""

import itertools
import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection

from db import catalog, evidence, measures, splits
from db.measures import UnderLimits
from db.records import LABELS, STATUSES, Dataset, Experiment
from pipeline.checks.depths import BANDS, band_of, depth_width
from pipeline.checks.tally import ABSOLUTE_TOLERANCE
from pipeline.reports.distribution import Distribution
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain

SHORTEST_SECONDS = 1e-6
TIME_STEPS = SHORTEST_SECONDS * np.logspace(0, 13, 13 * 40 + 1)

_PAGE = 50_000
_SAMPLE = 1000
_FLOORS = {"expanded": 1.0, "generated": 1.0, "seconds": SHORTEST_SECONDS}
"""Each measure of effort, and the least that a run counts as in a geometric mean."""
_OPTIMAL, _SOLVED, _UNSOLVABLE, _LIMIT = range(len(STATUSES))

Page = Mapping[str, Array]
"""Each measure of some instances' runs. It is NaN where there is no run."""


class Series:
    """One experiment's totals."""

    def __init__(self, name: str, experiment: Experiment, limits: Sequence[UnderLimits]) -> None:
        self.name, self.experiment, self.limits = name, experiment, limits
        self.assigned = 0
        """The instances that it has a run for, or is to have one for."""
        self.instances_checksum = 0
        """The same for two that have runs for the same instances."""
        self.statuses = np.zeros(len(STATUSES), np.int64)
        self.efforts = {name: np.zeros(len(STATUSES)) for name in _FLOORS}
        """The sum of each measure, by status."""
        depth_sums = "count", "log_generated", "log_generated_squared", *_FLOORS
        self.by_depth = {name: np.zeros(BANDS) for name in depth_sums}
        """Sums over what it solved, by the depth of the label."""
        self.by_time = np.zeros(len(TIME_STEPS) + 1, np.int64)
        """How many it solved in each of TIME_STEPS."""
        self.spent = {name: Distribution(floor) for name, floor in _FLOORS.items()}
        """Its effort on the instances that may be solvable, solved or stopped by a limit."""
        self.cost, self.branching, self.suboptimality = (Distribution() for _ in range(3))
        self.infinitely_worse = 0
        """Runs with no profit where some is possible, which `suboptimality` cannot hold."""
        self.sample: list[float] = []
        """Nodes generated on evenly spaced instances. NaN where it did not solve one."""

    @property
    def solved(self) -> int:
        return int(self.by_time.sum())

    @property
    def limited(self) -> int:
        return int(self.statuses[_LIMIT])

    @property
    def tried(self) -> int:
        return self.spent["seconds"].count

    @property
    def is_cut_short(self) -> bool:
        """Whether `spent` is only a lower bound on what it would take to solve them."""
        return self.tried > self.solved

    @property
    def is_suboptimal(self) -> bool:
        worst = self.suboptimality.quantile(1) or 1
        return worst > 1 + ABSOLUTE_TOLERANCE or self.infinitely_worse > 0

    def add(self, runs: Page, is_chosen: Array, bands: Array, sampled: slice) -> None:
        is_stored = ~np.isnan(runs["status"])
        self.assigned += int(np.count_nonzero(is_stored | is_chosen))
        self.instances_checksum = zlib.crc32(is_stored.tobytes(), self.instances_checksum)
        statuses = runs["status"][is_stored].astype(np.int64)
        self.statuses += np.bincount(statuses, minlength=len(STATUSES))
        for name, sums in self.efforts.items():
            sums += np.bincount(statuses, runs[name][is_stored], len(STATUSES))

        solved = runs["status"] <= _SOLVED
        steps = np.searchsorted(TIME_STEPS, runs["seconds"][solved])
        self.by_time += np.bincount(steps, minlength=len(self.by_time))
        self.cost.add(runs["cost"][solved])
        self.sample += np.where(solved, runs["generated"], math.nan)[sampled].tolist()

        placed = solved & (bands >= 0)
        weights = {name: runs[name][placed] for name in _FLOORS}
        logarithms = self.spent["generated"].logarithms(weights["generated"])
        weights |= {"log_generated": logarithms, "log_generated_squared": logarithms**2}
        for name, sums in self.by_depth.items():
            sums += np.bincount(bands[placed], weights.get(name), BANDS)

    def compare(self, runs: Page, labels: Page, maximises: bool) -> None:
        solved = runs["status"] <= _SOLVED
        tried = solved | ((runs["status"] == _LIMIT) & (labels["status"] != _UNSOLVABLE))
        for name, spent in self.spent.items():
            spent.add(runs[name][tried])
        moved = solved & (runs["moves"] > 0)
        self.branching.add(branching_factor(runs["generated"][moved], runs["moves"][moved]))
        worse, better = (runs["cost"], labels["cost"])[:: -1 if maximises else 1]
        known = (better > 0) & ~np.isnan(worse)
        self.suboptimality.add(worse[known] / better[known])
        self.infinitely_worse += int(np.count_nonzero((better == 0) & (worse > 0)))


@dataclass
class Comparison:
    """Two experiments, instance by instance."""

    a: Series
    b: Series
    solved: Array = field(default_factory=lambda: np.zeros(3, np.int64))
    """How many both solved, how many only a did while b hit a limit, and the reverse."""
    log_ratios: dict[str, float] = field(default_factory=lambda: dict.fromkeys(_FLOORS, 0.0))
    """For each measure, the sum of log(a's effort / b's) over the instances that both solved."""
    fewer_same_more: Array = field(default_factory=lambda: np.zeros(3, np.int64))
    """On how many instances a has fewer, as many or more states with f below the optimal cost."""

    def add(self, a: Page, b: Page) -> None:
        by_a, by_b = a["status"] <= _SOLVED, b["status"] <= _SOLVED
        only_a, only_b = by_a & (b["status"] == _LIMIT), by_b & (a["status"] == _LIMIT)
        both = by_a & by_b
        self.solved += list(map(np.count_nonzero, (both, only_a, only_b)))
        for name, spent in self.a.spent.items():
            ratios = spent.logarithms(a[name][both]) - spent.logarithms(b[name][both])
            self.log_ratios[name] += float(ratios.sum())
        signs = np.sign(a["below_optimal"] - b["below_optimal"])
        self.fewer_same_more += [np.count_nonzero(signs == sign) for sign in (-1, 0, 1)]

    def ratio(self, name: str) -> float | None:
        """The geometric mean of a's effort over b's."""
        return math.exp(self.log_ratios[name] / both) if (both := int(self.solved[0])) else None


@dataclass
class Statistics:
    size: int
    labels: Series
    experiments: Sequence[Series]
    comparisons: Sequence[Comparison]
    depth_width: float


def gather(
    connection: Connection,
    dataset: Dataset,
    domain: Domain,
    named: Mapping[str, Experiment],
    chosen: str | None,
) -> Statistics:
    """Of the experiments that are `named`, in the `chosen` splits."""
    every = labels, *experiments = [
        Series(name, each, measures.limits(connection, each, chosen))
        for name, each in [(LABELS, catalog.labelling_of(connection, dataset.id)), *named.items()]
    ]
    comparisons = [Comparison(a, b) for a, b in itertools.combinations(experiments, 2)]
    width = depth_width(domain, evidence.greatest_cost(connection, dataset.id, chosen))
    size = splits.count(connection, dataset.id, chosen, dataset.size)
    stride = math.ceil(size / _SAMPLE)

    for start in range(0, dataset.size, _PAGE):
        numbers = range(start + 1, min(start + _PAGE, dataset.size) + 1)
        members = {
            choice: measures.are_in(connection, dataset.id, choice, numbers)
            for choice in {chosen, *(series.experiment.splits for series in every)}
        }
        kept, sampled = members[chosen], slice(-labels.assigned % stride, None, stride)
        pages = {series: _page(connection, series, numbers, domain, kept) for series in every}
        bands = band_of(pages[labels]["cost"], width)
        for series in every:
            series.add(pages[series], members[series.experiment.splits][kept], bands, sampled)
        for series in experiments:
            series.compare(pages[series], pages[labels], domain.maximises)
        for comparison in comparisons:
            comparison.add(pages[comparison.a], pages[comparison.b])
    return Statistics(size, labels, experiments, comparisons, width)


def branching_factor(nodes: Array, depths: Array) -> Array:
    """The b, from 1 up, at which 1 + b + ... + b**depth is `nodes`, by bisection of log b."""
    low, high = np.zeros(len(nodes)), np.log(np.maximum(nodes, 2)) / depths
    for _ in range(24):
        middle = (low + high) / 2
        is_too_high = np.expm1((depths + 1) * middle) > nodes * np.expm1(middle)
        low, high = np.where(is_too_high, low, middle), np.where(is_too_high, middle, high)
    return np.asarray(np.exp(low))


def _page(
    connection: Connection, series: Series, numbers: range, domain: Domain, kept: Array
) -> Page:
    found = measures.page(connection, series.experiment, numbers, domain.moves)
    places = found.pop("number").astype(np.int64) - numbers[0]
    page = {}
    for name, values in found.items():
        (column := np.full(len(numbers), math.nan))[places] = values
        page[name] = column[kept]
    return page
