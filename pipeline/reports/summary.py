"""A dataset's labels in a line or two."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from db import catalog, labels
from db.catalog import Record
from db.engine import Database
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles import notation
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.text import number

_MOST_EXAMPLES = 5
_SIX_DIGITS = 1e-5


class Summary(NamedTuple):
    statuses: dict[str, int]
    costs: Record | None
    """`least`, `most` and `mean`, if any label is optimal."""
    goal_that_fits: str | None
    """Another goal, where no board can reach the dataset's own."""
    disagreements: int | None
    """How many rows contradict the cost that their file expects. None if it expects none."""
    examples: list[Record]
    """The first of those rows."""


def summarise(database: Database, name: str, domain: Domain) -> Summary:
    with database.read() as connection:
        groups, fits = labels.by_status(connection, name), None
        if list(groups) == ["unsolvable"]:
            fits = goal_that_fits(
                domain, [row.state for row in labels.page(connection, name, 0, 1000)]
            )
        disagreements, examples = None, []
        dataset = catalog.dataset_named(connection, name)
        if dataset.source_sha256 and labels.has_values(connection, dataset.id, "expected_cost"):
            wrong = filter(_disagrees, labels.not_as_expected(connection, name))
            examples = list(islice(wrong, _MOST_EXAMPLES))
            disagreements = len(examples) + sum(1 for _ in wrong)
    counts = {status: group.instances for status, group in groups.items()}
    return Summary(counts, groups.get("optimal"), fits, disagreements, examples)


def goal_that_fits(domain: Domain, states: Sequence[str]) -> str | None:
    if not isinstance(domain, TileDomain):
        return None
    return notation.goal_that_fits(domain.tiles, notation.from_states(states, domain.tiles.cells))


def _disagrees(row: Record) -> bool:
    if row.status == "unsolvable":
        return True
    expected = float(row.expected_cost)
    least = row.lower_bound if row.optimal_cost is None else row.optimal_cost
    most = row.upper_bound if row.optimal_cost is None else row.optimal_cost
    return (least is not None and least > expected + _margin(expected, float(least))) or (
        most is not None and most < expected - _margin(expected, float(most))
    )


def _margin(expected: float, found: float) -> float:
    """A file rounds a fractional cost at its last decimal place, or to six digits."""
    if found.is_integer():
        return 0.0
    decimals = -int(Decimal(number(expected)).as_tuple().exponent)
    return max(10.0**-decimals if decimals > 0 else 0.0, _SIX_DIGITS * abs(expected))
