"""Breadth-first search in the table's own bytes, with a proof of each level.

A level is found backward: an entry joins if a move leads from it into the ball. It is proved
forward: every move from the old ball must lead into the new, and the ball must hold the symmetric
images of its entries, which matters in a row that a symmetry leaves as it is. By induction, no
entry then exceeds the distance of any state that it stands for.
"""

import math
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import specialise
from pipeline.search.domains.permutation.cosets import planes
from pipeline.search.domains.permutation.cosets.layout import (
    BLOCK_BITS,
    NO_FLOOR,
    SYMMETRY_BITS,
    Layout,
)
from pipeline.search.domains.permutation.cosets.planes import BATCH, Links, Scratch
from pipeline.search.tables import BuildSite, chunks_of

_MOST_AT_BASE = 0.2
"""The base is the greatest distance within which lies no more than this share of the entries."""
_MOST_SPARSE = 0.01
_ROWS_AT_ONCE = 4 * BATCH
_LAST_TOP = 2


class _Ball(NamedTuple):
    """The entries within some distance, which are all that the search has reached so far."""

    depth: int = 0
    top: int = 0
    """The highest code in the ball."""
    size: int = 1


class _RowPairs(NamedTuple):
    """Rows, and where one mapping of cells takes them."""

    rows: Array
    others: Array
    mapping: Array


class Builder:
    def __init__(self, layout: Layout, table: Array, site: BuildSite) -> None:
        self._layout, self._table, self._site = layout, table, site
        self._parts, self._keys = layout.parts(table), layout.minor.keys()
        self._by_move = [list(self._groups(move)) for move in layout.moves]
        self._by_symmetry = list(self._fixed_rows())
        self._threads = threading.local()
        # Looking a kernel up takes longer than a small table's many calls to it do.
        links, scratch = self._links(self._by_move[0][0]), self._scratch()
        self._follow_each = specialise(planes.follow_each, self._parts, links, 0, False)
        self._follow_all = specialise(planes.follow_all, self._parts, links, 0, 0, False, scratch)

    def run(self) -> None:
        saved = self._site.restore([self._table])
        ball = _Ball(*(saved[name] for name in _Ball._fields)) if saved else self._start()
        while ball.top < _LAST_TOP:
            if ball.depth:
                self._site.save_if_due([self._table], **ball._asdict())
            self._grow(ball)
            ball = self._prove(ball)
        self._require_whole(ball)

    def _start(self) -> _Ball:
        layout, (words, floors, base) = self._layout, self._parts
        row = layout.classes[layout.major.number(layout.goal)] >> SYMMETRY_BITS
        column = layout.minor.number(layout.goal)
        self._table.fill(NO_FLOOR)
        words[row, column // 64] = ~(np.int64(1) << np.int64(column % 64))
        floors[row, column >> BLOCK_BITS] = base[0] = 0
        return _Ball()

    def _grow(self, ball: _Ball) -> None:
        def mark(group: _RowPairs) -> int:
            if self._is_sparse(ball):
                back = _RowPairs(group.others, group.rows, self._layout.undoing(group.mapping))
                return self._follow_each(self._parts, self._links(back), 1, True)
            links = self._links(group)
            return self._follow_all(self._parts, links, ball.top, ball.top, True, self._scratch())

        # One move at a time, so that no two threads write in one row.
        for move, groups in enumerate(self._by_move):
            self._report(ball, move / len(self._by_move) / 2)
            self._total(mark, groups)

    def _prove(self, ball: _Ball) -> _Ball:
        for move, groups in enumerate(self._by_move):
            self._report(ball, (1 + move / len(self._by_move)) / 2)
            if self._total(partial(self._count_leaving, ball, ball.top + 1), groups):
                raise RuntimeError(f"verification failed: a move skips distance {ball.depth + 1}")
        self._require_whole(ball)
        depth, size = ball.depth + 1, self._over_rows(planes.count_ball, ball.top + 1, ball.depth)
        if ball.top or not ball.size < size <= _MOST_AT_BASE * self._layout.entries:
            return _Ball(depth, ball.top + 1, size)
        self._over_rows(planes.raise_base, depth)
        self._parts.base[0] = depth
        return _Ball(depth, 0, size)

    def _require_whole(self, ball: _Ball) -> None:
        """The ball holds its images, and has lost no entry since it was proved."""
        images = self._total(partial(self._count_leaving, ball, ball.top), self._by_symmetry)
        if images or self._over_rows(planes.count_ball, ball.top, ball.depth) != ball.size:
            raise RuntimeError(f"verification failed: distance {ball.depth} has lost entries")

    def _count_leaving(self, ball: _Ball, other_top: int, group: _RowPairs) -> int:
        links = self._links(group)
        if self._is_sparse(ball):
            return self._follow_each(self._parts, links, other_top, False)
        return self._follow_all(self._parts, links, ball.top, other_top, False, self._scratch())

    def _groups(self, move: Array) -> Iterator[_RowPairs]:
        layout = self._layout
        reached = layout.classes[layout.major.numbers(layout.row_keys, move)]
        others, symmetries = np.divmod(reached.astype(np.int64), 1 << SYMMETRY_BITS)
        for number, symmetry in enumerate(layout.symmetries):
            for rows in _in_parts(np.flatnonzero(symmetries == number)):
                yield _RowPairs(rows, others[rows], symmetry[move])

    def _fixed_rows(self) -> Iterator[_RowPairs]:
        numbers = partial(self._layout.major.numbers, self._layout.row_keys)
        identity, *symmetries = self._layout.symmetries
        for symmetry in symmetries:
            for rows in _in_parts(np.flatnonzero(numbers(symmetry) == numbers(identity))):
                yield _RowPairs(rows, rows, symmetry)

    def _links(self, group: _RowPairs) -> Links:
        minor = self._layout.minor
        key_map = minor.key_map(group.mapping)
        return Links(group.rows, group.others, self._keys, key_map, minor.numbering)

    def _scratch(self) -> Scratch:
        if not hasattr(self._threads, "scratch"):
            width, tile = self._layout.width, np.zeros((64, BATCH), np.int64)
            self._threads.scratch = Scratch(
                np.empty(width, np.uint32), np.empty(width, np.int64), tile
            )
        scratch: Scratch = self._threads.scratch
        return scratch

    def _is_sparse(self, ball: _Ball) -> bool:
        return not ball.top and ball.size <= _MOST_SPARSE * self._layout.entries

    def _report(self, ball: _Ball, share_of_level: float) -> None:
        """The last two levels take most of the time."""
        if self._is_sparse(ball):
            self._site.report(0.2 * math.log(ball.size) / math.log(self._table.size))
        else:
            self._site.report(0.2 + 0.4 * (ball.top + share_of_level))

    def _total(self, count: Callable[[_RowPairs], int], groups: list[_RowPairs]) -> int:
        chunks = chunks_of(len(groups), 1)
        return sum(self._site.on_threads(lambda chunk: count(groups[chunk.start]), chunks))

    def _over_rows(self, work: Callable[..., int | None], *arguments: int) -> int:
        def run(rows: range) -> int:
            return work(self._parts, rows.start, rows.stop, *arguments) or 0

        return sum(self._site.on_threads(run, chunks_of(len(self._parts.words), _ROWS_AT_ONCE)))


def _in_parts(rows: Array) -> Iterator[Array]:
    return (rows[first : first + _ROWS_AT_ONCE] for first in range(0, len(rows), _ROWS_AT_ONCE))
