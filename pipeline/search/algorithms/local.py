"""Local searches. Each roams a landscape until it reaches a goal or the meter halts it.

`points.best` then holds the best point seen, and `meter.cost` its value.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, expand, generate, random_below, random_fraction
from pipeline.search.algorithms.status import FOUND, HALTED
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.problem import ILLEGAL, Landscape, copy

BEAM_WIDTH = 8
TABU_TENURE = 12
_COOLING = 0.01
"""The last temperature, as a share of the first."""
_TEMPERATURE_SAMPLES = 64
_GAIN = 1e-9
"""A smaller improvement is rounding error, on which a climb could circle for ever."""
_NO_MOVE = -1


class Points(NamedTuple):
    best: Array
    current: Array
    """A row for each place in the beam. The other searches use the first."""
    values: Array
    successors: Array
    candidates: Array
    """The beam's best neighbours so far, best first. Each is a value, a row and a move."""
    tabu: Array


def reserve_points(like: Array) -> Points:
    rows = np.tile(like, (BEAM_WIDTH, 1))
    return Points(
        best=like.copy(),
        current=rows,
        values=np.zeros(BEAM_WIDTH),
        successors=rows.copy(),
        candidates=np.zeros((BEAM_WIDTH, 3)),
        tabu=np.full(TABU_TENURE, -1),
    )


def hill_climbing(landscape: Landscape, points: Points, meter: Meter) -> int:
    """Take the steepest step down, and restart where there is none."""
    point, value = points.current[0], math.inf
    move, change = _NO_MOVE, 0.0
    while True:
        if change < -_GAIN:
            landscape.shift(point, move)
            value += change
        else:
            value = landscape.scatter(point, meter)
        if _visit(landscape, point, value, points, meter):
            return FOUND
        if not (generate(meter) and expand(meter)):
            return HALTED
        move, change = _steepest(landscape, point, points.tabu[:0], 0.0, meter)


def tabu_search(landscape: Landscape, points: Points, meter: Meter) -> int:
    """Take the best step, even uphill, that undoes no recent one or else sets a record."""
    point, value = points.current[0], math.inf
    move, change = _NO_MOVE, 0.0
    while True:
        if move == _NO_MOVE:
            value = landscape.scatter(point, meter)
            points.tabu[:] = -1
        else:
            points.tabu[meter.expanded % TABU_TENURE] = landscape.feature(point, move)
            landscape.shift(point, move)
            value += change
        if _visit(landscape, point, value, points, meter):
            return FOUND
        if not (generate(meter) and expand(meter)):
            return HALTED
        move, change = _steepest(landscape, point, points.tabu, meter.cost - value, meter)


def annealing(landscape: Landscape, points: Points, meter: Meter) -> int:
    """Try random steps, and take one uphill with a chance that falls as the nodes run out."""
    point = points.current[0]
    value = landscape.scatter(point, meter)
    hottest = _typical_change(landscape, point, meter)
    while not _visit(landscape, point, value, points, meter):
        if not expand(meter):
            return HALTED
        while True:
            if not generate(meter):
                return HALTED
            move, change = _random_step(landscape, point, meter)
            temperature = hottest * _COOLING ** (meter.generated / meter.max_generated)
            if change <= 0 or random_fraction(meter) < math.exp(-change / temperature):
                break
        landscape.shift(point, move)
        value += change
    return FOUND


def local_beam(landscape: Landscape, points: Points, meter: Meter) -> int:
    """Keep the best neighbours of all the points, and restart when none beats the best point."""
    _, current, values, successors, candidates, _ = points
    width, meter.peak_frontier = 0, BEAM_WIDTH
    while True:
        restart = width == 0 or candidates[0, 0] > min(values) - _GAIN
        for row in range(BEAM_WIDTH):
            if restart:
                values[row] = landscape.scatter(successors[row], meter)
            else:
                values[row], source, move = candidates[min(row, width - 1)]
                copy(current[int(source)], successors[row])
                landscape.shift(successors[row], int(move))
            if _visit(landscape, successors[row], values[row], points, meter):
                return FOUND

        rows, width = BEAM_WIDTH if restart else width, 0
        for row in range(rows):
            copy(successors[row], current[row])
        meter.frontier = rows
        if not (generate(meter) and expand(meter)):
            return HALTED
        for row in range(rows):
            for step in range(landscape.degree(current[row])):
                change = landscape.change(current[row], step)
                if change != ILLEGAL:
                    if not generate(meter):
                        return HALTED
                    width = _shortlist(candidates, width, values[row] + change, row, step)


@inlined
def _visit(landscape: Landscape, point: Array, value: float, points: Points, meter: Meter) -> bool:
    """Keep `point` if it is the best so far. Returns whether it is a goal."""
    arrived = landscape.is_goal(point)
    if arrived or value < meter.cost:
        meter.cost = value
        copy(point, points.best)
    return arrived


@inlined
def _steepest(
    landscape: Landscape, point: Array, tabu: Array, record: float, meter: Meter
) -> tuple[int, float]:
    """The best move and its change. A tabu move counts only if its change is below `record`."""
    steepest, least = _NO_MOVE, ILLEGAL
    for move in range(landscape.degree(point)):
        change = landscape.change(point, move)
        if change != ILLEGAL and not generate(meter):
            break
        if change < least:
            forbidden = False
            if len(tabu) and change > record - _GAIN:
                feature = landscape.feature(point, move)
                for recent in tabu:
                    forbidden |= recent == feature
            if not forbidden:
                steepest, least = move, change
    return steepest, least


@inlined
def _random_step(landscape: Landscape, point: Array, meter: Meter) -> tuple[int, float]:
    degree = landscape.degree(point)
    move = random_below(meter, degree)
    return move, landscape.change(point, move) if degree else ILLEGAL


@inlined
def _typical_change(landscape: Landscape, point: Array, meter: Meter) -> float:
    total, count = 0.0, 0
    for _ in range(_TEMPERATURE_SAMPLES):
        change = _random_step(landscape, point, meter)[1]
        if change != ILLEGAL:
            total, count = total + abs(change), count + 1
    return total / count if total else 1.0


@inlined
def _shortlist(candidates: Array, width: int, value: float, row: int, move: int) -> int:
    """Insert in order, dropping the worst if there is no room. Returns the new width."""
    place = width
    while place and value < candidates[place - 1, 0]:
        if place < BEAM_WIDTH:
            copy(candidates[place - 1], candidates[place])
        place -= 1
    if place < BEAM_WIDTH:
        candidates[place, 0], candidates[place, 1], candidates[place, 2] = value, row, move
    return min(width + 1, BEAM_WIDTH)
