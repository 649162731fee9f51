"""Hold stored runs to the rules, before they enter another store."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import numpy as np

from db.storing import Columns
from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.compiled import kernel
from pipeline.search.domain import Domain
from pipeline.search.problem import ILLEGAL, Problem
from pipeline.search.space import Space

_ROUNDING = 1e-9
_UNKNOWN_MOVE = -1


def faults(domain: Domain, states: Sequence[str], runs: Columns) -> Iterator[tuple[int, str]]:
    """The place of each run that cannot be true of its state, and why."""
    solutions, costs, statuses = runs["solution"], runs["cost"], runs["status"]
    found: list[Any] = [None] * len(states)
    if domain.space:
        found = _lengths(domain, domain.space, states, solutions)
    proven, reached = runs["lower_bound"], runs["upper_bound"]
    if domain.maximises:
        proven, reached = reached, proven
    if found == costs == proven and None not in found:
        return  # as nearly always, and far quicker than asking row by row
    for row, status in enumerate(statuses):
        if solutions[row] is not None:
            cost = _cost(domain, states[row], solutions[row]) if found[row] is None else found[row]
            claims = [reached[row] if status == "limit" else costs[row]]
            claims += [proven[row]] * (status == "optimal")
            if cost is None:
                yield row, "its solution does not replay"
            elif not all(_is_close(cost, claim) for claim in claims if claim is not None):
                yield row, f"its solution does not have the {domain.measure} that is stored with it"
    if domain.space and domain.space.size:  # or only a search may be able to tell
        rows = [row for row, status in enumerate(statuses) if status == "unsolvable"]
        yield from ((row, "it is solvable") for row in rows if _is_solvable(domain, states[row]))


def _is_close(cost: float, claim: float) -> bool:
    is_whole = cost % 1 == claim % 1 == 0
    return cost == claim if is_whole else math.isclose(cost, claim, rel_tol=_ROUNDING)


def _cost(domain: Domain, state: str, solution: str) -> float | None:
    with suppress(InputError, LookupError, ValueError):
        if not domain.space or domain.parse_state(state) == state:
            return domain.instance(state).replay(solution)
    return None


def _is_solvable(domain: Domain, state: str) -> bool:
    with suppress(InputError):
        return domain.instance(domain.parse_state(state)).solvable
    return False


def _lengths(
    domain: Domain, space: Space, states: Sequence[str], solutions: Sequence[str | None]
) -> list[int | None]:
    """The length of each solution that is right, and None for the others.

    Each is played backward from a goal, and must end at its state. So compiled code, which checks
    no index, never meets a state that may be damaged.
    """
    moves, lengths = _undoing_moves(space, [each or "" for each in solutions])
    ends, found = lengths.cumsum(), np.full(len(states), None)
    wanted, rows = np.array(states, object), np.arange(len(states))
    for goal in space.write(space.goals):
        played = np.tile(domain.instance(goal).start, (len(rows), 1))
        is_right = np.ones(len(rows), np.bool_)
        _play_backward(space.reverse.problem, played, moves, ends[rows], lengths[rows], is_right)
        is_right &= np.array(space.write(played[:, : len(space.goal)]), object) == wanted[rows]
        found[rows[is_right]] = lengths[rows[is_right]]
        if not len(rows := rows[~is_right]):
            break
    return list(found.tolist())


def _undoing_moves(space: Space, solutions: Sequence[str]) -> tuple[Array, Array]:
    """The moves of `space.reverse` that undo all of theirs, and how many each solution has."""
    undoing = space.opposites.tolist() if space.reverse is space else range(len(space.moves))
    numbers = dict(zip(space.moves, undoing, strict=True))
    if space.separator:
        names = [each.split(space.separator) if each else () for each in solutions]
        moves = map(numbers.get, chain.from_iterable(names), repeat(_UNKNOWN_MOVE))
        return np.fromiter(moves, np.int32), np.fromiter(map(len, names), np.int64)
    by_letter = np.array([numbers.get(chr(code), _UNKNOWN_MOVE) for code in range(128)], np.int32)
    letters = np.frombuffer("".join(solutions).encode("ascii", "replace"), np.uint8)
    return by_letter.take(letters), np.fromiter(map(len, solutions), np.int64)


@kernel
def _play_backward(
    problem: Problem, states: States, moves: Array, ends: Array, lengths: Array, is_legal: Array
) -> None:
    for row in range(len(states)):
        state = states[row]
        for step in range(lengths[row]):
            move = moves[ends[row] - 1 - step]
            if move == _UNKNOWN_MOVE or problem.cost(state, move) == ILLEGAL:
                is_legal[row] = False
                break
            problem.play(state, move)
