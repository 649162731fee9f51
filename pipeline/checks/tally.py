"""Count how some heuristics fare on many subgraphs, and keep the shallowest example of each."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from db.schema.checks import COUNTS, SUMS
from pipeline.checks.depths import BANDS, depth_of
from pipeline.checks.subgraph import Subgraph
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, specialise
from pipeline.search.intrinsics import unsigned
from pipeline.search.space import Edges

ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-9, 1e-12
"""Two values that differ by no more than this are taken to differ by rounding alone."""

FAULTS = ("overestimates", "inconsistent_edges", "negative", "nonzero_goals")
_OVERESTIMATE, _INCONSISTENT, _NEGATIVE, _NONZERO_GOAL, _GREATER = range(len(FAULTS) + 1)
"""Columns of findings. From _GREATER on there is one for each other heuristic."""

_COUNT = np.dtype(
    [(name, np.int64) for name in COUNTS]
    + [(name, np.float64) for name in (*SUMS, "absolute_error_sum", "lowest", "highest")]
)
_FINDING = np.dtype(
    [(name, np.int64) for name in ("total", "state", "edge")]
    + [(name, np.float64) for name in ("worst", "depth")]
)


class _Known(NamedTuple):
    """A Subgraph, as the kernel takes it."""

    edges: Edges
    proven: Array
    reached: Array
    is_goal: Array
    sign: float
    slack: float


class _Totals(NamedTuple):
    counts: Array
    """counts[heuristic, band of depth]. The last band is for an unknown optimal cost."""
    findings: Array
    """findings[heuristic, kind]. `state` is set when the part in hand has a shallower example."""
    equal: Array
    bands_per_cost: float


class Tally:
    def __init__(self, heuristics: int, depth_width: float | None) -> None:
        """With no `depth_width`, all depths are counted together."""
        counts = np.zeros((heuristics, BANDS + 1), _COUNT)
        counts["lowest"], counts["highest"] = math.inf, -math.inf
        findings = np.zeros((heuristics, _GREATER + heuristics), _FINDING)
        equal = np.zeros((heuristics, heuristics), np.int64)
        self._width = depth_width or 0.0
        self._totals = _Totals(counts, findings, equal, 1 / depth_width if depth_width else 0.0)
        self._examples: dict[tuple[int, int], dict[str, Any]] = {}
        self._kernel: Any = None

    def add(self, part: Subgraph, values: Array) -> None:
        """`values` has a row for each heuristic. NaN is a missing prediction."""
        slack = ABSOLUTE_TOLERANCE + float(part.noise)
        known = _Known(part.edges, part.proven, part.reached, part.is_goal, float(part.sign), slack)
        findings = self._totals.findings
        findings["state"] = -1
        self._kernel = self._kernel or specialise(_add, known, values, self._totals)
        self._kernel(known, values, self._totals)
        for row, kind in np.argwhere(findings["state"] >= 0).tolist():
            self._examples[row, kind] = _example(part, values, row, kind, findings[row, kind])

    def counts(self) -> Iterator[dict[str, Any]]:
        counts = self._totals.counts
        for row, band in np.argwhere(counts["states"]).tolist():
            found = zip(_COUNT.names or (), counts[row, band].item(), strict=True)
            yield {name: value for name, value in found if not math.isinf(value)} | {
                "position": row,
                "depth": None if band == BANDS else depth_of(band, self._width),
            }

    def findings(self) -> Iterator[dict[str, Any]]:
        for (row, kind), example in self._examples.items():
            found = self._totals.findings[row, kind]
            shared = {"position": row, "count": int(found["total"]), **example}
            if kind < _GREATER:
                yield {"kind": FAULTS[kind], "worst": float(found["worst"]), **shared}
            else:
                yield {"kind": "greater", "other": kind - _GREATER, **shared}
        for a, b in itertools.combinations(range(len(self._totals.equal)), 2):
            yield {
                "position": a,
                "kind": "equal",
                "other": b,
                "count": int(self._totals.equal[a, b]),
            }


def _example(part: Subgraph, values: Array, row: int, kind: int, found: Any) -> dict[str, Any]:
    state = int(found["state"])
    reached = float(part.reached[state])
    example = part.example(state)._asdict() | {
        "cost": abs(reached) if reached < math.inf else None,
        "is_optimal": bool(part.proven[state] == reached),
        "estimate": float(values[row, state]),
    }
    if kind >= _GREATER:
        example["other_estimate"] = float(values[kind - _GREATER, state])
    elif kind == _INCONSISTENT:
        target = int(part.edges.targets[found["edge"]])
        example["successor"] = part.example(target).state
        example["other_estimate"] = float(values[row, target])
        example["edge_cost"] = abs(float(part.edges.costs[found["edge"]]))
    return example


@inlined
def _exceeds(first: float, second: float, slack: float) -> bool:
    """False if either is NaN."""
    return first - second > slack + RELATIVE_TOLERANCE * abs(first)


@inlined
def _note(finding: Any, size: float, known: _Known, state: int, edge: int) -> None:
    depth = abs(known.reached[state])
    if finding.total == 0 or depth < finding.depth:
        finding.depth, finding.state, finding.edge = depth, state, edge
    finding.total += 1
    finding.worst = max(finding.worst, size)


def _add(known: _Known, values: Array, totals: _Totals) -> None:
    unknown = totals.counts.shape[1] - 1
    for row in range(len(values)):
        for state in range(len(known.edges.first) - 1):
            at, band = unsigned(state), unknown
            if known.proven[at] == known.reached[at] < math.inf:
                scaled = abs(known.reached[at]) * totals.bands_per_cost + ABSOLUTE_TOLERANCE
                band = int(min(scaled, unknown - 1))
            count = totals.counts[row, unsigned(band)]
            _examine_state(known, values[row], at, count, totals.findings[row])
            _examine_edges(known, values[row], at, count, totals.findings[row])
        for other in range(row):
            _compare(known, values, other, row, totals)


@inlined
def _examine_state(known: _Known, h: Array, state: int, count: Any, findings: Array) -> None:
    value, proven, reached = h[state], known.proven[state], known.reached[state]
    count.states += 1
    if math.isnan(value):
        count.missing += 1
        return
    if value < -known.slack:
        _note(findings[_NEGATIVE], -value, known, state, 0)
    if known.is_goal[state] and abs(value) > known.slack:
        _note(findings[_NONZERO_GOAL], abs(value), known, state, 0)

    signed = known.sign * value
    if _exceeds(signed, reached, known.slack):
        _note(findings[_OVERESTIMATE], signed - reached, known, state, 0)
    elif _exceeds(signed, proven, known.slack):
        count.undecided += 1
    elif not _exceeds(reached, signed, known.slack):
        count.exact += proven == reached < math.inf
    if proven == reached < math.inf:
        count.estimate_sum += value
        count.cost_sum += abs(reached)
        count.absolute_error_sum += abs(value - abs(reached))
        count.lowest, count.highest = min(count.lowest, value), max(count.highest, value)


@inlined
def _examine_edges(known: _Known, h: Array, state: int, count: Any, findings: Array) -> None:
    """Consistency, and whether the moves with the least cost plus estimate are optimal."""
    first, targets, costs = known.edges
    own, reached = known.sign * h[state], known.reached[state]
    can_judge = known.proven[state] == reached < math.inf and not known.is_goal[state]
    best, tied, optimal, unchecked = math.inf, 0, 0, 0
    for edge in range(unsigned(first[state]), unsigned(first[state + unsigned(1)])):
        target = unsigned(targets[edge])
        onward = costs[edge] + known.sign * h[target]
        unchecked += math.isnan(own + onward)
        if _exceeds(own, onward, known.slack):
            _note(findings[_INCONSISTENT], own - onward, known, state, edge)
        can_judge &= known.proven[target] == known.reached[target]
        # Without branches, which no processor could predict here.
        is_better, is_tied = onward < best - known.slack, onward <= best + known.slack
        is_optimal = not _exceeds(-reached, -costs[edge] - known.reached[target], known.slack)
        tied = tied * (not is_better) + is_tied
        optimal = optimal * (not is_better) + (is_tied & is_optimal)
        best = min(best, onward)
    count.edges += first[state + unsigned(1)] - first[state] - unchecked
    count.unchecked_edges += unchecked
    if can_judge and tied and not unchecked:
        count.judged += 1
        count.optimal_moves += optimal / tied


@inlined
def _compare(known: _Known, values: Array, a: int, b: int, totals: _Totals) -> None:
    size = len(known.edges.first) - 1
    first, second = values[a, :size], values[b, :size]
    present = greater = less = 0
    for state in range(size):
        present += not math.isnan(first[state] - second[state])
        greater += _exceeds(first[state], second[state], known.slack)
        less += _exceeds(second[state], first[state], known.slack)
    totals.equal[a, b] += present - greater - less
    _note_greater(known, first, second, greater, totals.findings[a, _GREATER + b])
    _note_greater(known, second, first, less, totals.findings[b, _GREATER + a])


@inlined
def _note_greater(known: _Known, first: Array, second: Array, count: int, finding: Any) -> None:
    if count:
        has_example = finding.total > 0
        for state in range(len(first)):
            depth = abs(known.reached[state])
            if (depth < finding.depth or not has_example) and _exceeds(
                first[state], second[state], known.slack
            ):
                finding.depth, finding.state, has_example = depth, state, True
        finding.total += count
