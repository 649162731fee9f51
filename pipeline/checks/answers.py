"""Judge the solutions and costs that a dataset's files brought, against its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import answers, catalog, labels, splits
from db.answers import Answer
from db.records import Dataset
from pipeline.checks.replay import Attempt, Replayed, replay
from pipeline.checks.tally import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE
from pipeline.errors import InputError
from pipeline.files.answers import NO_SOLUTION
from pipeline.reports.table import ReportTable
from pipeline.search.domain import Domain
from pipeline.text import cost_text, number, plural, shortened

WRONG = ("invalid", "suboptimal", "impossible", "miscounted")
VERDICTS = ("correct", *WRONG, "undecided")

_PAGE = 2000
_SIX_DIGITS = 1e-5
_WIDEST_CELL = 60


class Judged(NamedTuple):
    number: int
    file: str | None
    id: str | None
    state: str
    verdict: str
    cost: float | None
    """Of its solution, or else as its file gives it."""
    optimal_cost: float | None
    excess: float | None
    """How much worse than the optimum it is, if both are known."""
    reason: str | None


@dataclass
class Answers:
    instances: int
    """With an answer or without."""
    by_file: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Verdicts. Only a dataset from several files knows their names."""
    wrong: list[Judged] = field(default_factory=list)
    """The first of them."""

    def count(self, *verdicts: str) -> int:
        return sum(counts[verdict] for counts in self.by_file.values() for verdict in verdicts)


def judge_answers(
    connection: Connection,
    dataset: Dataset,
    domain: Domain,
    chosen: str | None = None,
    convention: str | None = None,
    most_wrong: int | None = None,
) -> Answers | None:
    """In the `chosen` splits. `convention` is for the files that state none."""
    require_convention(domain, convention)
    columns = ("expected_cost", "given_solution") if dataset.source_sha256 else ()
    if not any(labels.has_values(connection, dataset.id, name) for name in columns):
        return None
    found = Answers(splits.count(connection, dataset.id, chosen, dataset.size))
    labelling, every = catalog.labelling_of(connection, dataset.id), range(1, dataset.size + 1)
    for start in range(0, dataset.size, _PAGE):
        page = answers.between(connection, dataset.id, labelling.id, every[start:][:_PAGE], chosen)
        for each in _judge_all(domain, page, convention):
            found.by_file[each.file][each.verdict] += 1
            if each.verdict in WRONG and (most_wrong is None or len(found.wrong) < most_wrong):
                found.wrong.append(each)
    return found if found.by_file else None


def require_convention(domain: Domain, convention: str | None) -> None:
    if convention and not (domain.space and convention in domain.space.conventions):
        raise InputError(f"--moves {convention} does not apply to the domain {domain.name}")


def rounding(stated: float, true: float) -> float:
    """A file rounds a fractional cost at its last decimal place, or to six digits."""
    if float(true).is_integer():
        return 0.0
    decimals = -int(Decimal(number(stated)).as_tuple().exponent)
    return max(10.0**-decimals if decimals > 0 else 0.0, _SIX_DIGITS * abs(stated))


def _judge_all(domain: Domain, page: Sequence[Answer], convention: str | None) -> Iterator[Judged]:
    attempts = {
        each.number: Attempt(each.state, each.given_solution, each.move_convention or convention)
        for each in page
        if each.given_solution and not NO_SOLUTION.fullmatch(each.given_solution)
    }
    replayed = dict(zip(attempts, replay(domain, list(attempts.values())), strict=True))
    for each in page:
        verdict, cost, reason = _judge(domain, each, replayed.get(each.number))
        is_measured = verdict == "suboptimal" and cost is not None and each.cost is not None
        excess = _difference(cost or 0, each.cost or 0) if is_measured else None
        subject = each.number, each.source_file, each.source_id, each.state
        yield Judged(*subject, verdict, cost, each.cost, excess, reason)


def _judge(
    domain: Domain, answer: Answer, replayed: Replayed | None
) -> tuple[str, float | None, str | None]:
    """The verdict, the answer's cost, and the reason."""
    stated = answer.expected_cost
    if isinstance(replayed, str):
        return "invalid", None, replayed
    if replayed is None and answer.given_solution:
        return _judge_denial(answer)
    cost = (stated or 0) if replayed is None else replayed
    verdict, reason = _compare(domain, answer, cost, is_replayed=replayed is not None)
    if verdict in WRONG or replayed is None or stated is None:
        return verdict, cost, reason
    if abs(stated - cost) > max(rounding(stated, cost), _noise(cost)):
        return "miscounted", cost, f"the file gives its {domain.measure} as {cost_text(stated)}"
    return verdict, cost, reason


def _judge_denial(answer: Answer) -> tuple[str, None, str | None]:
    if answer.status == "optimal":
        return "invalid", None, "it says that there is no solution, but there is one"
    return "correct" if answer.status == "unsolvable" else "undecided", None, None


def _compare(
    domain: Domain, label: Answer, cost: float, *, is_replayed: bool
) -> tuple[str, str | None]:
    """With the optimum, or for want of it with the bounds that are proven."""

    def exceeds(bound: float | None, sign: int) -> bool:
        if bound is None:
            return False
        slack = 0 if is_replayed else rounding(cost, bound)
        return sign * (cost - bound) > max(slack, _noise(cost))

    is_exact, sign = label.cost is not None, -1 if domain.maximises else 1
    bounds = (label.cost, label.cost) if is_exact else (label.lower_bound, label.upper_bound)
    proven, reached = bounds[::sign]
    if label.status == "unsolvable" or exceeds(proven, -sign):
        if is_replayed:
            return "impossible", "it is valid and beats the label, so the label is at fault"
        if label.status == "unsolvable":
            return "impossible", f"the {domain.noun} has no solution"
        return "impossible", _gap(domain, cost, proven or 0, is_exact)
    if exceeds(reached, sign):
        return "suboptimal", _gap(domain, cost, reached or 0, is_exact)
    is_proved = is_exact or (is_replayed and proven is not None and not exceeds(proven, sign))
    return "correct" if is_proved else "undecided", None


def _gap(domain: Domain, cost: float, bound: float, is_exact: bool) -> str:
    size, at_least = _difference(cost, bound), "" if is_exact else "at least "
    if domain.space and isinstance(size, int):
        side = "longer" if cost > bound else "shorter"
        return f"{at_least}{plural(size, 'move')} {side} than optimal"
    side = "above" if cost > bound else "below"
    return f"{at_least}{cost_text(size)} {side} the optimal {domain.measure}"


def _difference(a: float, b: float) -> float:
    """Without the noise of subtracting floats."""
    size = abs(Decimal(number(a)) - Decimal(number(b)))
    return int(size) if size == int(size) else float(size)


def _noise(cost: float) -> float:
    return ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(cost)


def answer_tables(
    found: Answers | None, domain: Domain, most: int | None = None
) -> list[ReportTable]:
    """The verdicts by file, and the first `most` wrong answers."""
    if not found:
        return []
    counts = [
        [file, each.total(), *(each[verdict] for verdict in VERDICTS)]
        for file, each in found.by_file.items()
    ]
    blank = found.instances - found.count(*VERDICTS)
    note = f"Without an answer: {plural(blank, domain.noun)}." if blank else ""
    rows = [each._replace(state=shortened(each.state, _WIDEST_CELL)) for each in found.wrong[:most]]
    headers = [*Judged._fields[:5], domain.measure, f"optimal {domain.measure}", "excess", "reason"]
    more = found.count(*WRONG) - len(rows)
    rest = f"And {more:,} more. `hstar report --table wrong-answers` lists all." if more else ""
    return [
        ReportTable("answers", "Answers", ["file", "answers", *VERDICTS], counts, note),
        ReportTable("wrong-answers", "Wrong answers", headers, rows, rest),
    ]


def as_json(found: Answers) -> dict[str, Any]:
    return {
        "answers": found.count(*VERDICTS),
        **{verdict: found.count(verdict) for verdict in VERDICTS},
        "unanswered": found.instances - found.count(*VERDICTS),
        "wrong": [each._asdict() for each in found.wrong],
    }
