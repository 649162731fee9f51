"""An experiment is one method over one dataset. A dataset's labels are its first."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, fields, replace

from sqlalchemy import Connection

from db import catalog
from db.catalog import Record
from pipeline import host
from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.tiles.notation import parse_puzzle, require_patterns
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.methods import Method, parts_of, resolve, settings_of
from pipeline.search.patterns import partitions
from pipeline.search.patterns.partitions import Partition
from pipeline.search.patterns.pattern import Pattern, patterns_named
from pipeline.search.world import World, number
from pipeline.tables import capacity

BACKWARD_SEARCH = Method("backward-bfs")
TUNED = Method("idastar", "pdb")

_SMALL_SPACE_CELLS = 10
"""Up to 1.8 million states, which one breadth-first search labels in a moment."""


def labelling_method(world: World, tiles: Sequence[str], limits: Limits) -> Method:
    if isinstance(world, TileWorld) and world.tiles.cells <= _SMALL_SPACE_CELLS and not tiles:
        return BACKWARD_SEARCH
    return resolve(world, Method(), limits)


def combine(world: World, limits: Limits, **choices: Sequence[str | float]) -> list[Method]:
    """Every algorithm with every value of each of Method's fields that it takes."""
    given = {setting: values for setting, values in choices.items() if values}
    methods, unused = [], set(given) - {"algorithm"}
    for values in itertools.product(*given.values()):
        asked = Method(**dict(zip(given, values, strict=True)))  # type: ignore[arg-type]
        if asked.algorithm:
            takes = settings_of(world, str(resolve(world, Method(asked.algorithm)).algorithm))
            # Alone, A* with a weight means weighted A*. Beside that, it means itself.
            if asked.algorithm == "astar" and "weighted-astar" not in given["algorithm"]:
                takes.add("weight")
            asked = replace(asked, **dict.fromkeys(set(given) - takes - {"algorithm"}))
        methods.append(resolve(world, asked, limits))
        unused -= {setting for setting, value in asdict(asked).items() if value is not None}
    for setting in sorted(unused):
        resolve(world, Method(methods[0].algorithm, **{setting: given[setting][0]}))  # type: ignore[arg-type]
    return list(dict.fromkeys(methods))


def partition_for(
    world: World, heuristics: Sequence[str | None], tiles: Sequence[str], processes: int
) -> Partition:
    """The tables that `pdb` means among `heuristics`: the user's `tiles`, or the best that fit."""
    if not (isinstance(world, TileWorld) and any("pdb" in parts_of(h) for h in heuristics)):
        if tiles:
            if isinstance(world, TileWorld):
                require_patterns(world.tiles)
            raise InputError("--tiles goes with the heuristic pdb, on tiles")
        return ()
    if tiles:
        return partitions.complete(world.tiles, partitions.parse_groups(world.tiles, tiles))
    return capacity.best_partition(world.tiles, processes, host.free_memory())


def alternatives_for(world: World, partition: Partition, processes: int) -> list[Pattern]:
    """Further tables for the tuned solver, beside a default `partition`."""
    if not (partition and isinstance(world, TileWorld)):
        return []
    return capacity.best_alternatives(world.tiles, partition, processes, host.free_memory())


def register(
    connection: Connection,
    dataset: Record,
    method: Method,
    partition: Partition,
    name: str | None = None,
    finds_optimal_moves: bool = False,
    alternatives: Sequence[Pattern] = (),
) -> Record:
    patterns = partitions.describe(partition) if "pdb" in parts_of(method.heuristic) else None
    name = name or _name(method, patterns)
    settings = {"patterns": patterns, "finds_optimal_moves": finds_optimal_moves}
    settings["alternatives"] = " ".join(pattern.name for pattern in alternatives) or None
    return catalog.ensure_experiment(connection, dataset.id, name, **settings, **asdict(method))


def method_of(experiment: Record) -> Method:
    return Method(**{field.name: getattr(experiment, field.name) for field in fields(Method)})


def patterns_of(dataset: Record, experiment: Record) -> list[Pattern]:
    if not experiment.patterns:
        return []
    puzzle = parse_puzzle(dataset.puzzle, dataset.goal)
    return capacity.patterns_of(puzzle, partitions.described(experiment.patterns))


def alternatives_of(experiment: Record) -> list[Pattern]:
    return list(patterns_named((experiment.alternatives or "").split()))


def tables_of(dataset: Record, experiment: Record) -> list[Pattern]:
    return patterns_of(dataset, experiment) + alternatives_of(experiment)


def _name(method: Method, patterns: str | None) -> str:
    """Unique, and as short as the defaults allow."""
    words = [
        method.algorithm,
        method.heuristic,
        patterns and f"[{patterns}]",
        method.weight and f"weight={number(method.weight)}",
        method.ties == "low-g" and method.ties,
        method.seed and f"seed={method.seed}",
    ]
    return " ".join(str(word) for word in words if word)
