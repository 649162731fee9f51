"""An algorithm with its settings, and which combinations make sense in which domain."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.formulas import FUNCTION, PREDICTIONS, Formula, leaves_of, parse
from pipeline.text import listed

TIES = ("high-g", "low-g")
DEFAULT_BATCH_SIZE = 100
LARGEST_BATCH_SIZE = 10**9


class Traits(NamedTuple):
    informed: bool = False
    exact: bool = False
    """Whether it finds an optimal solution, given an admissible heuristic."""
    fewest_moves: bool = False
    """Whether it finds the fewest moves, and so is exact where every move costs 1."""
    ties: bool = False
    weight: float | None = None
    """The default weight, if it takes one."""
    batched: bool = False
    local: bool = False
    general: bool = True
    """If False, it is only for the domains that list it in `own_algorithms`."""


ALGORITHMS = {
    "bfs": Traits(fewest_moves=True),
    "dfs": Traits(),
    "iterative-deepening": Traits(fewest_moves=True),
    "uniform-cost": Traits(exact=True, ties=True),
    "bidirectional": Traits(exact=True),
    "greedy": Traits(informed=True, ties=True),
    "astar": Traits(informed=True, exact=True, ties=True),
    "weighted-astar": Traits(informed=True, ties=True, weight=2.0),
    "batched-astar": Traits(informed=True, ties=True, weight=1.0, batched=True),
    "beam": Traits(informed=True, ties=True, batched=True),
    "idastar": Traits(informed=True, exact=True),
    "nearest-neighbour": Traits(general=False),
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
    batch_size: int | None = None

    @property
    def pair(self) -> tuple[str, str | None]:
        return str(self.algorithm), self.heuristic


def resolve(domain: Domain, method: Method, limits: Limits | None = None) -> Method:
    """Fill in the defaults, or raise InputError. Resolving twice changes nothing."""
    if limits and limits.max_cost is not None and domain.maximises:
        raise InputError(f"{domain.name} maximises profit, so a limit on cost does not apply")
    algorithm = _algorithm(domain, method)
    takes = settings_of(domain, algorithm)
    if unwanted := _given(method) - takes:
        setting = min(unwanted)
        fitting = [name for name in algorithms_for(domain) if setting in settings_of(domain, name)]
        raise InputError(f"{algorithm} takes no {setting.replace('_', ' ')}; use {listed(fitting)}")
    traits = ALGORITHMS[algorithm]
    weight = traits.weight if method.weight is None else _as_meant(float(method.weight))
    least = 0 if traits.batched else 1  # a weight below 1 scales g, as in DeepCubeA
    if weight is not None and not least <= weight < math.inf:
        raise InputError(f"the weight of {algorithm} is a number from {least} up, not {weight:g}")
    batch_size = DEFAULT_BATCH_SIZE if method.batch_size is None else method.batch_size
    if not 1 <= batch_size <= LARGEST_BATCH_SIZE or batch_size % 1:
        raise InputError(
            f"the batch size is a whole number from 1 to {LARGEST_BATCH_SIZE:,}, not {batch_size}"
        )
    if method.ties not in (None, *TIES):
        raise InputError(f"unknown tie rule {method.ties!r}; use {listed(TIES)}")

    heuristic = None
    if "heuristic" in takes:
        default = domain.exact[1] if method == Method() else None
        asked = method.heuristic or default or list(domain.heuristics)[-1]
        heuristic = _for_a_search(domain, asked).identity
    return Method(
        algorithm,
        heuristic,
        weight,
        (method.ties or TIES[0]) if "ties" in takes else None,
        (method.seed or 0) if "seed" in takes else None,
        int(batch_size) if "batch_size" in takes else None,
    )


def algorithms_for(domain: Domain) -> list[str]:
    names = [n for n, traits in ALGORITHMS.items() if traits.general or n in domain.own_algorithms]
    return [name for name in names if domain.reversible or name != "bidirectional"]


def settings_of(domain: Domain, algorithm: str) -> set[str]:
    """The fields of a Method that matter to `algorithm`."""
    traits = ALGORITHMS[algorithm]
    applies = {
        "heuristic": traits.informed or (traits.local and not domain.has_neighbourhood),
        "weight": traits.weight is not None,
        "ties": traits.ties,
        "seed": traits.local,
        "batch_size": traits.batched,
    }
    return {setting for setting in applies if applies[setting]}


def _for_a_search(domain: Domain, text: str) -> Formula:
    formula = parse(domain, text)
    for file in leaves_of([formula], PREDICTIONS):
        raise InputError(f"a search meets states that {file.name} may lack; only `check` takes it")
    if formula.parts and domain.maximises:
        choices = listed(sorted({leaf.name for leaf in formula.leaves()}))
        raise InputError(f"a search cannot combine or scale bounds on profit; use {choices}")
    return formula


def is_exact(domain: Domain, method: Method) -> bool:
    """Whether a resolved method's solutions are proven optimal."""
    traits = ALGORITHMS[str(method.algorithm)]
    exact = traits.exact or method.weight == 1 or (traits.fewest_moves and domain.unit_costs)
    return exact and parse(domain, method.heuristic).is_admissible(domain)


def _as_meant(weight: float) -> float:
    """3 * 0.1 is 0.3, and the same experiment."""
    short = float(f"{weight:.9g}")
    return short if math.isclose(short, weight, rel_tol=1e-13) else weight


def _given(method: Method) -> set[str]:
    return {name for name, value in vars(method).items() if value is not None} - {"algorithm"}


def _algorithm(domain: Domain, method: Method) -> str:
    choices = algorithms_for(domain)
    if method.algorithm is None and method.batch_size is not None:
        return "batched-astar"
    if method.algorithm in (None, "astar") and method.weight is not None:
        return "weighted-astar"
    if method.algorithm is None:
        usual = domain.exact[0]
        has_function = leaves_of([parse(domain, method.heuristic)], FUNCTION)
        fits = _given(method) <= settings_of(domain, usual) and not has_function
        return usual if fits else "astar"
    if method.algorithm not in choices:
        known = method.algorithm in ALGORITHMS
        fault = f"does not apply to {domain.name}" if known else "is not an algorithm"
        raise InputError(f"{method.algorithm!r} {fault}; use {listed(choices)}")
    return method.algorithm
