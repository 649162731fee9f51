"""Kernels that compare or mark whole rows of a table, across a move or a symmetry.

The entries with a code of up to `top` are the *ball*: all those within some distance. While it is
small, its entries are visited one by one. After that, 64 rows whose columns are mapped alike are
transposed, so that one word holds a column of them all, and moving that word moves 64 entries.
"""

from typing import NamedTuple

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.permutation.cosets.coordinate import (
    KeyMap,
    Numbering,
    number_of_image,
)
from pipeline.search.domains.permutation.cosets.layout import BLOCK_BITS, NO_FLOOR, Parts
from pipeline.search.intrinsics import count_ones, signed, trailing_zeros, unsigned

BATCH = 64
_BLOCK_WORDS = 1 << BLOCK_BITS - 6


class Links(NamedTuple):
    """Each entry of `rows[i]` leads to the entry of `others[i]` that has its key's image."""

    rows: Array
    others: Array
    keys: Array
    key_map: KeyMap
    numbering: Numbering


class Scratch(NamedTuple):
    linked: Array
    """For each column, the one that it leads to."""
    columns: Array
    """For each column, a bit of each row of a batch."""
    tile: Array


def follow_each(table: Parts, links: Links, other_top: int, marks: bool) -> int:
    """Count the entries above `other_top` that those of code 0 lead to. `marks` makes them 1."""
    count = 0
    for link in range(len(links.rows)):
        row, other = table.words[links.rows[link]], table.words[links.others[link]]
        for block, floor in enumerate(table.floors[links.rows[link]]):
            if floor == NO_FLOOR:
                continue
            for word in range(block * _BLOCK_WORDS, (block + 1) * _BLOCK_WORDS):
                bits = _ball(row, word, 0)
                while bits:
                    key = links.keys[unsigned(64 * word + trailing_zeros(bits))]
                    column = number_of_image(links.numbering, links.key_map, key)
                    beyond = ~_ball(other, column >> 6, other_top) & 1 << (column & 63)
                    count += beyond != 0
                    if marks:
                        other[unsigned(column >> 6), 1] &= ~beyond
                    bits &= bits - 1
    return count


def follow_all(
    table: Parts, links: Links, top: int, other_top: int, marks: bool, work: Scratch
) -> int:
    """Count the entries within `top` that lead to one above `other_top`.

    With `marks`, instead give the next code to those above `top` that lead to one within it.
    """
    for column in range(len(work.linked)):
        work.linked[column] = column
    for column, key in enumerate(links.keys):
        work.linked[column] = number_of_image(links.numbering, links.key_map, key)
    count = 0
    for first in range(0, len(links.rows), BATCH):
        _to_columns(table.words, links.others[first : first + BATCH], other_top, work)
        for start in range(0, table.words.shape[1], BATCH):
            _linked_tile(work, start)
            for link, row in enumerate(links.rows[first : first + BATCH]):
                words, linked = table.words[row, start : start + BATCH], work.tile[link]
                if marks:
                    _mark(words, linked, top)
                else:
                    for word in range(BATCH):
                        count += count_ones(_ball(words, word, top) & ~linked[word])
    return count


@kernel
def count_ball(table: Parts, first: int, stop: int, top: int, depth: int) -> int:
    """The ball's size in some rows. Code 0 counts only where its floor is within `depth`."""
    count = 0
    for row in range(first, stop):
        words = table.words[row]
        for word in range(len(words)):
            is_hidden = table.floors[row, unsigned(word // _BLOCK_WORDS)] > depth
            count += count_ones(_ball(words, word, top) & ~(_ball(words, word, 0) * is_hidden))
    return count


@kernel
def raise_base(table: Parts, first: int, stop: int, base: int) -> None:
    """In some rows, code 1 becomes code 0."""
    for row in range(first, stop):
        words, floors = table.words[row], table.floors[row]
        for word in range(len(words)):
            if words[word, 0] != words[word, 1]:
                words[word, 0] = words[word, 1]
                floors[word // _BLOCK_WORDS] = min(floors[word // _BLOCK_WORDS], base)


@inlined
def _ball(words: Array, word: int, top: int) -> int:
    low, high = words[unsigned(word), 0], words[unsigned(word), 1]
    return int(~(high & (low | -signed(top < 2)) | low & -signed(top == 0)))


@inlined
def _mark(words: Array, linked: Array, top: int) -> None:
    """Code 3 becomes 1 as its high bit is cleared, and 2 as its low bit is."""
    for word in range(BATCH):
        new = linked[word] & words[word, 0] & words[word, 1]
        words[word, 0] &= ~(new & -signed(top == 1))
        words[word, 1] &= ~(new & -signed(top == 0))


@inlined
def _to_columns(words: Array, rows: Array, top: int, work: Scratch) -> None:
    for start in range(0, words.shape[1], BATCH):
        for link, row in enumerate(rows):
            own = words[row, start : start + BATCH]
            for word in range(BATCH):
                work.tile[link, word] = _ball(own, word, top)
        _transpose(work.tile)
        for word in range(BATCH):
            for bit in range(64):
                work.columns[unsigned(64 * (start + word) + bit)] = work.tile[bit, word]


@inlined
def _linked_tile(work: Scratch, start: int) -> None:
    for word in range(BATCH):
        for bit in range(64):
            work.tile[bit, word] = work.columns[work.linked[unsigned(64 * (start + word) + bit)]]
    _transpose(work.tile)


@inlined
def _transpose(tile: Array) -> None:
    """Bit j of `tile[i, word]` and bit i of `tile[j, word]` change places."""
    distance, mask = 32, (1 << 32) - 1
    while distance:
        for line in range(64):
            if not line & distance:
                near, far = tile[line], tile[line + distance]
                for word in range(BATCH):
                    swapped = (near[word] >> distance ^ far[word]) & mask
                    near[word] ^= swapped << distance
                    far[word] ^= swapped
        distance >>= 1
        mask ^= mask << distance
