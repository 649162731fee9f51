"""An algorithm with its settings, and which combinations make sense in which domain."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import require_patterns
from pipeline.search.plugins import pin
from pipeline.text import listed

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


def resolve(domain: Domain, method: Method, limits: Limits | None = None) -> Method:
    """Fill in the defaults, or raise InputError. Resolving twice changes nothing."""
    if limits and limits.max_cost is not None and domain.maximises:
        raise InputError(f"{domain.name} maximises profit, so a limit on cost does not apply")
    algorithm = _algorithm(domain, method)
    takes = settings_of(domain, algorithm)
    if unwanted := _given(method) - takes:
        setting = min(unwanted)
        fitting = [name for name in algorithms_for(domain) if setting in settings_of(domain, name)]
        raise InputError(f"{algorithm} takes no {setting}; use {listed(fitting)}")
    weight = DEFAULT_WEIGHT if method.weight is None else float(method.weight)
    if not 1 <= weight < math.inf:
        raise InputError(f"the weight must be a number from 1 up, not {weight:g}")
    if method.ties not in (None, *TIES):
        raise InputError(f"unknown tie rule {method.ties!r}; use {listed(TIES)}")

    heuristic = None
    if "heuristic" in takes:
        default = domain.exact[1] if method == Method() else None
        asked = method.heuristic or default or list(domain.heuristics)[-1]
        heuristic = resolve_heuristic(domain, asked)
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


def algorithms_for(domain: Domain) -> list[str]:
    unfit = {"bidirectional": not domain.reversible, "nearest-neighbour": domain.name != "tsp"}
    return [name for name in ALGORITHMS if not unfit.get(name)]


def settings_of(domain: Domain, algorithm: str) -> set[str]:
    """The fields of a Method that matter to `algorithm`."""
    traits = ALGORITHMS[algorithm]
    applies = {
        "heuristic": traits.informed or (traits.local and domain.name not in _TERRAIN_DOMAINS),
        "weight": algorithm == "weighted-astar",
        "ties": traits.ties,
        "seed": traits.local,
    }
    return {setting for setting in applies if applies[setting]}


def resolve_heuristic(domain: Domain, text: str) -> str:
    """The canonical name. That of a user's function ends in its file's digest."""
    if reference := pin(text):
        if not isinstance(domain, TileDomain):
            raise InputError(
                f"FILE.py:FUNCTION takes tile boards; use {listed(list(domain.heuristics))}"
            )
        return str(reference)
    names = sorted(set(parts_of(text)))
    for name in names:
        if name == "pdb" and isinstance(domain, TileDomain):
            require_patterns(domain.tiles)
        if name not in domain.heuristics:
            choices = listed([*domain.heuristics, "max(a,b) of these"])
            raise InputError(f"unknown heuristic {name!r} for {domain.name}; use {choices}")
    if len(names) > 1 and domain.maximises:
        raise InputError(f"the greater of two bounds on profit is the weaker; use {listed(names)}")
    return names[0] if len(names) == 1 else f"max({','.join(names)})"


def parts_of(heuristic: str | None) -> list[str]:
    """The names whose greatest estimate is meant."""
    match = re.fullmatch(r"\s*max\s*\((.*)\)\s*", heuristic or "")
    return [name.strip() for name in (match[1].split(",") if match else [heuristic or "zero"])]


def is_admissible(domain: Domain, heuristic: str | None) -> bool:
    known = domain.heuristics
    return all(known.get(name, False) for name in parts_of(heuristic))


def is_exact(domain: Domain, method: Method) -> bool:
    """Whether a resolved method's solutions are proven optimal."""
    traits = ALGORITHMS[str(method.algorithm)]
    exact = traits.exact or method.weight == 1 or (traits.fewest_moves and domain.unit_costs)
    return exact and is_admissible(domain, method.heuristic)


def _given(method: Method) -> set[str]:
    return {name for name, value in vars(method).items() if value is not None} - {"algorithm"}


def _algorithm(domain: Domain, method: Method) -> str:
    choices = algorithms_for(domain)
    if method.algorithm in (None, "astar") and method.weight is not None:
        return "weighted-astar"
    if method.algorithm is None:
        usual = domain.exact[0]
        fits = _given(method) <= settings_of(domain, usual) and not pin(method.heuristic or "")
        return usual if fits else "astar"
    if method.algorithm not in choices:
        known = method.algorithm in ALGORITHMS
        fault = f"does not apply to {domain.name}" if known else "is not an algorithm"
        raise InputError(f"{method.algorithm!r} {fault}; use {listed(choices)}")
    return method.algorithm
