"""Judge the solutions and costs that a dataset's files brought, against its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Connection

from db import answers, labels
from db.answers import Answer
from db.records import Dataset
from pipeline.checks.replay import Attempt, replay
from pipeline.checks.state_paths import Replayed, Unreadable
from pipeline.checks.tally import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE
from pipeline.errors import InputError
from pipeline.files.answers import NO_ANSWER, NO_SOLUTION
from pipeline.search.domain import Domain
from pipeline.text import cost_text, number, plural, shortened

WRONG = ("invalid", "suboptimal", "impossible", "miscounted")
ANSWERED = ("correct", *WRONG, "undecided", "unreadable")
VERDICTS = (*ANSWERED, "unanswered")
FAILING = (*WRONG, "unreadable")
"""An answer that was not read may be wrong, so it must not pass."""
LISTS = {"wrong-answers": WRONG, "unmarked-answers": ("unreadable", "unanswered")}
"""The verdicts whose rows are shown, by the key of their table."""
MOST_LISTED = 100

_PAGE = 2000
_SIX_DIGITS = 1e-5


class Judged(NamedTuple):
    number: int
    file: str | None
    place: str | None
    """Such as "line 3", if it has no id."""
    id: str | None
    state: str
    verdict: str
    cost: float | None
    """What its solution costs, or else what its file says."""
    optimal_cost: float | None
    excess: float | None
    """How much worse than the optimum it is, if both are known."""
    reason: str | None


@dataclass
class Answers:
    by_file: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """How many have each verdict. The file is None for a dataset made of one file with ids."""
    listed: dict[str, list[Judged]] = field(default_factory=lambda: defaultdict(list))
    """The first rows of each list, by its key in LISTS."""

    def count(self, *verdicts: str) -> int:
        return sum(counts[verdict] for counts in self.by_file.values() for verdict in verdicts)


def judge_answers(
    connection: Connection,
    dataset: Dataset,
    domain: Domain,
    chosen: str | None = None,
    convention: str | None = None,
    most_listed: int | None = None,
) -> Answers | None:
    """In the `chosen` splits. `convention` says what a move names, for files that do not."""
    require_convention(domain, convention)
    columns = ("expected_cost", "given_solution") if dataset.source_sha256 else ()
    if not any(labels.has_values(connection, dataset.id, name) for name in columns):
        return None
    found = Answers()
    every = range(1, dataset.size + 1)
    for start in range(0, dataset.size, _PAGE):
        page = answers.between(connection, dataset.id, every[start:][:_PAGE], chosen)
        for each in _judge_all(domain, page, convention):
            found.by_file[each.file][each.verdict] += 1
            for key, verdicts in LISTS.items():
                if each.verdict in verdicts and len(found.listed[key]) != most_listed:
                    found.listed[key].append(each)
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
        own_id = None if each.source_id == each.source_file else each.source_id
        subject = each.number, each.source_file, each.source_place, own_id, each.state
        yield Judged(*subject, verdict, cost, each.cost, excess, reason)


def _judge(
    domain: Domain, answer: Answer, replayed: Replayed | None
) -> tuple[str, float | None, str | None]:
    """The verdict, the answer's cost, and the reason."""
    stated, text = answer.expected_cost, answer.given_solution
    if text is None and stated is None:
        return _judge_unanswered(domain, answer)
    if isinstance(replayed, str):
        quoted = repr(shortened(str(text), 30))
        if text in ("[]", "()"):
            return _judge_unanswered(domain, answer, quoted)
        if isinstance(replayed, Unreadable):
            if NO_ANSWER.fullmatch(str(text)):
                return _judge_unanswered(domain, answer, quoted)
            return "unreadable", None, f"in {quoted}, {replayed}"
        return "invalid", None, replayed
    if replayed is None and text:
        return _judge_claim_of_no_solution(answer)
    cost = (stated or 0) if replayed is None else replayed
    verdict, reason = _compare(domain, answer, cost, is_replayed=replayed is not None)
    if verdict in WRONG or replayed is None or stated is None:
        return verdict, cost, reason
    if abs(stated - cost) > max(rounding(stated, cost), _noise(cost)):
        return "miscounted", cost, f"the file gives its {domain.measure} as {cost_text(stated)}"
    return verdict, cost, reason


def _judge_unanswered(domain: Domain, answer: Answer, said: str = "") -> tuple[str, None, str]:
    """`None` or -1 may mean that there is no solution, or that none was found. A person decides."""
    reason = f"it says {said}" if said else "it gives no solution and no length"
    if answer.status == "unsolvable":
        reason += f"; the {domain.noun} has no solution"
    return "unanswered", None, reason


def _judge_claim_of_no_solution(answer: Answer) -> tuple[str, None, str | None]:
    if answer.status == "optimal":
        return "invalid", None, "it says that there is no solution, but there is one"
    return "correct" if answer.status == "unsolvable" else "undecided", None, None


def _compare(
    domain: Domain, label: Answer, cost: float, *, is_replayed: bool
) -> tuple[str, str | None]:
    """Compare a cost with the optimum or, if that is unknown, with the proven bounds."""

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
