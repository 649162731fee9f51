"""An audit in words and tables. Nothing here may claim more than the check has shown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from db.findings import Counts, Finding
from db.splits import SPLITS, in_words
from pipeline.checks.audit import NEAR_GOAL, ON_PATHS, OWN, Audit, Pair, Verdict
from pipeline.checks.depths import whole
from pipeline.checks.tally import ABSOLUTE_TOLERANCE, FAULTS, RELATIVE_TOLERANCE
from pipeline.errors import InputError, UnfitHostError
from pipeline.reports.table import ReportTable, percent, ratio
from pipeline.search.domain import Domain
from pipeline.text import number, plural, shortened

_ACCUSATIONS = dict(
    zip(FAULTS, ("not admissible", "not consistent", "negative", "not 0 at the goal"), strict=True)
)
_OFFENCES = dict(
    zip(
        FAULTS, ("overestimate", "inconsistent edge", "negative value", "nonzero goal"), strict=True
    )
)
RELATIONS = {"dominates": "a dominates", "dominated": "b dominates"}
_WHERE = {OWN: "", NEAR_GOAL: " near the goal", ON_PATHS: " along the optimal paths"}
_HEADERS = [kind.replace("_", " ") for kind in FAULTS]
_WIDEST_CELL = 60
_LARGEST_PICTURE = 100
_TOLERANCE = (
    f"Values are equal within {ABSOLUTE_TOLERANCE:g} plus {RELATIVE_TOLERANCE:g} of their size."
)


class Counterexample(NamedTuple):
    heuristic: str
    headline: str
    state: str
    picture: str | None
    lines: list[str]


def conclusion(verdict: Verdict, domain: Domain) -> str:
    claims = [_ACCUSATIONS[kind] for kind in FAULTS if verdict.commits(kind)]
    missing, undecided = verdict.total("missing"), verdict.total("undecided")
    if verdict.is_complete:
        virtues = zip(FAULTS, ("admissible", "consistent"), strict=False)
        if proved := [virtue for kind, virtue in virtues if not verdict.commits(kind)]:
            claims.insert(0, f"proved {' and '.join(proved)}")
    elif not claims:
        decided = verdict.total("states") - missing - undecided
        claims.append(f"no violation in {plural(decided, domain.noun)}")
    claims += [f"{undecided:,} undecided"] * bool(undecided)
    claims += [f"{missing:,} missing"] * bool(missing)
    return "; ".join(claims)


def scope(audit: Audit) -> list[str]:
    """What was examined."""
    check, noun = audit.check, audit.domain.noun
    whole = ", the complete space" if check.exhaustive else ""
    part = f" in {in_words(check.splits)}" if check.splits else ""
    lines = [f"{plural(audit.states(), noun)} ({check.puzzle}){whole}{part}."]
    if vouched := audit.domain.vouched:
        lines.append(f"The labels rest on your word: you vouched for {vouched}.")
    if skipped := check.size - audit.states():
        lines.append(f"Left out as unsolvable: {plural(skipped, noun)}.")
    if check.unsettled:
        lines.append(
            f"Without an optimal label: {plural(check.unsettled, noun)}. There, an estimate "
            "between the known bounds is undecided."
        )
    beyond = []
    if near := audit.states(NEAR_GOAL):
        beyond.append(f"{plural(near, 'state')}{_WHERE[NEAR_GOAL]}")
    if passed := audit.states(ON_PATHS):
        first = f" of the first {check.paths:,}" if check.paths < check.size else ""
        beyond.append(f"{plural(passed, 'state')}{_WHERE[ON_PATHS]}{first}")
    return lines + [f"Also checked: {' and '.join(beyond)}."] * bool(beyond)


def title(verdict: Verdict, audit: Audit, audits: Sequence[Audit]) -> str:
    """Its name, with its splits if it has checks of others too."""
    namesakes = sum(each.name == verdict.name for other in audits for each in other.verdicts)
    return f"{verdict.name} ({audit.check.splits})" if namesakes > 1 else verdict.name


def verdict_table(audits: Sequence[Audit]) -> ReportTable:
    rows = [
        [
            verdict.name,
            conclusion(verdict, audit.domain),
            *map(verdict.violations, FAULTS),
            verdict.total("unchecked_edges") or None,
            audit.check.splits,
        ]
        for audit in audits
        for verdict in audit.verdicts
    ]
    headers = ["heuristic", "verdict", *_HEADERS, "unchecked edges", "splits"]
    return ReportTable("verdicts", "Verdicts", headers, rows, _TOLERANCE)


def beyond_table(audits: Sequence[Audit]) -> ReportTable:
    """Only where there is something to tell."""
    rows = []
    for audit in audits:
        for verdict, zone in product(audit.verdicts, (NEAR_GOAL, ON_PATHS)):
            counts = [verdict.violations(kind, zone) for kind in FAULTS]
            if (missing := verdict.total("missing", zone)) or any(counts):
                where = _WHERE[zone].strip(), verdict.total("states", zone)
                rows.append([title(verdict, audit, audits), *where, *counts, missing or None])
    headers = ["heuristic", "where", "states", *_HEADERS, "missing"]
    return ReportTable("beyond", "Beyond the dataset", headers, rows)


QUALITIES = {
    "mean h": "mean_h",
    "mean error": "mean_error",
    "mean shortfall": "mean_shortfall",
    "% exact": "percent_exact",
    "% best move optimal": "percent_best_move_optimal",
    "moves judged": "moves_judged",
}
"""Each one's heading, and its key in JSON."""


def quality(counts: Sequence[Counts], domain: Domain) -> list[float | None]:
    """QUALITIES, over some depths. The error is absolute; the shortfall has a sign."""
    states = sum(row.states - row.missing for row in counts)
    estimates, costs, exact, optimal, judged = (
        sum(getattr(row, name) for row in counts)
        for name in ("estimate_sum", "cost_sum", "exact", "optimal_moves", "judged")
    )
    errors = [row.absolute_error_sum for row in counts if row.absolute_error_sum is not None]
    error = ratio(sum(errors), states) if len(errors) == len(counts) else None
    shortfall = estimates - costs if domain.maximises else costs - estimates
    shares = percent(exact, states), percent(optimal, judged)
    return [ratio(estimates, states), error, ratio(shortfall, states), *shares, judged]


def quality_table(audits: Sequence[Audit]) -> ReportTable:
    rows = [
        [verdict.name, *quality(verdict.by_depth, audit.domain), audit.check.splits]
        for audit in audits
        for verdict in audit.verdicts
    ]
    note = "The error is absolute. The shortfall is the signed error, in which both signs cancel."
    return ReportTable("quality", "Quality", ["heuristic", *QUALITIES, "splits"], rows, note)


def split_table(audits: Sequence[Audit]) -> ReportTable:
    """Of the heuristics that were checked in several."""
    by_name = defaultdict[str, list[Counts]](list)
    for audit in audits:
        for verdict in audit.verdicts:
            by_name[verdict.name] += verdict.by_split
    rows = [
        [name, row.group, row.states - row.missing, *quality([row], audits[0].domain)]
        for name, counts in by_name.items()
        for row in sorted(counts, key=lambda row: SPLITS.index(row.group))
        if len(counts) > 1
    ]
    headers = ["heuristic", "split", "states", *QUALITIES]
    return ReportTable("quality-by-split", "Quality by split", headers, rows)


def depth_table(audits: Sequence[Audit]) -> ReportTable:
    rows = [
        [
            *(title(verdict, audit, audits), whole(row.group), row.states - row.missing),
            *quality([row], audit.domain),
        ]
        for audit in audits
        for verdict in audit.verdicts
        for row in verdict.by_depth
    ]
    headers = ["heuristic", "depth", "states", *QUALITIES]
    return ReportTable("quality-by-depth", "Quality by depth", headers, rows)


def dominance_table(audits: Sequence[Audit]) -> ReportTable:
    def witnesses(pair: Pair) -> Iterator[str | None]:
        for found, mark in ((pair.above, 1), (pair.below, -1)):
            if found and pair.relation == "incomparable":
                a, b = map(number, (found.estimate, found.other_estimate)[::mark])
                yield f"{shortened(found.state, _WIDEST_CELL)} ({a} vs {b})"
            else:
                yield None

    rows = [
        [
            *(title(each, audit, audits) for each in (pair.a, pair.b)),
            RELATIONS.get(pair.relation, pair.relation),
            *(pair.greater, pair.equal, pair.less, *witnesses(pair)),
        ]
        for audit in audits
        for pair in audit.pairs
    ]
    headers = ["a", "b", "relation", "a greater", "equal", "b greater"]
    headers += ["a is greater on", "b is greater on"]
    is_proof = all(verdict.is_complete for audit in audits for verdict in audit.verdicts)
    note = "" if is_proof else "On these states only."
    return ReportTable("dominance", "Dominance", headers, rows, note)


def counterexamples(audit: Audit) -> Iterator[Counterexample]:
    """For each heuristic and each kind of violation, the shallowest in any zone."""
    for verdict in audit.verdicts:
        for kind in FAULTS:
            if found := [fault for fault in verdict.faults.values() if fault.kind == kind]:
                yield _counterexample(audit.domain, verdict.name, found)


def counterexample_table(audits: Sequence[Audit]) -> ReportTable:
    rows = [
        [
            title(verdict, audit, audits),
            *(_offence(audit.domain, kind), _WHERE[zone].strip() or None),
            *(fault.total, fault.greatest, shortened(fault.state, _WIDEST_CELL), fault.estimate),
            *(fault.cost, fault.path and shortened(fault.path, _WIDEST_CELL)),
        ]
        for audit in audits
        for verdict in audit.verdicts
        for (zone, kind), fault in verdict.faults.items()
    ]
    headers = [
        "heuristic",
        "violation",
        "where",
        "count",
        "worst",
        "shallowest",
        "h",
        "cost",
        "path",
    ]
    return ReportTable("counterexamples", "Counterexamples", headers, rows)


def _offence(domain: Domain, kind: str) -> str:
    """A bound on profit errs by being too low."""
    return _OFFENCES[kind].replace("over", "under") if domain.maximises else _OFFENCES[kind]


def _counterexample(domain: Domain, name: str, found: Sequence[Finding]) -> Counterexample:
    fault, measure = found[0], domain.measure
    offence = _offence(domain, fault.kind)
    by_zone = sorted(found, key=lambda each: list(_WHERE).index(each.zone))
    counts = [plural(by_zone[0].total, offence), *(f"{each.total:,}" for each in by_zone[1:])]
    places = ", ".join(n + _WHERE[each.zone] for n, each in zip(counts, by_zone, strict=True))
    worst = max(each.greatest for each in found)

    lines = [f"h = {number(fault.estimate)}"]
    if fault.successor is not None:
        move = f"a move that {'gains' if domain.maximises else 'costs'} {number(fault.edge_cost)}"
        lines[0] += f", but {number(fault.other_estimate)} after {move}"
        lines.append(f"successor: {fault.successor}")
    if fault.cost is not None:
        known = f"optimal {measure}" if fault.is_optimal else f"{measure} of a known path"
        lines.append(f"{known} = {number(fault.cost)}")
    if fault.cost and fault.path:
        lines.append(f"path: {fault.path}")
    if fault.number:
        lines.append(f"{'number' if fault.zone == OWN else 'reached from number'} {fault.number}")
    headline = f"{places}; the worst by {worst:.6g}"
    return Counterexample(name, headline, fault.state, _picture(domain, fault), lines)


def _picture(domain: Domain, fault: Finding) -> str | None:
    # Not every state is an instance, and this host may not have been given a plug-in.
    with suppress(InputError, UnfitHostError):
        lines = domain.draw(fault.state, fault.path).splitlines()
        if lines != [fault.state] and max(len(lines), *map(len, lines), 0) <= _LARGEST_PICTURE:
            return "\n".join(lines)
    return None
