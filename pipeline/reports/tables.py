"""A report's tables, in the order in which they are read."""

import numpy as np

from db.measures import STATUSES
from pipeline.checks import wording
from pipeline.checks.depths import depth_of
from pipeline.reports.report import Report
from pipeline.reports.runs import Rivalry, Series
from pipeline.reports.table import ReportTable, percent
from pipeline.text import plural

_MEANS = ["mean expanded", "mean generated", "mean seconds"]


def tables_of(report: Report) -> list[ReportTable]:
    """Only those that have rows."""
    audits = report.audits
    tables = [
        *([report.contradictions.table] if report.contradictions else []),
        _labels(report),
        _lengths(report),
        _coverage(report),
        _effort(report),
        _expansions(report),
        wording.verdict_table(audits),
        wording.beyond_table(audits),
        wording.counterexample_table(audits),
        wording.quality_table(audits),
        wording.split_table(audits),
        wording.dominance_table(audits),
        wording.depth_table(audits),
    ]
    return [table for table in tables if table.rows]


def summary(report: Report) -> str:
    dataset = report.dataset
    seed = "" if dataset.seed is None else f", seed {dataset.seed}"
    goal = "" if dataset.goal is None else f", goal {dataset.goal}"
    size = plural(dataset.size, report.domain.noun)
    return f"{size} ({dataset.source}{seed}); {dataset.domain} {dataset.puzzle}{goal}"


def _labels(report: Report) -> ReportTable:
    labels, size = report.statistics.labels, report.dataset.size
    rows: list[list[object]] = []
    for n, count in enumerate(labels.statuses.tolist()):
        if count:
            means = (float(sums[n]) / count for sums in labels.efforts.values())
            rows.append([STATUSES[n], count, percent(count, size), *means])
    if pending := size - int(labels.statuses.sum()):
        rows.append(["pending", pending, percent(pending, size), None, None, None])
    return ReportTable("labels", "Labels", ["status", "count", "%", *_MEANS], rows)


def _lengths(report: Report) -> ReportTable:
    labels, width = report.statistics.labels, report.statistics.depth_width
    counts, measure = labels.by_depth["count"], report.domain.measure
    rows = []
    for band in np.flatnonzero(counts).tolist():
        count = int(counts[band])
        means = (float(labels.by_depth[name][band]) / count for name in labels.efforts)
        rows.append([depth_of(band, width), count, percent(count, labels.solved), *means])
    note = f"The mean {measure} is {labels.cost.arithmetic or 0:,.2f}."
    if not (width == 1 and report.domain.unit_costs):
        note += f" A row runs from its {measure} up to the next multiple of {width:g}."
    headers = [measure, "count", "%", *_MEANS]
    return ReportTable("lengths", f"Optimal {measure}s", headers, rows, note)


def _coverage(report: Report) -> ReportTable:
    size, rows = report.dataset.size, []
    for each in report.statistics.experiments:
        counts = each.statuses.tolist()
        rows.append([each.name, *counts, size - sum(counts), percent(each.solved, size)])
    headers = ["experiment", *STATUSES, "pending", "% solved"]
    return ReportTable("coverage", "Coverage", headers, rows)


def _effort(report: Report) -> ReportTable:
    rows = []
    for each in report.statistics.experiments:
        instances = each.common["seconds"].count
        efforts = (mean.geometric for mean in each.common.values())
        suboptimality = each.suboptimality.arithmetic, each.suboptimality.greatest
        rows.append([each.name, instances, *efforts, each.branching.arithmetic, *suboptimality])
    headers = ["experiment", "instances", "expanded", "generated", "seconds", "branching"]
    headers += ["mean suboptimality", "worst suboptimality"]
    note = "Over the instances that every experiment solved. Nodes and seconds are geometric means."
    return ReportTable("effort", "Effort", headers, rows, note)


def _expansions(report: Report) -> ReportTable:
    rows = []
    for rivalry in report.statistics.rivalries:
        fewer, same, more = rivalry.fewer_same_more.tolist()
        relation = _relation(report, rivalry)
        exceptions = {"dominates": more, "dominated": fewer, "equal": fewer + more}.get(relation)
        holds = None if exceptions is None else "no" if exceptions else "yes"
        shown = wording.RELATIONS.get(relation, relation)
        rows.append([rivalry.a.name, rivalry.b.name, shown, fewer, same, more, holds])
    headers = ["a", "b", "heuristics", "a fewer", "same", "a more", "as predicted"]
    note = "Counts of instances. A consistent heuristic that dominates everywhere never has more."
    return ReportTable("expansions", "States with f below the optimal cost", headers, rows, note)


def _relation(report: Report, rivalry: Rivalry) -> str:
    """Of the first experiment's heuristic to the second's, as some check found it."""
    a, b = rivalry.a, rivalry.b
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
