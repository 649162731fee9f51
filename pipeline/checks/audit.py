"""A finished check, read back from the store, and what may be concluded from it."""

import itertools
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, checks, findings, splits
from db.checks import CheckedHeuristic
from db.findings import Counts, Finding
from db.records import Check
from db.splits import SPLITS
from pipeline.checks.tally import FAULTS
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import load_domain, make_domain
from pipeline.search.formulas import Formula
from pipeline.search.plugins import Plugins

OWN, NEAR_GOAL, ON_PATHS = ZONES = "own", "near_goal", "on_paths"
"""The sets of states that a check counts apart. `own` is the dataset, or the complete space."""


@dataclass(frozen=True)
class Verdict:
    """What a check found about one heuristic."""

    name: str
    identity: str
    counts: Sequence[Counts]
    by_split: Sequence[Counts]
    """Of the dataset's own states that have a label and an estimate."""
    faults: dict[tuple[str, str], Finding]
    """By zone and kind, the shallowest first."""
    exhaustive: bool

    def total(self, column: str, zone: str = OWN) -> int:
        return sum(getattr(row, column) for row in self.counts if row.zone == zone)

    def violations(self, kind: str, zone: str = OWN) -> int:
        found = self.faults.get((zone, kind))
        return found.total if found else 0

    def violates(self, kind: str) -> bool:
        """In any zone."""
        return any(self.violations(kind, zone) for zone in ZONES)

    @property
    def is_complete(self) -> bool:
        """Whether it was judged on every state, so that what was not found does not exist."""
        return self.exhaustive and not self.total("missing")

    @property
    def outcome(self) -> str:
        return "refuted" if self.faults else "proved" if self.is_complete else "no violation"

    @property
    def by_depth(self) -> list[Counts]:
        own = (row for row in self.counts if row.zone == OWN and row.group is not None)
        return [row for row in own if row.states > row.missing]


class Pair(NamedTuple):
    """Two heuristics, compared on the same states."""

    a: Verdict
    b: Verdict
    above: Finding | None
    """Where a is greater."""
    equal: int
    below: Finding | None
    maximises: bool

    def reversed(self) -> "Pair":
        return self._replace(a=self.b, b=self.a, above=self.below, below=self.above)

    @property
    def greater(self) -> int:
        return self.above.total if self.above else 0

    @property
    def less(self) -> int:
        return self.below.total if self.below else 0

    @property
    def relation(self) -> str:
        """How a stands to b. Of two bounds on profit, the lower dominates."""
        if self.above and self.below:
            return "incomparable"
        if self.above or self.below:
            return "dominates" if bool(self.above) != self.maximises else "dominated"
        return "equal" if self.equal else "not compared"


@dataclass(frozen=True)
class Audit:
    check: Check
    domain: Domain
    verdicts: list[Verdict]
    pairs: list[Pair]

    def states(self, zone: str = OWN) -> int:
        return self.verdicts[0].total("states", zone)

    @property
    def has_violations(self) -> bool:
        return any(verdict.faults for verdict in self.verdicts)


def domain_of_check(connection: Connection, check: Check, plugins: Plugins) -> Domain:
    if check.dataset_id is None:
        if not check.definition:  # as release 0.1.0 stored it
            return make_domain(ProblemOptions(check.puzzle, check.goal))
        return load_domain(check.definition)
    return load_domain(catalog.domain_definition(connection, check.dataset_id), plugins)


def formulas_of(connection: Connection, check: Check) -> list[Formula]:
    return [Formula.loads(each.formula) for each in checks.heuristics_of(connection, check.id)]


def read_audit(
    connection: Connection,
    check: Check,
    domain: Domain,
    positions: Container[int] | None = None,
    chosen: str | None = None,
) -> Audit:
    """Of the heuristics at those `positions`, and in the `chosen` splits. None is all."""
    counts = findings.counts(connection, check.id, chosen)
    check = _narrowed(connection, check, chosen, counts) if chosen else check
    by_split = [
        r for r in findings.counts(connection, check.id, chosen, by="split") if r.zone == OWN
    ]
    is_split = all(row.group for row in by_split)
    by_split = sorted(by_split, key=lambda row: SPLITS.index(row.group)) if is_split else []
    found = {
        (row.position, row.zone, row.kind, row.other): row
        for row in findings.findings(connection, check.id, chosen)
    }

    def verdict(heuristic: CheckedHeuristic) -> Verdict:
        position = heuristic.position
        keys = [(position, zone, kind, None) for kind in FAULTS for zone in ZONES]
        faults = sorted(filter(None, map(found.get, keys)), key=lambda f: (f.cost is None, f.cost))
        return Verdict(
            heuristic.given or heuristic.name,
            heuristic.identity,
            [row for row in counts if row.position == position],
            [row for row in by_split if row.position == position and row.states > row.missing],
            {(fault.zone, fault.kind): fault for fault in faults},
            check.exhaustive,
        )

    def pair(a: int, b: int) -> Pair:
        above, below = (found.get((x, OWN, "greater", y)) for x, y in ((a, b), (b, a)))
        equal = found.get((a, OWN, "equal", b))
        return Pair(
            verdicts[a], verdicts[b], above, equal.total if equal else 0, below, domain.maximises
        )

    stored = checks.heuristics_of(connection, check.id)
    verdicts = {
        h.position: verdict(h) for h in stored if positions is None or h.position in positions
    }
    pairs = list(itertools.starmap(pair, itertools.combinations(verdicts, 2)))
    return Audit(check, domain, list(verdicts.values()), pairs)


def latest_audits(
    connection: Connection,
    check: Check,
    domain: Domain,
    positions: Container[int],
    chosen: str | None,
) -> list[Audit]:
    """The check's audits, with each heuristic only in the splits that no later check replaced."""
    alike = defaultdict(list)
    for each in checks.heuristics_of(connection, check.id):
        if each.position in positions:
            alike[splits.common(each.remaining_splits, chosen)].append(each.position)
    alike.pop("", None)
    return [read_audit(connection, check, domain, some, shown) for shown, some in alike.items()]


def _narrowed(connection: Connection, check: Check, chosen: str, counts: Sequence[Counts]) -> Check:
    """As if only those splits had been checked."""
    assert check.dataset_id
    shared = splits.common(chosen, check.splits)
    last = splits.nth_number(connection, check.dataset_id, check.splits, check.size)
    size = splits.count(connection, check.dataset_id, shared, last) if shared else 0
    unknown = (r.states for r in counts if (r.zone, r.position, r.group) == (OWN, 0, None))
    unsettled = min(check.unsettled, sum(unknown))
    return check._replace(splits=shared, size=size, unsettled=unsettled, exhaustive=False)
