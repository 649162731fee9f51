"""A heuristic's estimates on some states and across every edge out of them, for checking it."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import kernel
from pipeline.search.domains.tiles.heuristics import HEURISTICS
from pipeline.search.domains.tiles.notation import from_states
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.user import UserEstimate
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.methods import parts_of, resolve_heuristic
from pipeline.search.patterns.lookup import PatternHeuristic
from pipeline.search.plugins import Plugins, pin
from pipeline.search.problem import ILLEGAL, Heuristic, Problem
from pipeline.search.solver import heuristic_for
from pipeline.search.world import World


class Survey(NamedTuple):
    """Costs and estimates are profits where the world maximises, and `sign` is then -1.

    Admissible:  sign * estimates          <= sign * optimal
    Consistent:  sign * estimates[origins] <= sign * (costs + successors)
    """

    sign: int
    estimates: Array
    at_goal: Array
    """For each state, the estimate of its goal. NaN if a plug-in names none."""
    origins: Array
    """For each edge, the index of the state that it leaves."""
    costs: Array
    successors: Array


def survey(
    world: World,
    heuristic: str,
    states: Sequence[str],
    patterns: PatternHeuristic | None = None,
    plugins: Plugins | None = None,
) -> Survey:
    """Boards must be solvable, and `patterns` given, if the heuristic names `pdb`."""
    heuristic = resolve_heuristic(world, heuristic)
    if isinstance(world, TileWorld):
        estimate = _tile_estimator(world.tiles, heuristic, patterns, plugins or {})
        boards = from_states(states, world.tiles.cells)
        origins, children = world.tiles.successors(boards)
        at_goal = estimate(np.array([world.tiles.goal], np.uint8)).repeat(len(boards))
        costs = np.ones(len(origins))
        return Survey(1, estimate(boards), at_goal, origins, costs, estimate(children))

    own, edges = np.empty((2, len(states))), [np.empty((3, 0))]
    for index, state in enumerate(states):
        own[0, index], own[1, index], out = _survey_one(world, heuristic, state)
        edges.append(np.vstack([np.full(out.shape[1], index), out]))
    origins, costs, successors = np.hstack(edges)
    sign = -1 if world.maximises else 1
    return Survey(sign, own[0], own[1], origins.astype(np.int64), costs, successors)


def _tile_estimator(
    puzzle: Puzzle, heuristic: str, patterns: PatternHeuristic | None, plugins: Plugins
) -> Callable[[Boards], Array]:
    if reference := pin(heuristic):
        return UserEstimate(reference, plugins)

    def part(name: str, boards: Boards) -> Array:
        return patterns(boards) if patterns and name == "pdb" else HEURISTICS[name](puzzle, boards)

    return lambda boards: np.max([part(name, boards) for name in parts_of(heuristic)], axis=0)


def _survey_one(world: World, name: str, text: str) -> tuple[float, float, Array]:
    """The state's estimate, its goal's, and rows of the edges' costs and successors' estimates."""
    instance = world.instance(text)
    problem, start, goal = instance.problem, instance.start, instance.goal
    costs = np.array([problem.cost(start, move) for move in range(problem.degree(start))])
    moves = np.flatnonzero(costs != ILLEGAL).tolist()
    states = np.array([start, start if goal is None else goal] + [start] * len(moves))
    for child, move in zip(states[2:], moves, strict=True):
        problem.play(child, move)

    estimates, costs = np.empty(len(states)), costs[moves]
    estimate_all = _estimate_compiled if world.compiled else _estimate_all
    estimate_all(heuristic_for(instance, name, None), problem, states, estimates)
    if world.maximises:
        stakes = np.array([instance.stake(state) for state in states])
        estimates, costs = stakes - estimates, stakes[0] - stakes[2:] - costs
    at_goal = math.nan if goal is None else estimates[1]
    return estimates[0], at_goal, np.array([costs, estimates[2:]])


def _estimate_all(heuristic: Heuristic, problem: Problem, states: Array, estimates: Array) -> None:
    for row in range(len(states)):
        estimates[row] = heuristic.estimate(problem, states[row])


_estimate_compiled = kernel(_estimate_all)
