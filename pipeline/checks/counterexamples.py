"""The states that refute a heuristic, in words and as a table."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from db.findings import Finding
from pipeline.checks.audit import OWN, Audit
from pipeline.checks.tally import FAULTS
from pipeline.checks.wording import WHERE, title
from pipeline.errors import InputError, UnfitHostError
from pipeline.reports.table import WIDEST_CELL, ReportTable
from pipeline.search.domain import Domain
from pipeline.text import number, plural, shortened

_NOUNS = {
    "overestimates": "overestimate",
    "inconsistent_edges": "inconsistent edge",
    "negative": "negative value",
    "nonzero_goals": "nonzero goal",
}
_LARGEST_PICTURE = 100


class Counterexample(NamedTuple):
    heuristic: str
    headline: str
    state: str
    picture: str | None
    lines: list[str]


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
            *(_noun(audit.domain, kind), WHERE[zone].strip() or None),
            *(fault.total, fault.greatest, shortened(fault.state, WIDEST_CELL), fault.estimate),
            *(fault.cost, fault.path and shortened(fault.path, WIDEST_CELL)),
        ]
        for audit in audits
        for verdict in audit.verdicts
        for (zone, kind), fault in verdict.faults.items()
    ]
    headers = ["heuristic", "violation", "where", "count", "worst"]
    headers += ["shallowest", "h", "cost", "path"]
    return ReportTable("counterexamples", "Counterexamples", headers, rows)


def _noun(domain: Domain, kind: str) -> str:
    """A bound on profit errs by being too low."""
    return _NOUNS[kind].replace("over", "under") if domain.maximises else _NOUNS[kind]


def _counterexample(domain: Domain, name: str, found: Sequence[Finding]) -> Counterexample:
    fault, measure = found[0], domain.measure
    noun = _noun(domain, fault.kind)
    by_zone = sorted(found, key=lambda each: list(WHERE).index(each.zone))
    counts = [plural(by_zone[0].total, noun), *(f"{each.total:,}" for each in by_zone[1:])]
    places = ", ".join(n + WHERE[each.zone] for n, each in zip(counts, by_zone, strict=True))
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
