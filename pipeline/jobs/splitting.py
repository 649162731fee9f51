"""A hard board's pieces: searching one, and reading what all of them found."""

from collections.abc import Callable

from sqlalchemy import Connection

from db import catalog, hard_boards, ledger, results
from db.catalog import Record
from db.ledger import Job
from pipeline.errors import StoppedError
from pipeline.jobs.context import Context
from pipeline.jobs.solvers import solver_for
from pipeline.search.control import Limits, StopFlag
from pipeline.search.outcome import Outcome, Solver
from pipeline.search.patterns.iteration import SHARES
from pipeline.search.patterns.solver import HARD_NODES, PatternSolver, after_iteration, pieces


class Piece:
    progress: float | None = None

    def __init__(self, context: Context, job: Job) -> None:
        self._context, self._job = context, job
        self._outcome: Outcome | None = None

    def run(self, stop: StopFlag) -> None:
        job = self._job
        with self._context.database.read() as connection:
            experiment, dataset = catalog.experiment_with_dataset(connection, job.experiment_id)
            states = results.open_instances(connection, job, dataset.id).states
            board = hard_boards.find(connection, job.parent_id)
        if not (states and board):
            raise StoppedError  # another piece has just solved it
        solver = solver_for(self._context, dataset, experiment, stop)
        assert isinstance(solver, PatternSolver)
        shares = range(job.first_share, job.last_share + 1)
        self._outcome = solver.search_piece(states[0], board.bound, shares, stop)

    def wants_interim_save(self) -> bool:
        return False

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job, outcome = self._job, self._outcome
        if not outcome:
            return lambda connection: ledger.release(connection, job)
        return lambda connection: hard_boards.finish_piece(
            connection, job, outcome.solution, **_effort(outcome)
        )


def split(connection: Connection, job: Job, number: int, hard: Outcome, earlier_nodes: int) -> None:
    known = {"bound": hard.lower_bound, **_effort(hard)}
    hard_boards.split(connection, job, number, pieces(earlier_nodes + hard.generated), **known)


def known_hard(solver: Solver, earlier: Record | None, limits: Limits) -> Outcome | None:
    """A board whose `limit` row shows it to be hard is split before its next iteration."""
    if not (earlier and earlier.generated >= HARD_NODES and isinstance(solver, PatternSolver)):
        return None
    is_within = limits.max_cost is None or earlier.lower_bound <= limits.max_cost
    if solver.hands_over and is_within and not limits.caps_effort:
        return Outcome("hard", None, int(earlier.lower_bound), None, 0, 0, 0.0)
    return None


def gathered(board: Record, limits: Limits) -> Outcome:
    """What the pieces proved. It is `pending` if the board's own job is to search on."""
    so_far = Outcome(
        "pending", None, board.bound, None, board.expanded, board.generated, board.seconds
    )
    if board.solution is not None:
        return so_far._replace(status="optimal", cost=board.bound, solution=board.solution)
    if board.shares_done < SHARES:
        return so_far
    outcome = after_iteration(so_far, [], limits)
    return outcome._replace(status="pending") if limits.caps_effort else outcome


def _effort(outcome: Outcome) -> dict[str, float]:
    return {name: getattr(outcome, name) for name in ("expanded", "generated", "seconds")}
