"""All that the store knows about one dataset, or about a part of it."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NamedTuple

from db import catalog, checks, histograms, splits
from db.migrate import open_database
from db.records import Dataset
from pipeline.checks.answers import LISTS, MOST_LISTED, Answers, judge_answers
from pipeline.checks.audit import Audit, latest_audits
from pipeline.checks.contradictions import Contradictions, contradictions
from pipeline.datasets.producer import domain_of
from pipeline.errors import UnfitHostError
from pipeline.jobs.selection import everything, select
from pipeline.reports.runs import Statistics, gather
from pipeline.search.domain import Domain
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings


@dataclass(frozen=True)
class ReportRequest:
    """Each is named as on the command line. An empty choice is all."""

    splits: Sequence[str]
    experiments: Sequence[str]
    heuristics: Sequence[str]
    tables: Sequence[str]
    moves: str | None


class Report(NamedTuple):
    dataset: Dataset
    domain: Domain
    splits: str | None
    statistics: Statistics
    audits: Sequence[Audit]
    """For each name of a heuristic and each split, its latest check, if that is finished."""
    answers: Answers | None
    contradictions: Contradictions | None
    """Among all runs, since they cast doubt on any part."""
    table_values: Mapping[str, Sequence[int]]
    """The histograms that the store has, by the table's name."""


def read_report(settings: Settings, name: str, request: ReportRequest) -> Report:
    with closing(open_database(settings.db)) as database, database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        domain = domain_of(connection, dataset.id, Plugins(settings.plugins))
        chosen = splits.choose(connection, dataset, request.splits)
        every = everything(connection, dataset)
        named = select(connection, dataset, request.experiments, request.heuristics)
        experiments = (named if request.experiments or request.heuristics else every).experiments
        checked = (named if request.heuristics else every).checked
        audits = [
            audit
            for check in checks.of_datasets(connection, [dataset.id])
            if (positions := {position for own, position in checked if own == check.id})
            and not (check.is_unfinished or check.error)
            for audit in latest_audits(connection, check, domain, positions, chosen)
        ]
        answers, most = None, None if LISTS.keys() & request.tables else MOST_LISTED
        with suppress(UnfitHostError):  # only the plug-in can replay them, and none was given
            answers = judge_answers(connection, dataset, domain, chosen, request.moves, most)
        return Report(
            dataset,
            domain,
            chosen,
            gather(connection, dataset, domain, experiments, chosen),
            [audit for audit in audits if audit.states()],
            answers,
            contradictions(connection, dataset.id, domain),
            histograms.by_table(connection),
        )
