"""A dataset's labels in a line or two."""

from itertools import islice
from typing import NamedTuple

from db import catalog, evidence, labels
from db.engine import Database
from db.labels import StatusCount
from db.records import Run
from pipeline.checks.answers import rounding
from pipeline.search.domain import Domain

_MOST_EXAMPLES = 5


class Summary(NamedTuple):
    statuses: dict[str, int]
    costs: StatusCount | None
    """If any label is optimal."""
    goal_that_fits: str | None
    """Another goal, where no instance can reach the dataset's own."""
    reasons: dict[int, str]
    """Why the first unsolvable instances are so, by number, where the domain can tell."""
    disagreements: int | None
    """How many rows contradict the cost that their file expects. None if it expects none."""
    examples: list[Run]
    """The first of those rows."""
    has_solutions: bool
    """From its files, for a check to replay."""


def summarise(database: Database, name: str, domain: Domain) -> Summary:
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        groups, fits, reasons = labels.by_status(connection, name), None, {}
        if "unsolvable" in groups:
            first = evidence.first_labels(connection, dataset.id, "unsolvable", 1000)
            if len(groups) == 1:
                fits = domain.goal_that_fits([row.state for row in first])
            for row in first[:_MOST_EXAMPLES]:
                if reason := domain.why_unsolvable(row.state):
                    reasons[row.number] = reason
        disagreements, examples = None, []
        if dataset.source_sha256 and labels.has_values(connection, dataset.id, "expected_cost"):
            wrong = filter(_disagrees, evidence.unexpected_labels(connection, dataset.id))
            examples = list(islice(wrong, _MOST_EXAMPLES))
            disagreements = len(examples) + sum(1 for _ in wrong)
        has_solutions = bool(
            dataset.source_sha256 and labels.has_values(connection, dataset.id, "given_solution")
        )
    counts = {status: group.instances for status, group in groups.items()}
    return Summary(
        counts, groups.get("optimal"), fits, reasons, disagreements, examples, has_solutions
    )


def _disagrees(row: Run) -> bool:
    if row.status == "unsolvable":
        return True
    expected = float(row.expected_cost or 0)
    least = row.lower_bound if row.cost is None else row.cost
    most = row.upper_bound if row.cost is None else row.cost
    return (least is not None and least > expected + rounding(expected, least)) or (
        most is not None and most < expected - rounding(expected, most)
    )
