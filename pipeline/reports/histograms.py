"""How the values of a dataset's pattern databases are distributed."""

from typing import NamedTuple

import numpy as np

from pipeline.reports.report import Report
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.pattern import pattern_of
from pipeline.search.domains.tiles.space import sample_boards
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder

BOARDS = 20_000
"""A table keeps only a bit of each value, so values are recovered for a sample of boards."""


class Histogram(NamedTuple):
    tiles: str
    counts: Array


def table_histograms(report: Report, folder: TableFolder) -> list[Histogram]:
    """Of the tables that labelled the dataset, or else were checked on it, and are on this host."""
    users = report.statistics.labels.experiment, *(audit.check for audit in reversed(report.audits))
    groups = next((each.patterns for each in users if each.patterns), None)
    if not (groups and isinstance(report.domain, TileDomain)):
        return []
    puzzle, found = report.domain.tiles, []
    boards = sample_boards(puzzle, 0, 0, min(BOARDS, puzzle.states))
    for group in partitions.described(groups):
        pattern = pattern_of(puzzle, group)
        try:
            table = PatternHeuristic(puzzle, {pattern: folder.load(pattern).bits})
        except DamagedFileError:
            continue
        found.append(Histogram(partitions.describe((group,)), np.bincount(table(boards))))
    return found
