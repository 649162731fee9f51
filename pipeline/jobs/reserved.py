"""The jobs of a live function are reserved for the call that offers it. No other could do them.

That follows from the heuristic's identity, so it holds from the moment that a job exists. The
call is known by the tokens of the inputs that it recorded.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, Table, false, func, or_, select, update

from db.clock import now
from db.ledger import Matching, Scope
from db.schema.checks import check_heuristics, checks
from db.schema.work import experiments, jobs
from pipeline.search.plugins.live import PREFIX

_CENTURY = 100 * 365 * 86_400

_EXPERIMENTS = select(experiments.c.id).where(experiments.c.heuristic.startswith(PREFIX))
_CHECKS = select(check_heuristics.c.check_id).where(check_heuristics.c.identity.startswith(PREFIX))
_IS_RESERVED = or_(
    func.coalesce(jobs.c.experiment_id, 0).in_(_EXPERIMENTS),
    func.coalesce(jobs.c.check_id, 0).in_(_CHECKS),
)


def open_to_all(scope: Scope) -> Scope:
    """The scope's jobs that are not reserved."""
    return Matching(where=scope.condition & ~_IS_RESERVED)


def held_by(tokens: Sequence[str]) -> Scope:
    """The jobs of the call whose inputs have those tokens."""

    def held(column: ColumnElement[int], owner: Table) -> ColumnElement[bool]:
        has_token = or_(false(), *map(owner.c.inputs.contains, tokens))
        return func.coalesce(column, 0).in_(select(owner.c.id).where(has_token).correlate(None))

    return Matching(where=held(jobs.c.experiment_id, experiments) | held(jobs.c.check_id, checks))


def held_by_others(scope: Scope, tokens: Sequence[str] = ()) -> Scope:
    return Matching(where=scope.own & _IS_RESERVED & ~held_by(tokens).own)


def stopped(connection: Connection) -> Scope:
    """The reserved jobs that are cancelled or have failed by now."""
    query = select(jobs.c.id).where(_IS_RESERVED, jobs.c.state.in_(("cancelled", "failed")))
    return Matching(where=jobs.c.id.in_(connection.scalars(query).all()))


def left_out_of(connection: Connection, scope: Scope) -> Scope:
    """The scope without the experiments and checks of live functions."""
    experiment_ids, check_ids = (set(connection.scalars(q)) for q in (_EXPERIMENTS, _CHECKS))
    return replace(
        scope,
        experiment_ids=tuple(each for each in scope.experiment_ids if each not in experiment_ids),
        check_ids=tuple(each for each in scope.check_ids if each not in check_ids),
    )


def withhold(connection: Connection, job_ids: Sequence[int]) -> list[int]:
    """The jobs that are not reserved. The rest are marked, so that they are never published."""
    chosen = update(jobs).where(jobs.c.id.in_(job_ids), _IS_RESERVED)
    marking = chosen.values(published_at=now(_CENTURY)).returning(jobs.c.id)
    return sorted(set(job_ids).difference(connection.scalars(marking))) if job_ids else []
