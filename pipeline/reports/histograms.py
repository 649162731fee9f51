"""How the values of a dataset's pattern databases are distributed."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pipeline.reports.report import Report
from pipeline.search.arrays import Array
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder

STATES = 20_000
"""A table may keep only a bit of each value, so values are recovered for a sample of states."""


class Histogram(NamedTuple):
    pieces: str
    counts: Array


def table_histograms(report: Report, folder: TableFolder) -> list[Histogram]:
    """Of the tables that labelled the dataset, or else were checked on it, and are on this host."""
    checked = (audit.check.patterns for audit in reversed(report.audits))
    described = next(filter(None, [report.statistics.labels.experiment.patterns, *checked]), None)
    if not (described and (space := report.domain.space)):
        return []
    databases, found = report.domain.pattern_databases(), []
    states = space.sample(0, 0, min(STATES, space.size or STATES))
    for group in described.split():
        [table] = (alone := databases.named([group], completed=False)).own
        with suppress(DamagedFileError):
            loaded = databases.loaded(alone, {table: folder.load(table).array})
            found.append(Histogram(group, np.bincount(loaded.estimates(states))))
    return found
