"""A hard board's iteration as pieces, which any process may search in any order."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.search.domains.tiles.patterns.heuristic import Lens
from pipeline.search.domains.tiles.patterns.pattern import patterns_named
from pipeline.search.domains.tiles.tuned.duplicates import FORBIDDEN, automaton
from pipeline.search.domains.tiles.tuned.routes import Route
from pipeline.search.domains.tiles.tuned.workspace import RECORDED_MOVES
from pipeline.search.outcome import SHARES

_NODES_PER_PIECE = 50_000_000
_FEWEST_PIECES = 16
_SUBTREES = 100_000
"""Enough to make the shares even. Every piece has to walk down to them all."""


class Plan(NamedTuple):
    """How to run one iteration. Its pieces cover it only if they all keep to this."""

    route: Route
    bound: int
    nodes: float
    """As forecast."""
    refund_at: float
    shared_depth: int

    def pieces(self) -> list[range]:
        count = min(max(int(self.nodes / _NODES_PER_PIECE), _FEWEST_PIECES), SHARES)
        return [range(SHARES * n // count, SHARES * (n + 1) // count) for n in range(count)]

    def dumps(self) -> str:
        lenses = [[view, [part.name for part in parts]] for view, parts in self.route.lenses]
        return json.dumps(self._asdict() | {"route": [self.route.backwards, lenses]})

    @classmethod
    def loads(cls, text: str) -> "Plan":
        backwards, lenses = (fields := json.loads(text)).pop("route")
        parsed = (Lens(tuple(view), patterns_named(names)) for view, names in lenses)
        return cls(Route(backwards, tuple(parsed)), **fields)


@cache
def shared_depth(rows: int, columns: int) -> int:
    """The depth at which an iteration is divided."""
    following, states = automaton(rows, columns).following, np.zeros(1, int)
    for depth in range(RECORDED_MOVES):
        if len(states) >= _SUBTREES:
            return depth
        states = following[states][following[states] != FORBIDDEN]
    return RECORDED_MOVES
