"""IDA* around a domain's own compiled iteration: its limits, its batches and its pieces."""

import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

from pipeline.errors import StoppedError
from pipeline.search.algorithms.meter import NEVER, Meter, halt
from pipeline.search.algorithms.status import COST, NODES, PAUSED, RUNNING
from pipeline.search.arrays import Array
from pipeline.search.compiled import expose_method, inlined, kernel
from pipeline.search.compiled_batch import CompiledBatch, Rows, begin_row, end_row, has_rows
from pipeline.search.control import Limits, StopFlag
from pipeline.search.intrinsics import signed
from pipeline.search.outcome import SHARES, Batch, Iteration, Outcome, Solver
from pipeline.search.pieces import leave_room_to_share
from pipeline.search.space import Space

_SUBTREES = 4 * SHARES
"""Subtrees to deal out: enough for even shares, but few, since each piece visits every root."""
_MIXER = 2654435761


class Scope(NamedTuple):
    """The nodes at `shared_depth` are dealt out to the shares, of which only some are searched."""

    shared_depth: int = 0
    first_share: int = 0
    end_share: int = SHARES
    pause_nodes: int = NEVER
    pause_bound: int = NEVER
    """An iteration is PAUSED after so many nodes, or at once if its bound is so high."""
    bound_step: int = 1


class Workspace(Protocol):
    """A NamedTuple, whose methods are compiled."""

    @property
    def subtrees(self) -> Array:
        """Its one item counts the nodes that an iteration has met at the shared depth."""

    def prepare(self, state: Array) -> int:
        """Take up a solvable state, and bound its distance from below by whole `bound_step`s."""

    def search_to_bound(self, scope: Scope, state: Array, path: Array, meter: Meter) -> bool:
        """Search one iteration, to `meter.bound`. Returns whether `path` holds a solution."""


expose_method(Workspace.prepare)
expose_method(Workspace.search_to_bound)


class DeepeningSolver(Solver):
    """With `hands_over`, a batch ends at its first hard iteration."""

    hard_nodes: int
    """An iteration that is not over after so many, or a few seconds, is worth splitting."""
    hard_bound = NEVER
    """An iteration with this bound or more is known to be hard, and is handed over untried."""

    def __init__(self, space: Space, work: Workspace, longest_path: int, hands_over: bool) -> None:
        self._space, self.work = space, work
        self._longest_path, self._hands_over = longest_path, hands_over

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        scope = Scope()
        if self._hands_over and leave_room_to_share(limits, self.hard_nodes):
            scope = Scope(pause_nodes=self.hard_nodes, pause_bound=self.hard_bound)
        return self._batch(scope, states, bounds, limits)

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        scope = Scope(json.loads(iteration.plan)["shared_depth"], piece.start, piece.stop)
        for outcome in self._iterate(state, iteration.bound, scope, None, stop):
            return outcome
        raise StoppedError

    def _batch(
        self, scope: Scope, states: Sequence[str], bounds: Sequence[float], limits: Limits
    ) -> Batch:
        fill = partial(self._fill, scope._replace(bound_step=self.bound_step))
        return CompiledBatch(self._space, fill, states, bounds, limits, self._longest_path)

    def _iterate(
        self, state: str, bound: int, scope: Scope, max_nodes: int | None, stop: StopFlag
    ) -> list[Outcome]:
        batch = self._batch(scope, [state], [bound], Limits(max_nodes, max_cost=bound))
        batch.run(stop)
        return batch.finished()

    def _fill(self, scope: Scope, rows: Rows) -> Iteration | None:
        _solve_rows(self.work, scope, rows)
        row = int(rows.done[0])
        if row == len(rows.states) or (meter := rows.meters[row])["halt"] != PAUSED:
            return None
        [state], bound = self._space.write(rows.states[row : row + 1]), int(meter["bound"])
        shared_depth, pieces = self._divide(state, bound)
        plan = json.dumps({"shared_depth": shared_depth})
        effort = int(meter["expanded"]), int(meter["generated"])
        seconds = float(meter["polled"] - meter["started"])
        return Iteration(bound, plan, *effort, seconds).divided(pieces)

    def _divide(self, state: str, bound: int) -> tuple[int, float]:
        """The depth at which to share out an iteration, and its pieces, from a trial share."""
        for depth in range(1, bound + 1):
            self._iterate(state, bound, Scope(depth, SHARES), None, StopFlag())
            if self.work.subtrees[0] >= _SUBTREES or 2 * depth >= bound:
                break
        [no_share], [one_share] = (
            self._iterate(state, bound, Scope(depth, SHARES - shares), self.hard_nodes, StopFlag())
            for shares in (0, 1)
        )
        return depth, (one_share.generated - no_share.generated) * SHARES / self.hard_nodes


@inlined
def share_of(path: Array, depth: int, shares: int) -> int:
    """A subtree's share. It depends on the moves alone, so hosts agree whatever their tables."""
    mixed = 0
    for move in path[:depth]:
        mixed = ((mixed ^ mixed >> 15) + signed(move) + 1) * _MIXER & 0x7FFFFFFF
    return mixed * shares >> 31


@kernel
def _solve_rows(work: Workspace, scope: Scope, rows: Rows) -> None:
    while has_rows(rows):
        row, meter = rows.done[0], begin_row(rows)
        if rows.solvable[row]:
            _deepen(work, scope, rows.states[row], rows.paths[row], meter)
        if not end_row(rows, meter):
            return


@inlined
def _deepen(work: Workspace, scope: Scope, state: Array, path: Array, meter: Meter) -> None:
    estimate, max_generated = work.prepare(state), meter.max_generated
    meter.bound = max(meter.bound + (estimate - meter.bound) % scope.bound_step, estimate)
    while meter.bound <= min(meter.max_cost, len(path)):
        if meter.bound >= scope.pause_bound:
            halt(meter, PAUSED)
            return
        meter.max_generated = min(max_generated, meter.generated + scope.pause_nodes)
        meter.next_poll = min(meter.next_poll, meter.max_generated)
        if work.search_to_bound(scope, state, path, meter):
            return
        if meter.halt == NODES and meter.generated < max_generated:
            meter.halt = PAUSED
        if meter.halt != RUNNING:
            return
        meter.bound += scope.bound_step
    halt(meter, COST)
