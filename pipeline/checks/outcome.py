"""All that a finished check has to say."""

from typing import Any, NamedTuple

from db import catalog, checks
from pipeline.checks.answers import FAILING, Answers, judge_answers
from pipeline.checks.audit import Audit, read_audit
from pipeline.checks.contradictions import Contradictions, contradictions
from pipeline.checks.json_form import answers_as_json, audit_as_json
from pipeline.checks.submit import Submitted
from pipeline.errors import HstarError, InputError
from pipeline.text import plural


class CheckOutcome(NamedTuple):
    audit: Audit
    answers: Answers | None
    """If the dataset's files brought any."""
    contradictions: Contradictions | None

    @property
    def has_violations(self) -> bool:
        has_wrong_answers = self.answers and self.answers.count(*FAILING)
        return bool(self.audit.has_violations or has_wrong_answers or self.contradictions)

    @property
    def warnings(self) -> list[str]:
        return [
            f"{verdict.name} has no prediction for {plural(missing, 'state')}"
            for verdict in self.audit.verdicts
            if (missing := verdict.total("missing"))
        ]

    def as_json(self) -> dict[str, Any]:
        return audit_as_json(self.audit) | {
            "answers": self.answers and answers_as_json(self.answers),
            "contradictions": self.contradictions.instances if self.contradictions else 0,
        }


def conclude(submitted: Submitted) -> CheckOutcome:
    """Read a check whose jobs are done. Raises if it failed, or has shown nothing."""
    check, domain, judged, clash = submitted.check, submitted.domain, None, None
    with submitted.submission.database.read() as connection:
        audit = read_audit(connection, check, domain)
        # Asked last, so that a check which was removed meanwhile cannot pass for a clean one.
        stored = checks.by_id(connection, check.id)
        if stored is None:
            raise HstarError("the check was removed or replaced while it ran")
        if stored.error:
            raise InputError(stored.error)
        if check.dataset_id:
            dataset = catalog.dataset_by_id(connection, check.dataset_id)
            judged = judge_answers(connection, dataset, domain, check.splits, submitted.moves)
            clash = contradictions(connection, dataset.id, domain)
    if not (audit.states() or judged):
        raise InputError(f"no {domain.noun} here can reach the goal, so there is nothing to check")
    for verdict in audit.verdicts:
        if verdict.total("missing") == audit.states() > 0:
            raise InputError(f"{verdict.name} has a prediction for none of the states")
    return CheckOutcome(audit, judged, clash)
