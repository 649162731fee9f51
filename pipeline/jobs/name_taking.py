"""On one dataset, a name means one heuristic, in the runs and the checks alike.

So whatever takes a name sets aside the results of any other heuristic that had it.
"""

import logging
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, checks
from db.records import Check, Experiment
from pipeline.jobs.user_code import retire

log = logging.getLogger("hstar")


class Meaning(NamedTuple):
    name: str | None
    identity: str | None
    patterns: str | None
    """The tables of a plain `pdb` in it, where the name would hide a change to them."""

    def displaces(self, other: "Meaning") -> bool:
        has_other_tables = self.patterns and other.patterns and self.patterns != other.patterns
        return self.name == other.name and bool(self.identity != other.identity or has_other_tables)


def meaning_in(experiment: Experiment) -> Meaning:
    patterns = experiment.patterns if experiment.heuristic_short_name else None
    return Meaning(experiment.heuristic_shown, experiment.heuristic, patterns)


def take_for_experiment(connection: Connection, experiment: Experiment) -> None:
    _retire_experiments(connection, experiment.dataset_id, meaning_in(experiment))
    retire_rival_checks(connection, experiment)


def retire_rival_checks(connection: Connection, experiment: Experiment) -> None:
    new = meaning_in(experiment)
    for check in checks.of_datasets(connection, [experiment.dataset_id]):
        for position, old in _meanings_in(connection, check).items():
            if new.displaces(old):
                log.warning("note: the check of %s is out of date, and is set aside", old.name)
                checks.retire(connection, check.id, position)


def take_for_check(connection: Connection, check: Check) -> None:
    checks.make_current(connection, check)
    if check.dataset_id is not None:
        for new in _meanings_in(connection, check).values():
            _retire_experiments(connection, check.dataset_id, new)


def _meanings_in(connection: Connection, check: Check) -> dict[int, Meaning]:
    return {
        each.position: Meaning(each.name, each.identity, check.patterns)
        for each in checks.heuristics_of(connection, check.id)
        if each.is_current
    }


def _retire_experiments(connection: Connection, dataset_id: int, new: Meaning) -> None:
    for other in catalog.experiments_of(connection, dataset_id):
        if not other.makes_labels and new.displaces(meaning_in(other)):
            retire(connection, other)
