"""All that the store knows about one dataset."""

from collections.abc import Sequence
from typing import NamedTuple

from db import catalog, checks
from db.catalog import Record
from db.engine import Database
from pipeline.analysis.checks.audit import Audit, read_audit
from pipeline.analysis.contradictions import Contradictions, contradictions
from pipeline.analysis.reports.runs import Statistics, gather
from pipeline.datasets.producer import world_of
from pipeline.search.plugins import Plugins
from pipeline.search.world import World


class Report(NamedTuple):
    dataset: Record
    world: World
    statistics: Statistics
    audits: Sequence[Audit]
    """For each name of a heuristic, its latest check, if that is finished."""
    contradictions: Contradictions | None


def read_report(database: Database, name: str, plugins: Plugins) -> Report:
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        world = world_of(connection, dataset, plugins)
        audits = [
            read_audit(connection, check, world, current_only=True)
            for check in checks.of_datasets(connection, [dataset.id])
            if not (check.is_unfinished or check.error)
        ]
        return Report(
            dataset,
            world,
            gather(connection, dataset, world),
            [audit for audit in audits if audit.verdicts and audit.states()],
            contradictions(connection, dataset.id, world),
        )
