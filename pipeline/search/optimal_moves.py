"""Find every optimal first move, with any exact solver.

No successor of a state at distance d is nearer than d - 1. So one search of a successor, for a path
of d - 1 moves, proves the move to it optimal or proves that it is not.

Any of these searches may be hard. Its iteration is then handed over like the state's own, and its
plan carries all that is known so far.
"""

import json
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Batch, Iteration, Outcome, Solver
from pipeline.search.space import Space

_GROUP_SECONDS = 0.1
_INQUIRY = "optimal_moves"
"""The key under which an iteration's plan holds the inquiry."""


@dataclass
class _Inquiry:
    """A state's label, while its successors are searched in turn."""

    label: Outcome
    found: list[int] = field(default_factory=list)
    untried: deque[tuple[int, str]] = field(default_factory=deque)
    """Each move with the state that it leads to."""
    handover: Iteration | None = None
    """The hard iteration, if any, of the search of the first untried successor."""

    @property
    def successor_cost(self) -> float:
        """The cost of a successor on a shortest path."""
        assert self.label.cost
        return self.label.cost - 1

    def record(self, answer: Outcome) -> None:
        move, _ = self.untried.popleft()
        if answer.status == "optimal":
            self.found.append(move)
        elif answer.status == "limit" and (answer.lower_bound or 0) <= self.successor_cost:
            # Half a set would be a wrong label. The bound lets a higher limit carry on.
            self.label = self.label._replace(
                status="limit", cost=None, solution=None, limit=answer.limit
            )
            self.untried.clear()

    def wrapped(self, iteration: Iteration) -> Iteration:
        known = [self.label, self.found, list(self.untried)]
        return iteration._replace(plan=json.dumps({_INQUIRY: known, "plan": iteration.plan}))


def _unwrapped(iteration: Iteration) -> tuple[_Inquiry | None, Iteration]:
    """There is no inquiry yet if the iteration is of the state's own search."""
    if _INQUIRY not in (plan := json.loads(iteration.plan)):
        return None, iteration
    label, found, untried = plan[_INQUIRY]
    return _Inquiry(Outcome(*label), found, deque(untried)), iteration._replace(plan=plan["plan"])


@dataclass(frozen=True)
class OptimalMoves(Solver):
    space: Space
    solver: Solver

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        return _MoveBatch(self.space, self.solver, states, bounds, limits)

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        inquiry, own = _unwrapped(iteration)
        return self.solver.search_piece(
            inquiry.untried[0][1] if inquiry else state, own, piece, stop
        )

    def resume(self, state: str, iteration: Iteration, limits: Limits) -> Batch:
        return _MoveBatch(self.space, self.solver, [state], [0], limits, iteration)

    def take_over(self, suspended: Iteration, begun: Iteration) -> Iteration:
        inquiry, own = _unwrapped(suspended)
        if not inquiry:
            return super().take_over(suspended, begun)
        # A row counts the state's own search alone, which `begun` has started afresh.
        fresh, _ = _unwrapped(begun)
        inquiry.label = inquiry.label.with_effort(fresh.label if fresh else begun)
        return inquiry.wrapped(own._replace(expanded=0, generated=0, seconds=0.0))


@dataclass
class _MoveBatch(Batch):
    space: Space
    solver: Solver
    states: Sequence[str]
    bounds: Sequence[float]
    limits: Limits
    resumed: Iteration | None = None
    _finished: list[Outcome] = field(default_factory=list)

    def run(self, stop: StopFlag) -> None:
        """In groups: large ones spread a call's overhead, and small ones lose little to a stop."""
        size = 1
        while (start := len(self._finished)) < len(self.states):
            started = time.monotonic()
            inquiries, handover = self._begin(slice(start, start + size), stop)
            self._search_all_successors(inquiries, stop)
            if stop.is_set():
                return
            for each in inquiries:
                if each.handover:
                    handover = each.wrapped(each.handover)
                    break
                self._finished.append(self._with_moves(each))
            self.handover = handover
            if handover or stop.is_winding_down():
                return
            size = size * 2 if time.monotonic() - started < _GROUP_SECONDS else max(size // 2, 1)

    def finished(self) -> list[Outcome]:
        return self._finished.copy()

    def _begin(self, group: slice, stop: StopFlag) -> tuple[list[_Inquiry], Iteration | None]:
        """Label the group's states, up to the first that is handed over."""
        inquiry, iteration = _unwrapped(self.resumed) if self.resumed else (None, None)
        if inquiry and iteration:
            limits = self._limits_within(inquiry.successor_cost)
            batch = self.solver.resume(inquiry.untried[0][1], iteration, limits)
            _search_successors(batch, [inquiry], stop)
            return [inquiry], None
        if iteration:
            batch = self.solver.resume(self.states[0], iteration, self.limits)
        else:
            batch = self.solver.batch(self.states[group], self.bounds[group], self.limits)
        batch.run(stop)
        return self._inquiries(self.states[group], batch.finished()), batch.handover

    def _inquiries(self, states: Sequence[str], labels: list[Outcome]) -> list[_Inquiry]:
        space = self.space
        inquiries = [
            _Inquiry(each, [*space.read_moves(each.solution or "")[:1]]) for each in labels
        ]
        rows, moves, children = space.successors(space.read(states[: len(labels)]))
        for row, move, child in zip(
            rows.tolist(), moves.tolist(), space.write(children), strict=True
        ):
            if labels[row].cost and move not in inquiries[row].found:
                inquiries[row].untried.append((move, child))
        return inquiries

    def _search_all_successors(self, inquiries: list[_Inquiry], stop: StopFlag) -> None:
        """Go on until each inquiry is done or hard. Winding down does not end this."""
        by_cost = defaultdict(list)
        for each in inquiries:
            if each.untried:
                by_cost[each.successor_cost].append(each)
        for cost, alike in by_cost.items():
            limits = self._limits_within(cost)
            while not stop.is_set() and (
                alike := [e for e in alike if e.untried and not e.handover]
            ):
                states = [child for each in alike for _, child in each.untried]
                batch = self.solver.batch(states, [cost] * len(states), limits)
                _search_successors(batch, alike, stop)

    def _limits_within(self, cost: float) -> Limits:
        most = self.limits.max_cost
        return replace(self.limits, max_cost=cost if most is None else min(cost, most))

    def _with_moves(self, inquiry: _Inquiry) -> Outcome:
        if inquiry.label.status != "optimal":
            return inquiry.label
        names = sorted(self.space.moves[move] for move in inquiry.found)
        return inquiry.label._replace(optimal_moves=self.space.separator.join(names))


def _search_successors(batch: Batch, inquiries: Sequence[_Inquiry], stop: StopFlag) -> None:
    """`batch` searches their untried successors in order, and may end before the last."""
    batch.run(stop)
    owners = [each for each in inquiries for _ in each.untried]
    answers = batch.finished()
    for owner, answer in zip(owners, answers, strict=False):
        if owner.untried:
            owner.record(answer)
    if batch.handover and owners[len(answers)].untried:
        owners[len(answers)].handover = batch.handover
