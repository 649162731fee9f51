"""States chosen by their exact distance from the goal."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from db.ranges import consecutive, spell
from pipeline.datasets.others import Pool
from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import States
from pipeline.search.draws import fingerprints
from pipeline.search.space import Space

Filter = Callable[[Iterable[NewInstance]], Iterator[NewInstance]]

_CHUNK = 10_000


def within(space: Space, deepest: int) -> Iterator[NewInstance]:
    """Nearest first, so that a greater depth only adds rows."""
    found = list(islice(space.layers(), deepest + 1))
    if len(found) <= deepest and len(found[-1]):
        raise InputError(
            f"the states are too many to list beyond depth {len(found) - 1}; "
            "lower --within, or use --walk or --per-depth"
        )
    return (entry for layer in found for entry in _entries(space, layer))


class Quota(NamedTuple):
    """`--per-depth`: up to `size` states at each depth."""

    space: Space
    noun: str
    size: int
    depths: range | None
    """None is every depth that has states."""
    seed: int
    pool: Pool | None
    allowed: Filter

    def draw(self) -> tuple[Iterator[NewInstance], list[str]]:
        """The states, and notes on where they fall short of a full and uniform quota."""
        chosen, pooled = {}, []
        for depth, states, is_pooled in self._candidates():
            chosen[depth] = self._choose(states)
            pooled += [depth] * is_pooled
        notes = [f"up to {self.size:,} {self.noun}s at each depth"]
        if short := [f"{d} has {len(b):,}" for d, b in chosen.items() if 0 < len(b) < self.size]:
            notes.append(f"the quota is not filled: depth {', '.join(short)}")
        empty = consecutive([depth for depth, states in chosen.items() if not len(states)])
        if self.depths and (beyond := self.depths[len(chosen) :]):
            empty.append(beyond)
        if empty:
            notes.append(f"no {self.noun}s were found at depth {', '.join(map(spell, empty))}")
        if self.pool and pooled:
            how = "uniformly" if self.pool.is_uniform else "and so not uniformly"
            sampled = spell(consecutive(pooled)[0])
            notes.append(f"depth {sampled} is sampled from {self.pool.name!r}, {how}")
        return _in_rounds(self.space, list(chosen.values())), notes

    def _candidates(self) -> Iterator[tuple[int, States, bool]]:
        """Each depth, its states, and whether those are only the pool's."""
        depths = self.depths or range(1 << 30)
        for depth, layer in zip(range(depths.stop), self.space.layers(), strict=False):
            if not len(layer):
                return
            if depth in depths:
                yield depth, layer, False
        if depth == depths[-1]:
            return
        if not self.pool:
            raise InputError(
                f"the states are too many to list beyond depth {depth}; "
                f"give --depths 0-{depth}, or label deeper states first, as with --sample N "
                f"--walk {depth}-{4 * depth}, and name that dataset as --pool"
            )
        for deeper in range(max(depth + 1, depths.start), min(self.pool.deepest + 1, depths.stop)):
            yield deeper, self.pool.states_at(deeper), True

    def _choose(self, states: States) -> States:
        """The first of a seeded shuffle, without repeats."""
        _, order = np.unique(fingerprints(states, f"depth {self.seed}"), return_index=True)
        chosen = islice(self.allowed(_entries(self.space, states[order])), self.size)
        return self.space.read([entry.state for entry in chosen])


def _in_rounds(space: Space, groups: list[States]) -> Iterator[NewInstance]:
    """One state of each depth in turn, so that a greater quota only adds rows."""
    if groups:
        rounds = np.concatenate([np.arange(len(group)) for group in groups])
        yield from _entries(space, np.concatenate(groups)[np.argsort(rounds, kind="stable")])


def _entries(space: Space, states: States) -> Iterator[NewInstance]:
    for start in range(0, len(states), _CHUNK):
        yield from map(NewInstance, space.write(states[start : start + _CHUNK]))
