"""A hard board's pieces: searching one, and reading what all of them found."""

from collections.abc import Callable

from sqlalchemy import Connection

from db import catalog, hard_boards, ledger, results
from db.catalog import Record
from db.ledger import Job
from pipeline.errors import StoppedError
from pipeline.jobs.context import Context
from pipeline.jobs.solvers import code_for, solver_for
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.tuned.deepening import NO_REFUND, SHARES
from pipeline.search.domains.tiles.tuned.pieces import Plan, conclusion
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import Outcome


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
        code = code_for(self._context, dataset, experiment)
        solver = solver_for(self._context, dataset, experiment, code, stop)
        assert isinstance(solver, PatternSolver)
        shares = range(job.first_share, job.last_share + 1)
        plan = Plan.loads(board.plan)
        if board.solution is not None:
            plan = plan._replace(refund_at=NO_REFUND)  # only a shorter path is of any use now
        self._outcome = solver.search_piece(states[0], plan, shares, stop)

    def wants_interim_save(self, *, has_failed: bool) -> bool:
        return False

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        job, outcome = self._job, self._outcome
        if not outcome:
            return lambda connection: ledger.release(connection, job)
        return lambda connection: hard_boards.finish_piece(
            connection, job, outcome.solution, **_effort(outcome)
        )


def split(connection: Connection, job: Job, number: int, hard: Outcome, plan: Plan) -> None:
    hard_boards.split(
        connection, job, number, plan.pieces(), bound=plan.bound, plan=plan.dumps(), **_effort(hard)
    )


def gathered(board: Record) -> Outcome:
    """What the pieces proved. It is `pending` if the board's own job is to search on."""
    solutions = [] if board.solution is None else [board.solution]
    return conclusion(board.bound, solutions, is_whole=board.shares_done == SHARES).after(board)


def _effort(outcome: Outcome) -> dict[str, float]:
    return {name: getattr(outcome, name) for name in ("expanded", "generated", "seconds")}
