"""Additive pattern databases of disjoint discs (Felner, Korf and Hanan 2004).

A move shifts one disc, and taking other discs away forbids no move. So the distances of disjoint
groups add up. The same groups, counted from the largest disc, are a second split with the same
tables, and `pdb` is the greater sum. A move changes either by at most 1, so `pdb` is consistent.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined
from pipeline.search.domains.hanoi.problem import rank_of
from pipeline.search.domains.hanoi.table import MOST_TABLE_DISCS, DiscTable
from pipeline.search.intrinsics import signed, unsigned
from pipeline.search.tables import PatternDatabases, TableSet, TableSpec, Workload, estimates_by

Group = tuple[int, ...]
"""Discs in ascending order. The smallest of the puzzle is 1."""

_SMALL_TABLE_DISCS = 10
_HOPELESS_SECONDS = 200
"""A search runs out of memory before this."""
_BOUNDING_TABLE_DISCS = 14
"""Where most searches can only prove a bound, a larger table is not worth its memory."""
_RUN = np.dtype([(name, np.int64) for name in ("shift", "mask", "ends_group")])


class DiscSums(NamedTuple):
    distances: Array
    """The largest table, which begins with the others."""
    runs: Array
    """For each split, its runs of consecutive discs: how to move their bits into an index."""

    def estimate(self, problem: Any, state: Array) -> float:
        return float(estimate_at(self, rank_of(state)))


@inlined
def estimate_at(sums: DiscSums, rank: int) -> int:
    greatest = 0
    for split in range(sums.runs.shape[0]):
        total = index = 0
        for place in range(sums.runs.shape[1]):
            run = sums.runs[split, place]
            index |= rank >> run.shift & run.mask
            if run.ends_group:
                total, index = total + signed(sums.distances[unsigned(index)]), 0
        greatest = max(greatest, total)
    return greatest


class LoadedSums(NamedTuple):
    heuristic: DiscSums

    def estimates(self, states: States) -> Array:
        return estimates_by(self.heuristic, states)

    def per_table(self, states: States) -> Array:
        distances, runs = self.heuristic
        groups = np.split(runs[0], np.flatnonzero(runs[0]["ends_group"])[:-1] + 1)
        alone = (DiscSums(distances, group[None]) for group in groups)
        return np.column_stack([estimates_by(each, states) for each in alone])


class DiscDatabases(PatternDatabases):
    def __init__(self, discs: int) -> None:
        self._discs = discs

    def defaults(self, work: Workload) -> Iterator[TableSet]:
        def seconds(size: int) -> float:
            searching = work.instances * self._search_seconds(size)
            return DiscTable(size).needs().core_seconds + searching

        largest = min(self._discs, MOST_TABLE_DISCS)
        if self._search_seconds(largest) > _HOPELESS_SECONDS:
            largest = _BOUNDING_TABLE_DISCS
        sizes = range(min(self._discs, _SMALL_TABLE_DISCS), largest + 1)
        for size in range(min(sizes, key=seconds), sizes[0] - 1, -1):
            yield _tables(self._completed([], size))

    def named(self, groups: Sequence[str], *, completed: bool) -> TableSet:
        parsed = list(map(self._parse, groups))
        for disc, count in Counter(disc for group in parsed for disc in group).items():
            if count > 1:
                raise InputError(
                    f"disc {disc} is named twice; tables add up only if they share none"
                )
        return _tables(self._completed(parsed, _SMALL_TABLE_DISCS) if completed else parsed)

    def reader(self, tables: TableSet, arrays: Mapping[TableSpec, Array]) -> LoadedSums:
        splits = [list(map(self._parse, tables.groups))]
        mirrored = [tuple(self._discs + 1 - disc for disc in group[::-1]) for group in splits[0]]
        is_whole = sum(map(len, mirrored)) == self._discs
        if tables.reflected and is_whole and set(mirrored) != set(splits[0]):
            splits.append(mirrored)
        runs = [[run for group in split for run in _index_runs(group)] for split in splits]
        largest = max((arrays[table] for table in tables.own), key=len)
        return LoadedSums(DiscSums(largest, np.array(runs, _RUN)))

    def _search_seconds(self, size: int) -> float:
        """For a uniform state, with a table of that size. Fitted to hanoi-11 to hanoi-16."""
        return float(0.0015 * 2.7 ** (self._discs - 12) * (self._discs - size) ** 3.7)

    def _completed(self, groups: list[Group], size: int) -> list[Group]:
        """`groups`, followed by the other discs in groups of `size`, from the largest down."""
        rest = sorted(set(range(1, self._discs + 1)).difference(*groups))
        ends = range(len(rest), 0, -size)
        return groups + [tuple(rest[max(end - size, 0) : end]) for end in ends]

    def _parse(self, text: str) -> Group:
        discs = list[int]()
        for item in text.split(","):
            found = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", item)
            first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 1 <= first <= last <= self._discs:
                raise InputError(
                    f"{text[:80]!r} is not a group of discs; give numbers from 1, the smallest, "
                    f"to {self._discs}, as in 1-{self._discs}"
                )
            discs += range(first, last + 1)
        if len(discs) > MOST_TABLE_DISCS:
            raise InputError(f"a table takes at most {MOST_TABLE_DISCS} discs, not {len(discs)}")
        return tuple(sorted(discs))


def _tables(groups: Sequence[Group]) -> TableSet:
    def spelled(run: Group) -> str:
        return f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0])

    names = tuple(",".join(map(spelled, _runs(group))) for group in groups)
    return TableSet(names, tuple(DiscTable(len(group)) for group in groups))


def _runs(group: Group) -> list[Group]:
    return [tuple(run) for _, run in groupby(group, lambda disc: disc - group.index(disc))]


def _index_runs(group: Group) -> Iterator[tuple[int, int, bool]]:
    for run in _runs(group):
        place = group.index(run[0])
        yield 2 * (run[0] - 1 - place), (1 << 2 * len(run)) - 1 << 2 * place, run[-1] == group[-1]
