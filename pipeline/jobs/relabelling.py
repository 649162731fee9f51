"""Make sure that a dataset's labels are those of the problem that its plug-in defines today."""

import math
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from db import catalog, evidence, inputs
from db.engine import Database
from db.records import Dataset, Experiment, Run
from db.schema.work import experiments
from pipeline.errors import InputError
from pipeline.jobs.experiments import method_of
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.outcome import Solver, solve_each
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher

_PAGE = 1000
_ROUNDING = 1e-9


def require_true_labels(
    database: Database, dataset: Dataset, domain: Domain, plugins: Plugins, *, adding: bool
) -> None:
    """Unless its inputs show that the problem is the same, every label is proved again.

    That lets a dataset outlast its heuristics' weights. But after a known change, a command that
    is `adding` instances or labels is refused.
    """
    with database.read() as connection:
        labelling = catalog.labelling_of(connection, dataset.id)
        code = UserCode(connection, dataset.id, domain, (), plugins)
    with database.write() as connection:
        _record_outline(connection, labelling, code)
        if code.made(connection, experiments, labelling):
            return
    change = Inputs.loads(labelling.inputs).difference(code.inputs())
    if change and adding:
        raise _another_problem(dataset, f"{change} has changed")
    code.explain(labelling.inputs, f"the labels of {dataset.name!r} are proved again")
    domain, method = code.domain, method_of(labelling)
    labeller = domain.labellers.get(method.pair)
    solver = labeller(None, False) if labeller else Searcher(domain, method)
    cause = f"{change} has changed, and " if change else ""
    for label in _labels(database, dataset):
        if not _holds(domain, solver, label, labelling.max_bytes):
            raise _another_problem(dataset, f"{cause}label {label.number} no longer holds")
    if dataset.source == "all" and len(domain.every_state() or ()) != dataset.size:
        raise _another_problem(dataset, f"{cause}it is no longer the whole space")
    if change:
        return  # the record stays, so that the dataset never grows under the new data
    with database.write() as connection:
        inputs.store(connection, experiments, labelling.id, code.dumps())


def _record_outline(connection: Connection, labelling: Experiment, code: UserCode) -> None:
    """Record the outline of the plug-in's file, for a dataset that was stored without one."""
    if labelling.inputs and Inputs.loads(labelling.inputs).outline != code.domain.outline:
        recorded = Inputs.loads(inputs.of(connection, experiments, labelling.id, lock=True))
        if recorded.files.keys() == code.plugins.watches.keys():
            outlined = replace(recorded, outline=code.domain.outline)
            inputs.store(connection, experiments, labelling.id, outlined.dumps())


def _labels(database: Database, dataset: Dataset) -> Iterator[Run]:
    for first in range(1, dataset.size + 1, _PAGE):
        with database.read() as connection:
            page = evidence.labels_between(connection, dataset.id, first, first + _PAGE - 1)
        yield from (label for label in page if label.status)


def _holds(domain: Domain, solver: Solver, label: Run, max_bytes: int | None) -> bool:
    """No search here goes further than the one that made the label, if that was its own."""
    if label.status == "unsolvable":
        max_nodes = label.generated + 1 if isinstance(solver, Searcher) else None
        limits = Limits(max_nodes=max_nodes, max_bytes=max_bytes)
        return solve_each(solver, [label.state], limits)[0].status == "unsolvable"
    if label.status == "optimal":
        cost = domain.instance(label.state).replay(label.solution or "")
        if cost is None or not math.isclose(cost, label.cost or 0, rel_tol=_ROUNDING):
            return False
    if not label.lower_bound:
        return True
    limits = Limits(max_cost=label.lower_bound * (1 - _ROUNDING), max_bytes=max_bytes)
    [cheaper] = solve_each(solver, [label.state], limits)
    return cheaper.status == "unsolvable" or (cheaper.lower_bound or 0) > (limits.max_cost or 0)


def _another_problem(dataset: Dataset, cause: str) -> InputError:
    return InputError(
        f"dataset {dataset.name!r} was labelled for another problem: {cause}; "
        "restore what the plug-in reads, or label the new problem under another name"
    )
