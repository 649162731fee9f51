"""An experiment is one method over one dataset. A dataset's labels are its first."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, fields, replace

from sqlalchemy import Connection

from db import catalog
from db.catalog import Record
from db.schema.work import experiments
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode, log
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.pattern import Pattern, patterns_named, patterns_of
from pipeline.search.methods import Method, parts_of, resolve, settings_of
from pipeline.tables.choice import TableSet
from pipeline.text import number

BACKWARD_SEARCH = Method("backward-bfs")
TUNED = Method("idastar", "pdb")

_SMALL_SPACE_CELLS = 10
"""Up to 1.8 million states, which one breadth-first search labels in a moment."""


def labelling_method(domain: Domain, tiles: Sequence[str], limits: Limits) -> Method:
    if isinstance(domain, TileDomain) and domain.tiles.cells <= _SMALL_SPACE_CELLS and not tiles:
        return BACKWARD_SEARCH
    return resolve(domain, Method(), limits)


def combine(domain: Domain, limits: Limits, **choices: Sequence[str | float]) -> list[Method]:
    """Every algorithm with every value of each of Method's fields that it takes."""
    given = {setting: values for setting, values in choices.items() if values}
    methods, unused = [], set(given) - {"algorithm"}
    for values in itertools.product(*given.values()):
        asked = Method(**dict(zip(given, values, strict=True)))  # type: ignore[arg-type]
        if asked.algorithm:
            takes = settings_of(domain, str(resolve(domain, Method(asked.algorithm)).algorithm))
            # Alone, A* with a weight means weighted A*. Beside that, it means itself.
            if asked.algorithm == "astar" and "weighted-astar" not in given["algorithm"]:
                takes.add("weight")
            asked = replace(asked, **dict.fromkeys(set(given) - takes - {"algorithm"}))
        methods.append(resolve(domain, asked, limits))
        unused -= {setting for setting, value in asdict(asked).items() if value is not None}
    for setting in sorted(unused):
        resolve(domain, Method(methods[0].algorithm, **{setting: given[setting][0]}))  # type: ignore[arg-type]
    return list(dict.fromkeys(methods))


def register_labels(
    connection: Connection,
    dataset: Record,
    method: Method,
    tables: TableSet,
    inputs: str | None,
    finds_optimal_moves: bool,
) -> Record:
    return catalog.ensure_experiment(
        connection,
        dataset.id,
        catalog.LABELS,
        patterns=_patterns(method, tables.partition),
        alternatives=" ".join(pattern.name for pattern in tables.alternatives) or None,
        finds_optimal_moves=finds_optimal_moves,
        inputs=inputs,
        **asdict(method),
    )


def register_run(
    connection: Connection,
    dataset: Record,
    method: Method,
    partition: partitions.Partition,
    code: UserCode,
) -> Record:
    """The experiment keeps its earlier runs only if `code` made them."""
    patterns, now = _patterns(method, partition), code.inputs()
    settings = {"patterns": patterns, "inputs": code.dumps(), **asdict(method)}
    name = _name(method, patterns, now.tag)
    experiment = catalog.ensure_experiment(connection, dataset.id, name, **settings)
    if not code.made(connection, experiments, experiment):
        code.explain(experiment.inputs, "its runs start again")
        catalog.restart_experiment(connection, experiment.id, code.dumps())
    for other in catalog.experiments_of(connection, dataset.id)[1:]:
        earlier = Inputs.loads(other.inputs)
        is_outdated = earlier.tag != now.tag or earlier.difference(now)
        if other.id != experiment.id and other.heuristic == method.heuristic and is_outdated:
            log.warning("note: the runs of %s had other inputs, and are set aside", other.name)
            catalog.retire_experiment(connection, other.id)
    return catalog.experiment_with_dataset(connection, experiment.id)[0]


def limits_of(experiment: Record) -> Limits:
    return Limits(**{field.name: getattr(experiment, field.name) for field in fields(Limits)})


def method_of(experiment: Record) -> Method:
    return Method(**{field.name: getattr(experiment, field.name) for field in fields(Method)})


def partition_of(dataset: Record, experiment: Record) -> list[Pattern]:
    if not experiment.patterns:
        return []
    puzzle = parse_puzzle(dataset.puzzle, dataset.goal)
    return patterns_of(puzzle, partitions.described(experiment.patterns))


def alternatives_of(experiment: Record) -> list[Pattern]:
    return list(patterns_named((experiment.alternatives or "").split()))


def tables_of(dataset: Record, experiment: Record) -> list[Pattern]:
    return partition_of(dataset, experiment) + alternatives_of(experiment)


def _patterns(method: Method, partition: partitions.Partition) -> str | None:
    return partitions.describe(partition) if "pdb" in parts_of(method.heuristic) else None


def _name(method: Method, patterns: str | None, data: str | None) -> str:
    """Unique, and as short as the defaults allow."""
    words = [
        method.algorithm,
        method.heuristic,
        patterns and f"[{patterns}]",
        method.weight and f"weight={number(method.weight)}",
        method.ties == "low-g" and method.ties,
        method.seed and f"seed={method.seed}",
        data and f"data={data}",
    ]
    return " ".join(str(word) for word in words if word)
