"""What `Store.label` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from db import catalog, evidence, labels
from db.engine import Database
from db.labels import StatusCount
from db.records import Run
from pipeline.checks.answers import rounding
from pipeline.search.domain import Domain
from pipeline.text import cost_text, duration, plural

_MOST_EXAMPLES = 5


@dataclass(repr=False)
class Labelled:
    """A dataset in a line or two. `Store.load` gives its rows."""

    name: str
    domain: Domain
    seconds: float
    statuses: dict[str, int]
    """How many instances have each status."""
    incomplete: str | None = None
    """What a shard has and lacks. Nothing below is worked out for a shard."""
    costs: StatusCount | None = None
    """If any label is optimal."""
    goal_that_fits: str | None = None
    """Another goal, where no instance can reach the dataset's own."""
    reasons: dict[int, str] = field(default_factory=dict)
    """Why the first unsolvable instances are so, by number, where the domain can tell."""
    disagreements: int | None = None
    """How many rows contradict the cost that their file expects. None if it expects none."""
    examples: list[Run] = field(default_factory=list)
    """The first of those rows."""
    undecided: int = 0
    """How many rows with an expected cost hit a limit before they could confirm or refute it."""
    has_solutions: bool = False
    """Whether its files brought solutions, or claims that there are none, for a check to mark."""

    @property
    def warnings(self) -> list[str]:
        found = list(map(_disagreement, self.examples))
        reasons = self.reasons.items()
        found += [f"number {number} is unsolvable: {reason}" for number, reason in reasons]
        if goal := self.goal_that_fits:
            found.append(f"no {self.domain.noun} can reach this goal, but --goal {goal} would fit")
        return found

    def __repr__(self) -> str:
        domain = self.domain
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.statuses.items())
        size = plural(sum(self.statuses.values()), domain.noun)
        lines = [f"{self.name}: {size} in {duration(self.seconds)}: {statuses}".removesuffix(": ")]
        if self.incomplete:
            lines.append(f"This is a part of the dataset: {self.incomplete}.")
        if costs := self.costs:
            least, most = cost_text(costs.least), cost_text(costs.most)
            lines.append(f"{domain.measure}: {least} to {most}, mean {costs.mean:.2f}")
        if domain.vouched:
            lines.append(f"The labels rest on your word: you vouched for {domain.vouched}.")
        if self.disagreements is not None:
            more = f", {self.undecided:,} undecided" if self.undecided else ""
            lines.append(f"expected costs: {plural(self.disagreements, 'disagreement')}{more}")
        return "\n".join(lines)


def summarise(database: Database, name: str, domain: Domain, seconds: float) -> Labelled:
    with database.read() as connection:
        dataset = catalog.dataset_or_part(connection, name)
        if dataset.lacks:
            counts = catalog.label_counts(connection, dataset)
            return Labelled(name, domain, seconds, counts, dataset.shortfall)
        groups = labels.by_status(connection, name)
        counts = {status: group.instances for status, group in groups.items()}
        found = Labelled(name, domain, seconds, counts, costs=groups.get("optimal"))
        if "unsolvable" in groups:
            first = evidence.first_labels(connection, dataset.id, "unsolvable", 1000)
            if len(groups) == 1:
                found.goal_that_fits = domain.goal_that_fits([row.state for row in first])
            for row in first[:_MOST_EXAMPLES]:
                if reason := domain.why_unsolvable(row.state):
                    found.reasons[row.number] = reason
        if dataset.source_sha256:  # it came from files
            found.has_solutions = labels.has_values(connection, dataset.id, "given_solution")
            if labels.has_values(connection, dataset.id, "expected_cost"):
                _count_unexpected(found, evidence.unexpected_labels(connection, dataset.id))
    return found


def _count_unexpected(found: Labelled, rows: Iterable[Run]) -> None:
    found.disagreements = 0
    for row in rows:
        if _disagrees(row):
            found.disagreements += 1
            found.examples += [row][: _MOST_EXAMPLES - len(found.examples)]
        elif row.status == "limit":
            found.undecided += 1


def _disagrees(row: Run) -> bool:
    if row.status == "unsolvable":
        return True
    expected = float(row.expected_cost or 0)
    least = row.lower_bound if row.cost is None else row.cost
    most = row.upper_bound if row.cost is None else row.cost
    return (least is not None and least > expected + rounding(expected, least)) or (
        most is not None and most < expected - rounding(expected, most)
    )


def _disagreement(row: Run) -> str:
    own_id = f" (id {row.source_id!r})" if row.source_id else ""
    found = "it is unsolvable" if row.status == "unsolvable" else "a proven bound rules that out"
    if row.cost is not None:
        found = f"the optimum is {cost_text(row.cost)}"
    expected = cost_text(row.expected_cost or 0)
    return f"number {row.number}{own_id}: the file expects {expected}, but {found}"
