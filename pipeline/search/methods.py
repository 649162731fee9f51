"""An algorithm with its settings, and which combinations make sense in which world."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.tiles.notation import require_patterns
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.plugins import pin
from pipeline.search.world import World, listed

TIES = ("high-g", "low-g")
DEFAULT_WEIGHT = 2.0
_TERRAIN_DOMAINS = ("knapsack", "tsp")


class Traits(NamedTuple):
    informed: bool = False
    exact: bool = False
    """Given an admissible heuristic."""
    fewest_moves: bool = False
    """And so exact where every move costs 1."""
    ties: bool = False
    local: bool = False


ALGORITHMS = {
    "bfs": Traits(fewest_moves=True),
    "dfs": Traits(),
    "iterative-deepening": Traits(fewest_moves=True),
    "uniform-cost": Traits(exact=True, ties=True),
    "bidirectional": Traits(exact=True),
    "greedy": Traits(informed=True, ties=True),
    "astar": Traits(informed=True, exact=True, ties=True),
    "weighted-astar": Traits(informed=True, ties=True),
    "idastar": Traits(informed=True, exact=True),
    "nearest-neighbour": Traits(),
    "hill-climbing": Traits(local=True),
    "annealing": Traits(local=True),
    "local-beam": Traits(local=True),
    "tabu": Traits(local=True),
}


@dataclass(frozen=True)
class Method:
    """As asked for, None is the default. Once resolved, None is a setting that does not apply."""

    algorithm: str | None = None
    heuristic: str | None = None
    weight: float | None = None
    ties: str | None = None
    seed: int | None = None


def resolve(world: World, method: Method, limits: Limits | None = None) -> Method:
    """Fill in the defaults, or raise InputError. Resolving twice changes nothing."""
    if limits and limits.max_cost is not None and world.maximises:
        raise InputError(f"{world.domain} maximises profit, so a limit on cost does not apply")
    algorithm = _algorithm(world, method)
    takes = settings_of(world, algorithm)
    if unwanted := _given(method) - takes:
        setting = min(unwanted)
        fitting = [name for name in algorithms_for(world) if setting in settings_of(world, name)]
        raise InputError(f"{algorithm} takes no {setting}; use {listed(fitting)}")
    weight = DEFAULT_WEIGHT if method.weight is None else float(method.weight)
    if not 1 <= weight < math.inf:
        raise InputError(f"the weight must be a number from 1 up, not {weight:g}")
    if method.ties not in (None, *TIES):
        raise InputError(f"unknown tie rule {method.ties!r}; use {listed(TIES)}")

    heuristic = None
    if "heuristic" in takes:
        default = world.exact[1] if method == Method() else None
        asked = method.heuristic or default or list(world.heuristics)[-1]
        heuristic = resolve_heuristic(world, asked)
        if pin(heuristic) and not ALGORITHMS[algorithm].ties:
            raise InputError(
                f"{algorithm} cannot take {asked}; use astar, weighted-astar or greedy"
            )
    return Method(
        algorithm,
        heuristic,
        weight if "weight" in takes else None,
        (method.ties or TIES[0]) if "ties" in takes else None,
        (method.seed or 0) if "seed" in takes else None,
    )


def algorithms_for(world: World) -> list[str]:
    unfit = {"bidirectional": not world.reversible, "nearest-neighbour": world.domain != "tsp"}
    return [name for name in ALGORITHMS if not unfit.get(name)]


def settings_of(world: World, algorithm: str) -> set[str]:
    """The fields of a Method that matter to `algorithm`."""
    traits = ALGORITHMS[algorithm]
    applies = {
        "heuristic": traits.informed or (traits.local and world.domain not in _TERRAIN_DOMAINS),
        "weight": algorithm == "weighted-astar",
        "ties": traits.ties,
        "seed": traits.local,
    }
    return {setting for setting in applies if applies[setting]}


def resolve_heuristic(world: World, text: str) -> str:
    """The canonical name. That of a user's function ends in its file's digest."""
    if reference := pin(text):
        if not isinstance(world, TileWorld):
            raise InputError(
                f"FILE.py:FUNCTION takes tile boards; use {listed(list(world.heuristics))}"
            )
        return str(reference)
    names = sorted(set(parts_of(text)))
    for name in names:
        if name == "pdb" and isinstance(world, TileWorld):
            require_patterns(world.tiles)
        if name not in world.heuristics:
            choices = listed([*world.heuristics, "max(a,b) of these"])
            raise InputError(f"unknown heuristic {name!r} for {world.domain}; use {choices}")
    if len(names) > 1 and world.maximises:
        raise InputError(f"the greater of two bounds on profit is the weaker; use {listed(names)}")
    return names[0] if len(names) == 1 else f"max({','.join(names)})"


def parts_of(heuristic: str | None) -> list[str]:
    """The names whose greatest estimate is meant."""
    match = re.fullmatch(r"\s*max\s*\((.*)\)\s*", heuristic or "")
    return [name.strip() for name in (match[1].split(",") if match else [heuristic or "zero"])]


def is_admissible(world: World, heuristic: str | None) -> bool:
    known = world.heuristics
    return all(known.get(name, False) for name in parts_of(heuristic))


def is_exact(world: World, method: Method) -> bool:
    """Whether a resolved method's solutions are proven optimal."""
    traits = ALGORITHMS[str(method.algorithm)]
    exact = traits.exact or method.weight == 1 or (traits.fewest_moves and world.unit_costs)
    return exact and is_admissible(world, method.heuristic)


def _given(method: Method) -> set[str]:
    return {name for name, value in vars(method).items() if value is not None} - {"algorithm"}


def _algorithm(world: World, method: Method) -> str:
    choices = algorithms_for(world)
    if method.algorithm in (None, "astar") and method.weight is not None:
        return "weighted-astar"
    if method.algorithm is None:
        usual = world.exact[0]
        fits = _given(method) <= settings_of(world, usual) and not pin(method.heuristic or "")
        return usual if fits else "astar"
    if method.algorithm not in choices:
        known = method.algorithm in ALGORITHMS
        fault = f"does not apply to {world.domain}" if known else "is not an algorithm"
        raise InputError(f"{method.algorithm!r} {fault}; use {listed(choices)}")
    return method.algorithm
