"""What queries return. Each field is the column of that name, and a cost is a plain number."""

import re
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, Executable

R = TypeVar("R", bound=NamedTuple)

LABELS = "labels"
"""The name of the experiment whose runs are a dataset's labels."""
STATUSES = ("optimal", "solved", "unsolvable", "limit")
"""How a run can end."""


def fetch(connection: Connection, kind: type[R], query: Executable) -> list[R]:
    """The query may have further columns, and in any order."""
    return list(map(kind._make, connection.execute(query).columns(*kind._fields)))


def fetch_one(connection: Connection, kind: type[R], query: Executable) -> R | None:
    return next(iter(fetch(connection, kind, query)), None)


class Dataset(NamedTuple):
    id: int
    name: str
    domain: str
    puzzle: str
    goal: str | None
    world_sha256: str
    source: str
    seed: int | None
    source_sha256: str | None
    notes: str | None
    size: int
    stored: int
    shown: int
    version: str
    created_at: datetime
    lacks: str | None
    """What has yet to be merged, in words, if it came in parts and is not whole."""

    @property
    def is_whole(self) -> bool:
        return self.stored == self.size

    @property
    def shortfall(self) -> str:
        held = f"{self.stored:,} of {self.size:,} rows"
        return f"it has {held}, and lacks {self.lacks}" if self.lacks else f"it has {held}"


class Experiment(NamedTuple):
    id: int
    dataset_id: int
    name: str
    algorithm: str
    heuristic: str | None
    heuristic_name: str | None
    heuristic_short_name: str | None
    short_name: str | None
    title: str | None
    splits: str | None
    weight: float | None
    ties: str | None
    seed: int | None
    batch_size: int | None
    patterns: str | None
    alternatives: str | None
    is_tuned: bool
    finds_optimal_moves: bool
    max_nodes: int | None
    max_seconds: float | None
    max_cost: float | None
    max_bytes: int | None
    planned: int
    inputs: str | None

    @property
    def makes_labels(self) -> bool:
        return self.name == LABELS

    @property
    def shown(self) -> str:
        return self.title or without_digests(self.name)

    @property
    def heuristic_shown(self) -> str | None:
        name = self.heuristic_short_name or self.heuristic_name or self.heuristic
        return name and without_digests(name)


def without_digests(name: str) -> str:
    """A heuristic's identity has its file's digest, as did experiments' names in release 0.1.0."""
    return re.sub("@[0-9a-f]{64}", "", name)


class Run(NamedTuple):
    """An instance, and what one experiment found. Without a status, it has found nothing yet."""

    number: int
    state: str
    bucket: int
    source_id: str | None
    expected_cost: float | None
    status: str | None
    cost: float | None
    lower_bound: float | None
    upper_bound: float | None
    solution: str | None
    expanded: int
    generated: int
    seconds: float


class Check(NamedTuple):
    id: int
    dataset_id: int | None
    dataset: str | None
    puzzle: str
    goal: str | None
    definition: str | None
    """Of its domain, if it has no dataset. Release 0.1.0 kept only the puzzle and the goal."""
    fingerprint: str
    size: int
    unsettled: int
    exhaustive: bool
    paths: int
    patterns: str | None
    depth_width: float
    error: str | None
    inputs: str | None
    splits: str | None
    is_unfinished: bool


def values_of(record: Any, kind: Any) -> dict[str, Any]:
    """The fields of `record` that the dataclass `kind` has too."""
    return {name: getattr(record, name) for name in kind.__dataclass_fields__}
