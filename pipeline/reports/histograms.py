"""How the values of a dataset's pattern databases are distributed."""

import numpy as np

from pipeline.reports.report import Report
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.tables.folder import TableFolder
from pipeline.tables.histograms import in_passing


def table_histograms(report: Report, folder: TableFolder) -> dict[str, Array]:
    """By their pieces, for the tables that labelled the dataset, or else were checked on it."""
    checked = (audit.check.patterns for audit in reversed(report.audits))
    described = next(filter(None, [report.statistics.labels.experiment.patterns, *checked]), None)
    found = {}
    for group in described.split() if described else ():
        [table] = report.domain.pattern_databases().named([group], completed=False).own
        if counts := report.table_values.get(table.name) or in_passing(folder, table, StopFlag()):
            found[group] = np.array(counts)
    return found
