"""A report's tables, in the order in which they are read."""

from collections.abc import Iterator, Sequence

import numpy as np

from db.records import STATUSES
from db.splits import in_words
from pipeline.checks import wording
from pipeline.checks.answer_tables import answer_tables
from pipeline.checks.counterexamples import counterexample_table
from pipeline.checks.depths import depth_of
from pipeline.errors import InputError
from pipeline.reports.caveats import of_ratios
from pipeline.reports.distribution import Distribution
from pipeline.reports.limits import limits_in_words, stops_in_words
from pipeline.reports.report import Report
from pipeline.reports.runs import Comparison, Series
from pipeline.reports.table import ReportTable, percent
from pipeline.text import plural

_MEANS = ["mean expanded", "mean generated", "mean seconds"]
_QUANTILES = {"least": 0, "lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75, "most": 1}


def tables_of(report: Report, keys: Sequence[str] = ()) -> list[ReportTable]:
    """Those with these keys, or else all that have rows."""
    audits = report.audits
    tables = [
        _labels(report),
        _lengths(report),
        _coverage(report),
        _effort(report),
        *_spreads(report),
        _pairs(report),
        _expansions(report),
        wording.verdict_table(audits),
        wording.beyond_table(audits),
        counterexample_table(audits),
        wording.quality_table(audits),
        wording.split_table(audits),
        wording.dominance_table(audits),
        wording.depth_table(audits),
        *answer_tables(report.answers, report.domain),
    ]
    if report.splits:
        tables = [t._replace(title=f"{t.title}, in {in_words(report.splits)}") for t in tables]
    tables[:0] = [report.contradictions.table] if report.contradictions else []
    by_key = {table.key: table for table in tables if table.rows}
    for key in keys:
        if key not in by_key:
            raise InputError(f"this report has no table {key!r}; it has {', '.join(by_key)}")
    return [by_key[key] for key in keys or by_key]


def summary(report: Report) -> str:
    dataset = report.dataset
    seed = "" if dataset.seed is None else f", seed {dataset.seed}"
    goal = "" if dataset.goal is None else f", goal {dataset.goal}"
    size = plural(dataset.size, report.domain.noun)
    if report.splits:
        size = f"{in_words(report.splits)}, {report.statistics.size:,} of {size}"
    return f"{size} ({dataset.source}{seed}); {dataset.domain} {dataset.puzzle}{goal}"


def _labels(report: Report) -> ReportTable:
    labels, size = report.statistics.labels, report.statistics.size
    rows: list[list[object]] = []
    for n, count in enumerate(labels.statuses.tolist()):
        if count:
            means = (float(sums[n]) / count for sums in labels.efforts.values())
            rows.append([STATUSES[n], count, percent(count, size), *means])
    if pending := size - int(labels.statuses.sum()):
        rows.append(["pending", pending, percent(pending, size), None, None, None])
    note = f"Limits: {limits}." if (limits := limits_in_words(labels.limits)) else ""
    return ReportTable("labels", "Labels", ["status", "count", "%", *_MEANS], rows, note)


def _lengths(report: Report) -> ReportTable:
    labels, width = report.statistics.labels, report.statistics.depth_width
    counts, measure = labels.by_depth["count"], report.domain.measure
    rows = []
    for band in np.flatnonzero(counts).tolist():
        count = int(counts[band])
        means = (float(labels.by_depth[name][band]) / count for name in labels.efforts)
        rows.append([depth_of(band, width), count, percent(count, labels.solved), *means])
    note = f"The mean {measure} is {labels.cost.mean or 0:,.2f}."
    if not (width == 1 and report.domain.unit_costs):
        note += f" A row runs from its {measure} up to the next multiple of {width:g}."
    headers = [measure, "count", "%", *_MEANS]
    return ReportTable("lengths", f"Optimal {measure}s", headers, rows, note)


def _coverage(report: Report) -> ReportTable:
    rows = []
    for each in report.statistics.experiments:
        counts = each.statuses.tolist()
        limits = limits_in_words(each.limits), stops_in_words(each.limits)
        share = percent(each.solved, each.assigned)
        rows.append([each.name, *counts, each.assigned - sum(counts), share, *limits])
    headers = ["experiment", *STATUSES, "pending", "% solved", "limits", "stopped by"]
    return ReportTable("coverage", "Coverage", headers, rows, _note_on_instances(report))


def _effort(report: Report) -> ReportTable:
    rows = [
        [
            *(each.name, each.tried, each.solved, _bound(each)),
            *(spent.geometric_mean for spent in each.spent.values()),
            *(each.branching.mean, each.suboptimality.mean, each.suboptimality.quantile(1)),
            limits_in_words(each.limits),
        ]
        for each in report.statistics.experiments
    ]
    headers = ["experiment", "instances", "solved", "bound", "expanded", "generated", "seconds"]
    headers += ["branching", "mean suboptimality", "worst suboptimality", "limits"]
    notes = (
        "Nodes and seconds are geometric means.",
        _note_on_limits(report),
        _note_on_instances(report),
    )
    note = " ".join(filter(None, (*notes, *of_ratios(report.statistics.experiments))))
    longer = {name: f"geomean {name}" for name in ("expanded", "generated", "seconds")}
    return ReportTable("effort", "Effort", headers, rows, note, longer)


def _spreads(report: Report) -> Iterator[ReportTable]:
    def figures(values: Distribution) -> list[float | None]:
        return [values.mean, values.deviation, *map(values.quantile, _QUANTILES.values())]

    experiments, headers = report.statistics.experiments, ["mean", "deviation", *_QUANTILES]
    note = " ".join(filter(None, (_note_on_limits(report), _note_on_instances(report))))
    for key, title, measure in (
        ("nodes", "Nodes generated", "generated"),
        ("seconds", "Seconds", "seconds"),
    ):
        rows = [[each.name, _bound(each), *figures(each.spent[measure])] for each in experiments]
        yield ReportTable(f"spread-of-{key}", title, ["experiment", "bound", *headers], rows, note)
    if any(each.is_suboptimal for each in experiments):
        rows = [[e.name, e.suboptimality.count, *figures(e.suboptimality)] for e in experiments]
        headers = ["experiment", "instances", *headers]
        note = " ".join(["Over what each solved.", *of_ratios(experiments)])
        yield ReportTable("spread-of-suboptimality", "Suboptimality", headers, rows, note)


def _pairs(report: Report) -> ReportTable:
    rows = [
        [c.a.name, c.b.name, *c.solved.tolist(), c.ratio("generated"), c.ratio("seconds")]
        for c in report.statistics.comparisons
    ]
    headers = ["a", "b", "both solved", "only a", "only b", "nodes ratio", "seconds ratio"]
    note = "A ratio is the geometric mean of a over b, on the instances that both solved."
    return ReportTable("pairs", "Pair by pair", headers, rows, note)


def _bound(series: Series) -> str | None:
    return "at least" if series.is_cut_short else None


def _note_on_limits(report: Report) -> str:
    if not any(each.is_cut_short for each in report.statistics.experiments):
        return ""
    return "A run that hit a limit counts with what it had spent, so solving would take more."


def _note_on_instances(report: Report) -> str:
    experiments = report.statistics.experiments
    if len({each.instances_checksum for each in experiments}) < 2:
        return ""
    return "They were not all run on the same instances, so compare them pair by pair."


def _expansions(report: Report) -> ReportTable:
    rows = []
    for comparison in report.statistics.comparisons:
        if not comparison.fewer_same_more.any():
            continue
        fewer, same, more = comparison.fewer_same_more.tolist()
        relation = _relation(report, comparison)
        exceptions = {"dominates": more, "dominated": fewer, "equal": fewer + more}.get(relation)
        holds = None if exceptions is None else "no" if exceptions else "yes"
        shown = wording.RELATIONS.get(relation, relation)
        rows.append([comparison.a.name, comparison.b.name, shown, fewer, same, more, holds])
    headers = ["a", "b", "heuristics", "a fewer", "same", "a more", "as predicted"]
    note = "Counts of instances. A consistent heuristic that dominates everywhere never has more."
    return ReportTable("expansions", "States with f below the optimal cost", headers, rows, note)


def _relation(report: Report, comparison: Comparison) -> str:
    """Of the first experiment's heuristic to the second's, as some check found it."""
    a, b = comparison.a, comparison.b
    if _heuristic(a) == _heuristic(b) and a.experiment.patterns == b.experiment.patterns:
        return "equal"
    for audit in reversed(report.audits):
        if {a.experiment.patterns, b.experiment.patterns} <= {None, audit.check.patterns}:
            for pair in audit.pairs:
                for each in (pair, pair.reversed()):
                    if (each.a.identity, each.b.identity) == (_heuristic(a), _heuristic(b)):
                        return each.relation
    return "not checked"


def _heuristic(series: Series) -> str:
    return series.experiment.heuristic or "zero"
