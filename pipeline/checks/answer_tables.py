"""The verdicts on other people's answers, as tables."""

from pipeline.checks.answers import LISTS, VERDICTS, Answers, Judged
from pipeline.reports.table import WIDEST_CELL, ReportTable
from pipeline.search.domain import Domain
from pipeline.text import shortened


def answer_tables(
    found: Answers | None, domain: Domain, most: int | None = None
) -> list[ReportTable]:
    """The verdicts by file, and the first `most` rows of each list."""
    if not found:
        return []
    counts = [
        [file, each.total() - each["unanswered"], *(each[verdict] for verdict in VERDICTS)]
        for file, each in found.by_file.items()
    ]
    tables = [ReportTable("answers", "Answers", ["file", "answers", *VERDICTS], counts)]
    headers = [*Judged._fields[:6], domain.measure, f"optimal {domain.measure}", "excess", "reason"]
    for key, verdicts in LISTS.items():
        rows = [r._replace(state=shortened(r.state, WIDEST_CELL)) for r in found.listed[key][:most]]
        more = found.count(*verdicts) - len(rows)
        rest = f"And {more:,} more. `hstar report --table {key}` lists all." if more else ""
        tables.append(ReportTable(key, key.replace("-", " ").capitalize(), headers, rows, rest))
    return tables
