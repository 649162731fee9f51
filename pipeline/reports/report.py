"""All that the store knows about one dataset."""

from collections.abc import Sequence
from typing import NamedTuple

from db import catalog, checks
from db.engine import Database
from db.records import Dataset
from pipeline.checks.audit import Audit, read_audit
from pipeline.checks.contradictions import Contradictions, contradictions
from pipeline.datasets.producer import domain_of
from pipeline.reports.runs import Statistics, gather
from pipeline.search.domain import Domain
from pipeline.search.plugins import Plugins


class Report(NamedTuple):
    dataset: Dataset
    domain: Domain
    statistics: Statistics
    audits: Sequence[Audit]
    """For each name of a heuristic, its latest check, if that is finished."""
    contradictions: Contradictions | None


def read_report(database: Database, name: str, plugins: Plugins) -> Report:
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        domain = domain_of(connection, dataset.id, plugins)
        audits = [
            read_audit(connection, check, domain, current_only=True)
            for check in checks.of_datasets(connection, [dataset.id])
            if not (check.is_unfinished or check.error)
        ]
        return Report(
            dataset,
            domain,
            gather(connection, dataset, domain),
            [audit for audit in audits if audit.verdicts and audit.states()],
            contradictions(connection, dataset.id, domain),
        )
