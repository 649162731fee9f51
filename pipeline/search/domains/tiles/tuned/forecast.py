"""Tell the size of an iteration without running it, by importance sampling (after Chen, 1992).

The tree is followed a level at a time, but only through a few nodes, each weighted by how many it
stands for. A node's chance to be among them grows with its slack and its number of moves, as its
subtree does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, specialise
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.puzzle import MOVES
from pipeline.search.domains.tiles.solutions import blank_of
from pipeline.search.domains.tiles.tuned.iteration import expand_batch, locate_root, push_root
from pipeline.search.domains.tiles.tuned.nodes import (
    BATCH,
    DEPTH_SHIFT,
    HEADER,
    PATH,
    RECORDED_MOVES,
    copy_words,
    slack_of,
    state_of,
    width_of,
)
from pipeline.search.domains.tiles.tuned.workspace import Workspace

_GOLDEN = 0.6180339887
"""The golden ratio's multiples stand in for random numbers, so that a forecast repeats."""


class Forecast(NamedTuple):
    by_depth: Array
    """The nodes that the iteration would generate at each depth."""
    expanded: int
    generated: int
    """The nodes that the forecast itself expanded and generated."""

    @property
    def nodes(self) -> float:
        return float(self.by_depth.sum())


class Forecaster:
    """Keeps its compiled kernel, so all its calls need the same `Tables.lookups`."""

    _compiled: Callable[..., tuple[int, int]] | None = None

    def __call__(
        self, tables: Tables, work: Workspace, board: Array, bound: int, sample: int
    ) -> Forecast:
        """Follow about `sample` nodes of each level."""
        room, width = len(MOVES) * (sample + 1), width_of(tables)
        nodes, by_depth = np.empty((2, room * width), np.int64), np.zeros(bound)
        arguments = tables, work, board, sample, nodes, np.empty((3, room)), by_depth
        self._compiled = self._compiled or specialise(_follow, *arguments)
        return Forecast(by_depth, *self._compiled(*arguments))


def _follow(
    tables: Tables,
    work: Workspace,
    board: Array,
    sample: int,
    nodes: Array,
    weights: Array,
    by_depth: Array,
) -> tuple[int, int]:
    width, expanded, generated = width_of(tables), 0, 0
    parents, children = nodes[0], nodes[1]
    nothing_known = board[:0]
    count = int(locate_root(tables, work, board, nothing_known) <= len(by_depth))
    push_root(tables, work, blank_of(board), len(by_depth))
    # Nodes this deep record no moves, so their PATH word is free to name a child's parent.
    work.stack[HEADER] += RECORDED_MOVES << DEPTH_SHIFT
    copy_words(parents, 0, work.stack, 0, width)
    weights[0, 0] = 1
    for depth in range(len(by_depth)):
        born = 0
        for n in range(count):
            parents[n * width + PATH] = n
            state = state_of(parents[n * width + HEADER])
            by_depth[depth] += weights[0, n] * work.degree[state]
        for first in range(0, count, BATCH):
            batch = min(BATCH, count - first)
            onto = children[born * width :]
            made, alive = expand_batch(tables, work, parents[first * width :], batch, onto)
            born, expanded, generated = born + alive, expanded + batch, generated + made
        count = _thin(tables, work, nodes, weights, born, sample, depth * _GOLDEN % 1)
    return expanded, generated


@inlined
def _thin(
    tables: Tables,
    work: Workspace,
    nodes: Array,
    weights: Array,
    born: int,
    sample: int,
    owed: float,
) -> int:
    """Make some of the children the next parents, evenly spaced by their worth."""
    width, kept, whole = width_of(tables), 0, 0.0
    weight, inherited, worth = weights[0], weights[1], weights[2]
    for n in range(born):
        header = nodes[1, n * width + HEADER]
        slack = slack_of(header, 0) + slack_of(header, len(tables.lookups) - 1)
        inherited[n] = weight[nodes[1, n * width + PATH]]
        worth[n] = inherited[n] * (1 << min(slack, 62)) * work.degree[state_of(header)]
        whole += worth[n]
    for n in range(born):
        chance = min(1.0, worth[n] * sample / whole) if born > sample else 1.0
        owed += chance
        if owed >= 1:
            copy_words(nodes[0], kept * width, nodes[1], n * width, width)
            weight[kept], kept, owed = inherited[n] / chance, kept + 1, owed - 1
    return kept
