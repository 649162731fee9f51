"""A batch of a space's states that one kernel solves in turn, with no Python between them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms import status
from pipeline.search.algorithms.meter import Meter, clock
from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import WINDING_DOWN, Limits, StopFlag
from pipeline.search.intrinsics import load_shared_byte, publish_writes, signed
from pipeline.search.outcome import Batch, Iteration, Outcome
from pipeline.search.problem import ILLEGAL, Problem
from pipeline.search.space import Space

_FIRST_POLL = 1024
"""Reading the clock takes as long as many nodes, and an easy search can do without."""


class Rows(NamedTuple):
    """A row for each state. A search that ends unhalted leaves a path of `meter.bound` moves."""

    states: States
    solvable: Array
    meters: Array
    paths: Array
    done: Array
    """Its one item counts the finished rows."""


class CompiledBatch(Batch):
    """`fill` solves the rows in order, each between `begin_row` and `end_row`."""

    def __init__(
        self,
        space: Space,
        fill: Callable[[Rows], Iteration | None],
        states: Sequence[str],
        bounds: Sequence[float],
        limits: Limits,
        longest_path: int,
    ) -> None:
        self._space, self._fill = space, fill
        meter = Meter.within(limits)
        meter.poll_interval, meter.next_poll = _FIRST_POLL, min(_FIRST_POLL, meter.max_generated)
        starts, meters = space.read(states), np.full(len(states), meter.for_kernels())
        meters["bound"] = np.ceil(bounds)
        paths = np.zeros((len(states), longest_path), np.uint8)
        self._rows = Rows(starts, space.solvable(starts), meters, paths, np.zeros(1, np.int64))

    def run(self, stop: StopFlag) -> None:
        self._rows.meters["stop_address"] = stop.address
        self.handover = self._fill(self._rows)

    def finished(self) -> list[Outcome]:
        count = int(self._rows.done[0])
        states, solvable = self._rows.states[:count], self._rows.solvable[:count]
        meters, paths = self._rows.meters[:count], self._rows.paths[:count]
        bounds = meters["bound"].astype(np.int64)
        lengths = np.where(solvable & (meters["halt"] == status.RUNNING), bounds, -1)
        if (row := _first_wrong_path(self._space.problem, states.copy(), paths, lengths)) >= 0:
            raise RuntimeError(f"the path for {states[row].tolist()} does not reach the goal")
        seconds = meters["polled"] - meters["started"]
        columns = solvable, meters["halt"], bounds, meters["expanded"], meters["generated"], seconds
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [self._outcome(path, *row) for path, row in zip(paths, rows, strict=True)]

    def _outcome(
        self,
        path: Array,
        is_solvable: bool,
        halt: int,
        bound: int,
        *effort: *tuple[int, int, float],
    ) -> Outcome:
        if not is_solvable:
            return Outcome("unsolvable", None, None, None, 0, 0, 0.0)
        if halt != status.RUNNING:
            return Outcome("limit", None, bound, None, *effort, limit=status.LIMIT_NAMES[halt])
        solution = self._space.write_moves(path[:bound].tolist())
        return Outcome("optimal", bound, bound, solution, *effort)


@inlined
def begin_row(rows: Rows) -> Meter:
    meter = rows.meters[rows.done[0]]
    meter.started = meter.polled = clock()
    return meter  # type: ignore[no-any-return]


@inlined
def end_row(rows: Rows, meter: Meter) -> bool:
    """Count the row as finished, unless it was interrupted. Returns whether to begin another."""
    meter.polled = clock()
    if meter.halt in (status.STOPPED, status.PAUSED):
        return False
    publish_writes()
    rows.done[0] += 1
    return not load_shared_byte(meter.stop_address + WINDING_DOWN)


@inlined
def has_rows(rows: Rows) -> bool:
    row = rows.done[0]
    return bool(row < len(rows.states) and not load_shared_byte(rows.meters[row].stop_address))


@kernel
def _first_wrong_path(problem: Problem, states: States, paths: Array, lengths: Array) -> int:
    """Replay every path, so that a fault in a solver is a crash and never a label."""
    for row in range(len(states)):
        for step in range(lengths[row]):
            move = signed(paths[row, step])
            if problem.cost(states[row], move) == ILLEGAL:
                return row
            problem.play(states[row], move)
        if lengths[row] >= 0 and not problem.is_goal(states[row]):
            return row
    return -1
