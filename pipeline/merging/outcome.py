"""What a merge has left in the store."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline.text import listed, plural

_MOST_NAMED = 20


class MergedDataset(NamedTuple):
    name: str
    added: int
    """Labels that were new, or better than a `limit` row here."""
    statuses: dict[str, int]
    """How many of the instances that are here now have each."""
    incomplete: str | None
    """What it has and lacks, if it is not whole."""
    unfinished: list[str]
    """The stores that had instances with no label."""
    added_runs: int
    """The new or better runs of its other experiments."""
    checks: int
    """How many it has here now."""

    def __str__(self) -> str:
        runs = f" and {plural(self.added_runs, 'run')}" if self.added_runs else ""
        held = [f"{count:,} {status}" for status, count in self.statuses.items()] or ["no rows"]
        held += [plural(self.checks, "check")] * bool(self.checks)
        state = "unfinished" if "pending" in self.statuses else "whole"
        return (
            f"{self.name}: added {plural(self.added, 'label')}{runs}; "
            f"it is {'incomplete' if self.incomplete else state}, with {', '.join(held)}"
        )


@dataclass(frozen=True, repr=False)
class Merged:
    datasets: list[MergedDataset]
    notes: list[str]

    @property
    def is_complete(self) -> bool:
        """Whether each of the datasets has all of its instances, and a label for each."""
        return not self.warnings

    @property
    def warnings(self) -> list[str]:
        found = []
        for each in self.datasets:
            if each.incomplete:
                found.append(f"{each.name!r} is incomplete: {each.incomplete}")
            if pending := each.statuses.get("pending"):
                stores = each.unfinished[:_MOST_NAMED]
                stores += ["others"] * (len(each.unfinished) > _MOST_NAMED)
                there = f"finish {listed(stores, 'and')} and merge again, or " if stores else ""
                found.append(
                    f"{each.name!r} has {plural(pending, 'row')} with no label; "
                    f"{there}run `hstar resume` here"
                )
        return found

    def __repr__(self) -> str:
        return "\n".join(map(str, self.datasets)) or "there were no datasets to merge"
