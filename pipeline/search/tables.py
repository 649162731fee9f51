"""What a domain offers so that hstar can build, keep, send and use its pattern databases."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import kernel
from pipeline.search.control import Limits
from pipeline.search.problem import Heuristic

T = TypeVar("T")

PDB = "pdb"
"""The heuristic that stands for a command's tables."""

NODES_PER_SECOND = 10_000_000
"""Roughly, to weigh a search against a build."""

_FOREVER = 1e30
_SERIAL_SHARE = 0.2  # of a build, mostly checkpoints


class Workload(NamedTuple):
    """What tables are chosen for. The default is for those that are built ahead of any job."""

    instances: int = 100_000
    sample: Callable[[], Sequence[str]] = tuple
    """Gives a few of the instances, which may prove to be easier than random states."""
    limits: Limits = Limits()

    @property
    def most_seconds(self) -> float:
        """The longest that the limits let all the searches take."""
        nodes, seconds = self.limits.max_nodes, self.limits.max_seconds
        return self.instances * min(
            seconds or _FOREVER, nodes / NODES_PER_SECOND if nodes else _FOREVER
        )


class Needs(NamedTuple):
    """What a table costs to build and to keep. Sizes are in bytes."""

    entries: int
    core_seconds: float
    build_memory: int
    disk: int
    """Also what the table takes in the memory of a host that solves with it."""
    search_seconds: float | None = None
    """The mean time to solve a uniform instance on one core with this table alone, if known."""

    def seconds(self, cores: int) -> float:
        return self.core_seconds * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / cores)


class BuildSite(Protocol):
    """What a build is given: threads, a listener and a checkpoint."""

    def on_threads(self, work: Callable[[range], T], chunks: Sequence[range]) -> Iterator[T]:
        """Raises StoppedError when the build is to end."""

    def report(self, share_done: float, /) -> None: ...

    def save_if_due(self, arrays: Sequence[Array], **progress: int) -> None: ...

    def restore(self, arrays: Sequence[Array]) -> dict[str, Any] | None:
        """Fill `arrays` from the checkpoint, and return its `progress`. None leaves them spoilt."""

    @property
    def has_checkpoint(self) -> bool: ...


def chunks_of(count: int, size: int) -> list[range]:
    """The numbers below `count`, so many at a time, for `BuildSite.on_threads`."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


class Unattended:
    """A `BuildSite` for a table that is built in a moment, and not kept."""

    has_checkpoint = False

    def on_threads(self, work: Callable[[range], T], chunks: Sequence[range]) -> Iterator[T]:
        return map(work, chunks)

    def report(self, share_done: float) -> None:
        return

    def save_if_due(self, arrays: Sequence[Array], **progress: int) -> None:
        return

    def restore(self, arrays: Sequence[Array]) -> dict[str, Any] | None:
        return None


class TableSpec(Hashable, Protocol):
    """All that determines one table's bytes."""

    @property
    def name(self) -> str: ...

    def header(self) -> dict[str, Any]:
        """What its file says about it, as JSON values."""

    def needs(self) -> Needs: ...

    def empty(self) -> Array:
        """An unfilled array of its size and type."""

    def build(self, site: BuildSite) -> Array:
        """Raises RuntimeError unless an independent check has verified every entry."""

    def count_values(self, array: Array, report: Callable[[float], None]) -> Array:
        """For each value from 0, how many entries have it. `report` hears the share done."""


class TableSet(NamedTuple):
    """All the tables that one command reads."""

    groups: tuple[str, ...] = ()
    """The pieces of each table that makes up `pdb`, as a user names them."""
    own: tuple[TableSpec, ...] = ()
    """The table of each of those groups."""
    alternatives: tuple[TableSpec, ...] = ()
    """Further tables, for which only the domain's labeller has a use."""
    reflected: bool = True
    """Whether `pdb` also reads the tables for the symmetric images of a state."""
    named: tuple[tuple[str, "TableSet"], ...] = ()
    """Each other heuristic that reads tables (see `partitions`), and those tables."""

    @property
    def every(self) -> tuple[TableSpec, ...]:
        plain = self.own + self.alternatives
        named = (table for _, each in self.named for table in each.own if table not in plain)
        return plain + tuple(dict.fromkeys(named))

    @property
    def described(self) -> str | None:
        """`pdb` as the store keeps it. The other heuristics describe themselves."""
        return " ".join(self.groups) or None

    def without_alternatives(self) -> "TableSet":
        return self._replace(alternatives=())


class LoadedTables(Protocol):
    @property
    def heuristic(self) -> Heuristic:
        """`pdb` for one generic search at a time."""

    def estimates(self, states: States) -> Array:
        """`pdb` for solvable states, as whole numbers."""

    def per_table(self, states: States) -> Array:
        """A column for each of `TableSet.own`: its entry for each state, under no symmetry."""


def estimates_by(heuristic: Heuristic, states: States) -> Array:
    """`LoadedTables.estimates`, from a heuristic that reads nothing but its tables."""
    found = np.empty(len(states), np.int64)
    _estimate_each(heuristic, np.array(states, order="C"), found)
    return found


@kernel
def _estimate_each(heuristic: Heuristic, states: States, found: Array) -> None:
    for row in range(len(states)):
        found[row] = heuristic.estimate(None, states[row])


class PatternDatabases(ABC):
    @abstractmethod
    def defaults(self, work: Workload) -> Iterator[TableSet]:
        """The sets to choose from: the strongest that the work repays, down to the smallest."""

    @abstractmethod
    def named(self, groups: Sequence[str], *, completed: bool) -> TableSet:
        """The tables of these groups of pieces. `completed` adds any more that a search needs."""

    @abstractmethod
    def reader(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> LoadedTables:
        """Make `tables.own` and their alternatives ready to read. `arrays` may hold others."""

    def loaded(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> LoadedTables:
        """Make `tables.every` ready to read. `by_heuristic` takes the result apart."""
        if not tables.named:
            return self.reader(tables, arrays)
        each = [(PDB, tables), *tables.named]
        return _Several({name: self.reader(own, arrays) for name, own in each if own.own})

    def spelled(self, groups: Sequence[str]) -> list[str]:
        """The one way in which a heuristic's name has these groups, however they were typed."""
        canonical = self.named(groups, completed=False).groups
        return sorted(canonical, key=lambda text: ([*map(int, re.findall("[0-9]+", text))], text))


class _Several:
    """The tables of several heuristics. As `LoadedTables`, they are the first one's."""

    def __init__(self, each: Mapping[str, LoadedTables]) -> None:
        self.each, self._first = each, next(iter(each.values()))

    @property
    def heuristic(self) -> Heuristic:
        return self._first.heuristic

    def estimates(self, states: States) -> Array:
        return self._first.estimates(states)

    def per_table(self, states: States) -> Array:
        return self._first.per_table(states)


def by_heuristic(tables: LoadedTables | None) -> Mapping[str, LoadedTables]:
    """What `PatternDatabases.loaded` gave, for `pdb` and for each of `TableSet.named`."""
    if isinstance(tables, _Several):
        return tables.each
    return {PDB: tables} if tables else {}
