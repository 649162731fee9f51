"""A hard board's iteration as pieces, which any process may search in any order."""

import json
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from pipeline.search.domains.tiles.patterns.heuristic import Lookup
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.tuned.duplicates import FORBIDDEN, automaton
from pipeline.search.domains.tiles.tuned.nodes import RECORDED_MOVES
from pipeline.search.domains.tiles.tuned.strategies import Strategy

_NODES_PER_PIECE = 50_000_000
_SUBTREES = 100_000
"""Enough subtrees to make the shares even. Every piece has to walk down to them all."""
_STORED_KEYS = ("route", "bound", "nodes", "refund_at", "shared_depth")
"""The names of a plan's fields in its JSON. They are part of the job protocol."""


class Plan(NamedTuple):
    """How to run one iteration. Its pieces cover it only if they all keep to this."""

    strategy: Strategy
    bound: int
    nodes: float
    """The size of the iteration, as forecast."""
    extend_at: float
    shared_depth: int

    @property
    def pieces(self) -> float:
        return self.nodes / _NODES_PER_PIECE

    def dumps(self) -> str:
        lookups = [
            [symmetry, [part.name for part in parts]] for symmetry, parts in self.strategy.lookups
        ]
        values = [self.strategy.backwards, lookups], *self[1:]
        return json.dumps(dict(zip(_STORED_KEYS, values, strict=True)))

    @classmethod
    def loads(cls, text: str) -> "Plan":
        (backwards, lookups), *rest = itemgetter(*_STORED_KEYS)(json.loads(text))
        parsed = (
            Lookup(tuple(symmetry), tuple(map(_pattern, names))) for symmetry, names in lookups
        )
        return cls(Strategy(backwards, tuple(parsed)), *rest)


def _pattern(name: str) -> Pattern:
    if pattern := Pattern.named(name):
        return pattern
    raise ValueError(f"{name} is not a table")


@cache
def shared_depth(rows: int, columns: int) -> int:
    """The depth at which an iteration is divided."""
    following, states = automaton(rows, columns).following, np.zeros(1, int)
    for depth in range(RECORDED_MOVES):
        if len(states) >= _SUBTREES:
            return depth
        states = following[states][following[states] != FORBIDDEN]
    return RECORDED_MOVES
