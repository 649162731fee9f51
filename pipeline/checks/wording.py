"""An audit in words and tables. Nothing here may claim more than the check has shown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from db.findings import Counts
from db.splits import SPLITS, in_words
from pipeline.checks.audit import NEAR_GOAL, ON_PATHS, OWN, Audit, Pair, Verdict
from pipeline.checks.depths import int_if_whole
from pipeline.checks.tally import ABSOLUTE_TOLERANCE, FAULTS, RELATIVE_TOLERANCE
from pipeline.reports.table import WIDEST_CELL, ReportTable, percent, ratio
from pipeline.search.domain import Domain
from pipeline.text import number, plural, shortened

_CLAIMS = {
    "overestimates": "not admissible",
    "inconsistent_edges": "not consistent",
    "negative": "negative",
    "nonzero_goals": "not 0 at the goal",
}
RELATIONS = {"dominates": "a dominates", "dominated": "b dominates"}
WHERE = {OWN: "", NEAR_GOAL: " near the goal", ON_PATHS: " along the optimal paths"}
_HEADERS = [kind.replace("_", " ") for kind in FAULTS]
_TOLERANCE = (
    f"Values are equal within {ABSOLUTE_TOLERANCE:g} plus {RELATIVE_TOLERANCE:g} of their size."
)


def conclusion(verdict: Verdict, domain: Domain) -> str:
    claims = [_CLAIMS[kind] for kind in FAULTS if verdict.violates(kind)]
    missing, undecided = verdict.total("missing"), verdict.total("undecided")
    if verdict.is_complete:
        properties = zip(FAULTS, ("admissible", "consistent"), strict=False)
        if proved := [name for kind, name in properties if not verdict.violates(kind)]:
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
        beyond.append(f"{plural(near, 'state')}{WHERE[NEAR_GOAL]}")
    if passed := audit.states(ON_PATHS):
        first = f" of the first {check.paths:,}" if check.paths < check.size else ""
        beyond.append(f"{plural(passed, 'state')}{WHERE[ON_PATHS]}{first}")
    return lines + [f"Also checked: {' and '.join(beyond)}."] * bool(beyond)


def title(verdict: Verdict, audit: Audit, audits: Sequence[Audit]) -> str:
    """The heuristic's name, with the splits of this check if there is another of the same name."""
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
    """Violations and missing predictions near the goal and along the optimal paths."""
    rows = []
    for audit in audits:
        for verdict, zone in product(audit.verdicts, (NEAR_GOAL, ON_PATHS)):
            counts = [verdict.violations(kind, zone) for kind in FAULTS]
            if (missing := verdict.total("missing", zone)) or any(counts):
                where = WHERE[zone].strip(), verdict.total("states", zone)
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
    """Each of QUALITIES, over these counts. The error is absolute; the shortfall has a sign."""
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
    note = "The shortfall is the signed error, in which both signs cancel. Any other is absolute."
    return ReportTable("quality", "Quality", ["heuristic", *QUALITIES, "splits"], rows, note)


def split_table(audits: Sequence[Audit]) -> ReportTable:
    """Quality by split, for the heuristics that were checked in several."""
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
            *(title(verdict, audit, audits), int_if_whole(row.group), row.states - row.missing),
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
                yield f"{shortened(found.state, WIDEST_CELL)} ({a} vs {b})"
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
