"""One hard instance on many cores: each large iteration of its search is divided into pieces.

A solver *hands over* an iteration in place of running it. Threads or jobs search its pieces, in
any order, and `Iteration.after` adds up what they found. `Solver.resume` then either has the
answer, or goes on from the next bound, where it may hand over again.

Limits are held against the sum, so a piece has none of its own, and the last may pass them.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pipeline.errors import StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Iteration, Outcome, Solver

_PIECE_NODES, _PIECE_SECONDS = 50_000_000, 3.0
"""About what one piece takes."""
_PIECES_WORTH_SHARING = 4


def leave_room_to_share(limits: Limits, hard_nodes: float) -> bool:
    """Whether sharing pays. Low limits end a search soon, and one thread keeps them exactly."""
    return limits.allow(_PIECES_WORTH_SHARING * hard_nodes, _PIECES_WORTH_SHARING * _PIECE_SECONDS)


def affordable_pieces(iteration: Iteration, limits: Limits) -> list[range]:
    """The pieces that the limits are likely to pay for. Starting all would overshoot them."""
    left, pieces = limits.after(iteration), iteration.pieces
    counts = [float(len(pieces))]
    for room, each in (left.max_nodes, _PIECE_NODES), (left.max_seconds, _PIECE_SECONDS):
        counts += [] if room is None else [room / each]
    return pieces[: max(math.ceil(min(counts)), 0)]


def solve_on_threads(
    make_solver: Callable[[], Solver],
    state: str,
    begun: float | Iteration,
    limits: Limits,
    threads: int,
) -> Outcome:
    """`begun` is a lower bound that is proved already, or an iteration that was handed over."""
    solver = make_solver()
    if isinstance(begun, Iteration):
        batch = solver.resume(state, begun, limits)
    else:
        batch = solver.batch([state], [begun], limits)
    batch.run(StopFlag())
    while batch.handover:
        iteration = _search_pieces(make_solver, state, batch.handover, limits, threads)
        batch = solver.resume(state, iteration, limits)
        batch.run(StopFlag())
    return batch.finished()[0]


def _search_pieces(
    make_solver: Callable[[], Solver],
    state: str,
    iteration: Iteration,
    limits: Limits,
    threads: int,
) -> Iteration:
    over, own, adding = StopFlag(), threading.local(), threading.Lock()

    def search(piece: range) -> None:
        nonlocal iteration
        own.solver = getattr(own, "solver", None) or make_solver()
        with suppress(StoppedError):
            over.raise_if_set()
            found = own.solver.search_piece(state, iteration, piece, over)
            with adding:
                iteration = iteration.after(piece, found)
                if iteration.is_settled or limits.hit_by(iteration):
                    over.set()

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, affordable_pieces(iteration, limits)))
    return iteration
