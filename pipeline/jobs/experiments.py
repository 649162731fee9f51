"""An experiment is one method over one dataset. One of them makes the dataset's labels."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog
from db.records import LABELS, Dataset, Experiment, values_of
from db.schema.work import experiments
from pipeline.errors import InputError
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.name_taking import take_for_experiment
from pipeline.jobs.user_code import UserCode, retire
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.domains.registry import tables_named
from pipeline.search.formulas import parse
from pipeline.search.methods import Method, resolve, settings_of
from pipeline.search.tables import PDB, TableSet
from pipeline.tables.choice import stored_tables
from pipeline.text import number


class Names(NamedTuple):
    """What a command calls an experiment. Each is a column of it."""

    heuristic_name: str | None = None
    heuristic_short_name: str | None = None
    short_name: str | None = None


def labelling_method(domain: Domain, limits: Limits, *, has_own_tables: bool) -> Method:
    heuristic = PDB if has_own_tables and PDB in domain.heuristics else None
    usual = resolve(domain, Method(heuristic=heuristic), limits)
    is_usual = has_own_tables or domain.exact_for_many == domain.exact
    return usual if is_usual else Method(*domain.exact_for_many)


def combine(domain: Domain, limits: Limits, **choices: Sequence[str | float]) -> list[Method]:
    """Every algorithm with every value of each of Method's fields that it takes."""
    given = {setting: values for setting, values in choices.items() if values}
    methods, unused = [], set(given) - {"algorithm"}
    for values in itertools.product(*given.values()):
        asked = Method(**dict(zip(given, values, strict=True)))  # type: ignore[arg-type]
        if asked.algorithm:
            takes = settings_of(domain, str(resolve(domain, Method(asked.algorithm)).algorithm))
            # Alone, A* with a weight means weighted A*. Beside a weighted one, it means itself.
            weighted = {"weighted-astar", "batched-astar"}
            if asked.algorithm == "astar" and weighted.isdisjoint(given["algorithm"]):
                takes.add("weight")
            asked = replace(asked, **dict.fromkeys(set(given) - takes - {"algorithm"}))
        methods.append(resolve(domain, asked, limits))
        unused -= {setting for setting, value in asdict(asked).items() if value is not None}
    for setting in sorted(unused):
        resolve(domain, Method(methods[0].algorithm, **{setting: given[setting][0]}))  # type: ignore[arg-type]
    return list(dict.fromkeys(methods))


def register_labels(
    connection: Connection,
    dataset: Dataset,
    method: Method,
    tables: TableSet,
    inputs: str | None,
    finds_optimal_moves: bool,
) -> Experiment:
    settings = {
        "patterns": tables.described,
        "alternatives": " ".join(table.name for table in tables.alternatives) or None,
        "is_tuned": True,
        "finds_optimal_moves": finds_optimal_moves,
    }
    return catalog.ensure_experiment(
        connection, dataset.id, LABELS, inputs=inputs, **settings, **asdict(method)
    )


def register_run(
    connection: Connection,
    dataset: Dataset,
    method: Method,
    names: Names,
    patterns: str | None,
    code: UserCode,
) -> Experiment:
    """Find or make the experiment. It keeps its earlier runs only if `code` made them.

    It keeps its names unless it is given others. It never uses a domain's tuned solver, so that
    its counts can be compared with those of other experiments.
    """
    tag = code.inputs().tag
    key, settings = _name(method, patterns, tag), asdict(method) | {"patterns": patterns}
    experiment = catalog.ensure_experiment(
        connection, dataset.id, key, inputs=code.dumps(), **settings
    )
    if not code.made(connection, experiments, experiment):
        code.explain(experiment.inputs, "its runs start again")
        catalog.restart_experiment(connection, experiment.id, code.dumps())
    code.retire_outdated(connection, dataset.id)
    experiment = _renamed(connection, experiment, names)
    take_for_experiment(connection, experiment)
    for other in catalog.experiments_of(connection, dataset.id):
        if other.id == experiment.id or other.makes_labels:
            continue
        if other.heuristic == experiment.heuristic and Inputs.loads(other.inputs).tag != tag:
            retire(connection, other)  # its heuristic has read other data since
        elif other.shown == experiment.shown:
            raise InputError(
                f"{other.shown!r} is the name of another experiment on {dataset.name!r}; "
                "choose another name, or remove that one first"
            )
    return experiment


def _renamed(connection: Connection, experiment: Experiment, names: Names) -> Experiment:
    given = {column: name for column, name in names._asdict().items() if name}
    named = experiment._replace(**given)
    weight = named.weight and float(f"{named.weight:.7g}")  # all that a float32 means
    method = replace(method_of(named), heuristic=named.heuristic_shown, weight=weight)
    settings = _name(method, None if named.heuristic_short_name else named.patterns, None)
    catalog.change_experiment(connection, named.id, title=named.short_name or settings, **given)
    return catalog.experiment_by_id(connection, named.id)


def names_of(experiment: Experiment) -> Names:
    return Names._make(getattr(experiment, column) for column in Names._fields)


def limits_of(experiment: Experiment) -> Limits:
    return Limits(**values_of(experiment, Limits))


def method_of(experiment: Experiment) -> Method:
    return Method(**values_of(experiment, Method))


def tables_of(domain: Domain, experiment: Experiment) -> TableSet:
    alternatives = tables_named((experiment.alternatives or "").split())
    formulas = [parse(domain, experiment.heuristic)] if domain.space else []
    return stored_tables(domain, experiment.patterns, formulas)._replace(alternatives=alternatives)


def _name(method: Method, patterns: str | None, data: str | None) -> str:
    """An experiment's name: unique, and as short as the defaults allow."""
    words = [
        method.algorithm,
        method.heuristic,
        patterns and f"[{patterns}]",
        method.weight is not None and f"weight={number(method.weight)}",
        method.batch_size and f"batch={method.batch_size}",
        method.ties == "low-g" and method.ties,
        method.seed and f"seed={method.seed}",
        data and f"data={data}",
    ]
    return " ".join(str(word) for word in words if word)
