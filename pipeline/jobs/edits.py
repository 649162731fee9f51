"""Let a dataset follow its plug-in through edits that leave the rules alone.

A dataset names one exact file, and workers run no other. A command that is given another file
with the same rules moves the dataset to it, and sets aside what the edited heuristics gave.
"""

import logging
from collections.abc import Collection, Iterable
from dataclasses import replace

from sqlalchemy import Connection

from db import catalog, checks, inputs
from db.engine import Database
from db.records import Dataset, Experiment
from db.schema.checks import checks as checks_table
from db.schema.work import experiments
from pipeline.checks.audit import formulas_of
from pipeline.datasets.producer import digest_of, domain_of
from pipeline.errors import InputError
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import retire
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, parse
from pipeline.search.plugins import Plugins

log = logging.getLogger("hstar")


def follow_edits(
    database: Database, name: str, plugins: Plugins, wanted: Domain | None = None
) -> None:
    """Call this before reading the dataset. `wanted` is the domain that the command names."""
    with database.read() as connection:
        dataset = catalog.find_dataset(connection, name)
        if not (dataset and plugins.paths):
            return
        recorded = Inputs.loads(catalog.labelling_of(connection, dataset.id).inputs)
        if not recorded.outline:
            return
        old = domain_of(connection, dataset.id, plugins)
    read = [file for files in recorded.files.values() for file in files]
    for new in old.edited_versions(wanted):
        if (edited := new.edits_since(recorded.outline, read)) is not None:
            with database.write() as connection:
                _move(connection, dataset, new, edited)
            return


def _move(connection: Connection, dataset: Dataset, new: Domain, edited: Collection[str]) -> None:
    if not catalog.redefine(connection, dataset, new.dumps(), digest_of(new)):
        return  # another command has moved it meanwhile
    assert new.plugins
    [version] = new.plugins.watches

    def carried(recorded: str | None) -> str | None:
        return recorded and Inputs.loads(recorded).carried_to(version, new.outline, edited).dumps()

    log.warning("note: %s was edited, but not its rules, so its labels are kept", new.puzzle)
    for experiment in catalog.experiments_of(connection, dataset.id):
        if not experiment.makes_labels and _is_outdated(experiment, new, edited):
            catalog.restart_experiment(connection, experiment.id, experiment.inputs)
            retire(connection, experiment)
        else:
            inputs.store(connection, experiments, experiment.id, carried(experiment.inputs))

    for check in checks.of_datasets(connection, [dataset.id]):
        formulas = enumerate(formulas_of(connection, check))
        outdated = [position for position, each in formulas if _uses(each.leaves(), edited)]
        if not outdated and not check.error:
            inputs.store(connection, checks_table, check.id, carried(check.inputs))
        elif check.is_unfinished or check.error:
            checks.remove(connection, check.id)
        else:
            marked = replace(Inputs.loads(carried(check.inputs)), is_outdated=True)
            inputs.store(connection, checks_table, check.id, marked.dumps())
            for position in outdated:
                checks.retire(connection, check.id, position)


def _is_outdated(experiment: Experiment, new: Domain, edited: Collection[str]) -> bool:
    try:
        return _uses(parse(new, experiment.heuristic).leaves(), edited)
    except InputError:  # the heuristic is gone
        return True


def _uses(leaves: Iterable[Formula], heuristics: Collection[str]) -> bool:
    return any(leaf.leaf in heuristics for leaf in leaves)
