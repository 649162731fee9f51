"""What `Store.label` begins with, and what it returns."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from db import catalog
from db.engine import Database
from db.records import Run
from pipeline.datasets.sampling import Sampling, open_source
from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.problems import Problem
from pipeline.library.puzzles import Puzzle
from pipeline.library.states import StatesLike
from pipeline.reports.summary import Summary, summarise
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings
from pipeline.text import cost_text, duration, plural


@dataclass(frozen=True, repr=False)
class Labelled:
    """A dataset in a line or two. `Store.load` gives its rows."""

    name: str
    domain: Domain
    summary: Summary
    seconds: float
    incomplete: str | None = None
    """What a shard has and lacks. The summary is then of what it has."""

    @property
    def statuses(self) -> dict[str, int]:
        """How many instances have each."""
        return self.summary.statuses

    @property
    def warnings(self) -> list[str]:
        found = list(map(_disagreement, self.summary.examples))
        reasons = self.summary.reasons.items()
        found += [f"number {number} is unsolvable: {reason}" for number, reason in reasons]
        if goal := self.summary.goal_that_fits:
            found.append(f"no {self.domain.noun} can reach this goal, but --goal {goal} would fit")
        return found

    def __repr__(self) -> str:
        summary, domain = self.summary, self.domain
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.statuses.items())
        size = plural(sum(self.statuses.values()), domain.noun)
        lines = [f"{self.name}: {size} in {duration(self.seconds)}: {statuses}".removesuffix(": ")]
        if self.incomplete:
            lines.append(f"This is a part of the dataset: {self.incomplete}.")
        if costs := summary.costs:
            least, most = cost_text(costs.least), cost_text(costs.most)
            lines.append(f"{domain.measure}: {least} to {most}, mean {costs.mean:.2f}")
        if domain.vouched:
            lines.append(f"The labels rest on your word: you vouched for {domain.vouched}.")
        if summary.disagreements is not None:
            lines.append(f"expected costs: {plural(summary.disagreements, 'disagreement')}")
        return "\n".join(lines)


def as_problem(given: Problem | str | None, settings: Settings, display: Display) -> Problem:
    if isinstance(given, Problem):
        return given
    if given is None:
        return Problem(ProblemOptions(), settings.tables, display)
    return Puzzle(ProblemOptions(values.text(given)), settings.tables, display)


@contextmanager
def source_of(
    name: str, problem: Problem, states: StatesLike, sampling: Mapping[str, Any], settings: Settings
) -> Iterator[tuple[Source, Reading]]:
    """`states` go by way of a file, so that they make the very dataset that such a file would."""
    options, asked = problem.options, dict(sampling)
    reading, asked["everything"] = options.reading, asked.pop("all", False)
    with ExitStack() as stack:
        if states is not None:
            if asked.get("files"):
                raise InputError("give states or files, not both")
            file = Path(stack.enter_context(TemporaryDirectory()), "states.npz")
            domain, texts, _ = problem._instances(states)
            np.savez(file, state=np.array(texts, np.str_), goal=domain.goal or "")
            asked["files"], reading = (file,), Reading()
        opened = open_source(
            name, Sampling(**asked), options, Plugins(settings.plugins), settings.db
        )
        source = stack.enter_context(opened)
        # A file may state a goal of its own.
        made = problem.domain if isinstance(problem, Puzzle) and not sampling.get("files") else None
        if made and made.dumps() != source.domain.dumps():
            raise InputError(f"{options.puzzle} is no longer the file that this puzzle was made of")
        yield source, reading


def summed_up(database: Database, name: str, domain: Domain, started: float) -> Labelled:
    seconds = time.monotonic() - started
    with database.read() as connection:
        if (dataset := catalog.dataset_or_part(connection, name)).lacks:
            summary = Summary(
                catalog.label_counts(connection, dataset), None, None, {}, None, [], False
            )
            return Labelled(name, domain, summary, seconds, dataset.shortfall)
    return Labelled(name, domain, summarise(database, name, domain), seconds)


def _disagreement(row: Run) -> str:
    own_id = f" (id {row.source_id!r})" if row.source_id else ""
    found = "it is unsolvable" if row.status == "unsolvable" else "a proven bound rules that out"
    if row.cost is not None:
        found = f"the optimum is {cost_text(row.cost)}"
    expected = cost_text(row.expected_cost or 0)
    return f"number {row.number}{own_id}: the file expects {expected}, but {found}"
