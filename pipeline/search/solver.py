"""Run any method in any domain, and claim no more for the result than was proven."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from pipeline.errors import StoppedError
from pipeline.search.algorithms import status
from pipeline.search.algorithms.meter import Meter, clock
from pipeline.search.algorithms.status import EXHAUSTED, FOUND, HALTED
from pipeline.search.control import Limits, StopFlag, affordable_bytes
from pipeline.search.domain import Domain, Instance
from pipeline.search.draws import below
from pipeline.search.engines import ENGINES, BestFirst, Engine, Step
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import parse
from pipeline.search.methods import ALGORITHMS, Method, is_exact, resolve
from pipeline.search.outcome import OneByOneSolver, Outcome
from pipeline.search.plugins import Plugins
from pipeline.search.plugins.watchdog import Overdue, watchdog
from pipeline.search.problem import ROUNDING, Heuristic
from pipeline.search.tables import LoadedTables


class Searcher(OneByOneSolver):
    """It needs `tables` if the heuristic reads any."""

    def __init__(
        self,
        domain: Domain,
        method: Method,
        tables: LoadedTables | None = None,
        plugins: Plugins | None = None,
    ) -> None:
        self.domain, self.method = domain, resolve(domain, method)
        self.exact = is_exact(domain, self.method)
        self._formula = parse(domain, self.method.heuristic)
        self._estimates = Estimates(domain, [self._formula], tables, plugins or Plugins())
        self._is_batched = ALGORITHMS[str(self.method.algorithm)].batched
        self._calls_users_code = not domain.compiled or bool(self._estimates.functions)
        self._compiled = domain.compiled if self._is_batched else not self._calls_users_code

    def solve(self, state: str, limits: Limits, stop: StopFlag) -> Outcome:
        """Raises StoppedError if `stop` ends the search."""
        for outcome in self.outcomes([state], [0.0], limits, stop):
            return outcome
        raise StoppedError

    def outcomes(
        self, states: Sequence[str], bounds: Sequence[float], limits: Limits, stop: StopFlag
    ) -> Iterator[Outcome]:
        resolve(self.domain, self.method, limits)
        engine = None
        for state, bound in zip(states, bounds, strict=True):
            if stop.is_set():
                return
            instance = self.domain.instance(state)
            if not instance.solvable:
                yield Outcome("unsolvable", None, None, None, 0, 0, 0.0)
                continue
            if engine is None or len(engine.like) != len(instance.start):
                engine = self._engine(instance, limits)
            meter = self._meter(state, instance, limits, stop)
            if self.exact and not self.domain.maximises:
                meter.bound = bound * instance.scale
            result = self._search(engine, instance, meter, stop)
            if meter.halt == status.STOPPED:
                return
            yield self._outcome(engine, instance, result, meter)

    def trace(self, state: str, limits: Limits, stop: StopFlag, most_steps: int) -> list[Step]:
        """The first expansions. A search is repeatable, so each is a new one, paused there."""
        instance, steps = self.domain.instance(state), list[Step]()
        engine = self._engine(instance, limits)
        while instance.solvable and len(steps) < most_steps:
            meter = self._meter(state, instance, limits, stop)
            meter.pause_at = len(steps)
            self._search(engine, instance, meter, stop)
            stop.raise_if_set()
            if meter.halt != status.PAUSED:
                break
            held = engine.held(instance, self._heuristic(instance), meter)
            steps.append(Step(held[0], held))
        return steps

    def _engine(self, instance: Instance, limits: Limits) -> Engine:
        algorithm = str(self.method.algorithm)
        # Iterative deepening's bound is a depth, which bounds the cost only if it is exact.
        trusted = self.exact or (
            algorithm != "iterative-deepening" and self._formula.is_admissible(self.domain)
        )
        max_bytes = affordable_bytes(limits.max_bytes)
        return ENGINES[algorithm](self.method, trusted, self._compiled, max_bytes, instance.start)

    def _heuristic(self, instance: Instance) -> Heuristic:
        if self._is_batched or self._estimates.functions:
            return self._estimates.batchwise(instance, self._formula)
        return self._estimates.composed(instance, self._formula)

    def _meter(self, state: str, instance: Instance, limits: Limits, stop: StopFlag) -> Meter:
        meter = Meter.within(limits)
        meter.stop_address, meter.started = stop.address, clock()
        meter.frontier = meter.peak_frontier = 1
        meter.max_cost = meter.max_cost * instance.scale * (1 + ROUNDING)
        if self.method.seed is not None:
            meter.random = int(below(1 << 53, self.method.seed, state, 1)[0])
        return meter.for_kernels() if self._compiled else meter

    def _search(self, engine: Engine, instance: Instance, meter: Meter, stop: StopFlag) -> int:
        instance.limit_memory(engine.max_bytes)
        try:
            heuristic = self._heuristic(instance)
            engine.compile(instance, meter)
            with watchdog(meter.max_seconds, stop) if self._calls_users_code else nullcontext():
                return engine.search(instance, heuristic, meter)
        except MemoryError:
            meter.halt = status.MEMORY
        except Overdue:
            meter.halt = status.STOPPED if stop.is_set() else status.SECONDS
        return HALTED

    def _outcome(self, engine: Engine, instance: Instance, result: int, meter: Meter) -> Outcome:
        outcome = Outcome(
            *("limit", None, None, None),
            expanded=int(meter.expanded),
            generated=int(meter.generated),
            seconds=clock() - float(meter.started),
            reopened=int(meter.reopened),
            peak_frontier=int(meter.peak_frontier),
        )
        if result == EXHAUSTED and meter.cut == math.inf:
            return outcome._replace(status="unsolvable")
        if result != FOUND:
            bound = meter.cut if result == EXHAUSTED else meter.bound
            limit = status.LIMIT_NAMES[status.COST if result == EXHAUSTED else meter.halt]
            outcome = self._bounded(outcome._replace(limit=limit), instance, float(bound))
            moves = instance.approximate()
            return outcome if moves is None else self._keeping(outcome, *_replayed(instance, moves))

        path = engine.moves(instance, meter)
        solution, cost = _replayed(instance, instance.beyond_rounding(path) if self.exact else path)
        claimed = self._shown(instance, float(meter.cost))
        if self.exact and not math.isclose(cost, claimed, rel_tol=1e-9):
            raise RuntimeError(f"the solution {solution[:200]!r} does not replay at cost {claimed}")
        if cost * instance.scale > meter.max_cost:
            outcome = self._bounded(outcome._replace(limit="cost"), instance, cost * instance.scale)
            return self._keeping(outcome, solution, cost) if instance.neighbourhood() else outcome
        if not self.exact:
            return outcome._replace(status="solved", cost=cost, solution=solution)
        return outcome._replace(
            status="optimal",
            cost=cost,
            solution=solution,
            below_optimal=int(meter.below_cost) if isinstance(engine, BestFirst) else None,
            lower_bound=None if self.domain.maximises else cost,
            upper_bound=cost if self.domain.maximises else None,
        )

    def _bounded(self, outcome: Outcome, instance: Instance, bound: float) -> Outcome:
        if not self.exact:
            return outcome
        if self.domain.maximises:
            return outcome._replace(upper_bound=self._shown(instance, _next_whole(bound)))
        least = _next_whole(bound) if self.domain.unit_costs else self._shown(instance, bound)
        return outcome._replace(lower_bound=least)

    def _keeping(self, outcome: Outcome, solution: str, cost: float) -> Outcome:
        """Add a known solution, which bounds the optimum from the side that a search does not."""
        if self.domain.maximises:
            return outcome._replace(solution=solution, lower_bound=cost)
        return outcome._replace(solution=solution, upper_bound=cost)

    def _shown(self, instance: Instance, cost: float) -> float:
        units = instance.stake(instance.start) - cost if self.domain.maximises else cost
        return units / instance.scale


def _replayed(instance: Instance, moves: list[int]) -> tuple[str, float]:
    solution = instance.write(moves)
    if (cost := instance.replay(solution)) is None:
        raise RuntimeError(f"the solution {solution[:200]!r} does not replay")
    return solution, cost


def _next_whole(bound: float) -> int:
    """Round a bound up, where costs are whole. The margin covers the rounding of estimates."""
    return math.ceil(bound * (1 - ROUNDING) - 1e-6)
