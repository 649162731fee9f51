"""A check as JSON. The counts at the top of each heuristic are over the dataset's own states."""

from typing import Any

from db.findings import Counts, Finding
from pipeline.checks.answers import ANSWERED, LISTS, VERDICTS, Answers
from pipeline.checks.audit import NEAR_GOAL, ON_PATHS, OWN, Audit, Pair, Verdict
from pipeline.checks.depths import int_if_whole
from pipeline.checks.tally import ABSOLUTE_TOLERANCE, FAULTS, RELATIVE_TOLERANCE
from pipeline.checks.wording import QUALITIES, conclusion, quality
from pipeline.search.domain import Domain

_EXAMPLE = ("state", "number", "estimate", "cost", "is_optimal", "path")


def audit_as_json(audit: Audit) -> dict[str, Any]:
    check = audit.check
    return {
        "dataset": check.dataset,
        "puzzle": check.puzzle,
        "goal": check.goal,
        "splits": check.splits and check.splits.split(),
        "states": audit.states(),
        "exhaustive": check.exhaustive,
        "undecided": check.unsettled,
        "left_out": check.size - audit.states(),
        "beyond": {zone: audit.states(zone) for zone in (NEAR_GOAL, ON_PATHS)},
        "tolerance": {"absolute": ABSOLUTE_TOLERANCE, "relative": RELATIVE_TOLERANCE},
        "heuristics": {each.name: _heuristic(each, audit.domain) for each in audit.verdicts},
        "dominance": [_pair(pair) for pair in audit.pairs],
    }


def answers_as_json(found: Answers) -> dict[str, Any]:
    return {
        "answers": found.count(*ANSWERED),
        **{verdict: found.count(verdict) for verdict in VERDICTS},
        **{key.removesuffix("-answers"): [r._asdict() for r in found.listed[key]] for key in LISTS},
    }


def _heuristic(verdict: Verdict, domain: Domain) -> dict[str, Any]:
    def qualities(counts: list[Counts]) -> dict[str, Any]:
        return dict(zip(QUALITIES.values(), quality(counts, domain), strict=True))

    return {
        "verdict": verdict.outcome,
        "summary": conclusion(verdict, domain),
        "identity": verdict.identity,
        **_zone(verdict, OWN),
        "beyond": {zone: _zone(verdict, zone) for zone in (NEAR_GOAL, ON_PATHS)},
        **qualities(verdict.by_depth),
        "by_split": {
            row.group: {"states": row.states - row.missing, **qualities([row])}
            for row in verdict.by_split
        },
        "by_depth": [
            {
                "depth": int_if_whole(row.group),
                "states": row.states - row.missing,
                **qualities([row]),
            }
            for row in verdict.by_depth
        ],
    }


def _zone(verdict: Verdict, zone: str) -> dict[str, Any]:
    totals = ("missing", "undecided", "edges", "unchecked_edges")
    return {
        **{kind: verdict.violations(kind, zone) for kind in FAULTS},
        **{name: verdict.total(name, zone) for name in totals},
        "counterexamples": {
            kind: _counterexample(fault)
            for (where, kind), fault in verdict.faults.items()
            if where == zone
        },
    }


def _counterexample(fault: Finding) -> dict[str, Any]:
    edge = {
        "successor": fault.successor,
        "successor_estimate": fault.other_estimate,
        "edge_cost": fault.edge_cost,
    }
    example = {"worst": fault.greatest, **{name: getattr(fault, name) for name in _EXAMPLE}}
    return example if fault.successor is None else example | edge


def _pair(pair: Pair) -> dict[str, Any]:
    above, below = pair.above, pair.below
    return {
        "a": pair.a.name,
        "b": pair.b.name,
        "greater": pair.greater,
        "equal": pair.equal,
        "less": pair.less,
        "relation": pair.relation,
        "greater_on": above
        and {"state": above.state, "a": above.estimate, "b": above.other_estimate},
        "less_on": below and {"state": below.state, "a": below.other_estimate, "b": below.estimate},
    }
