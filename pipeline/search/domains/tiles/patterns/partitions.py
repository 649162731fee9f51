"""Split a puzzle's tiles into patterns: the defaults, and a user's own."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.layouts import layouts
from pipeline.search.domains.tiles.patterns.pattern import (
    MOST_TILES,
    Pattern,
    canonical_board,
    pattern_of,
)
from pipeline.search.domains.tiles.puzzle import Puzzle

Group = tuple[int, ...]
Partition = tuple[Group, ...]

_LEFTOVER_TILES = 5


def default_partitions(puzzle: Puzzle) -> Iterator[Partition]:
    """Good partitions, from the strongest to the smallest."""
    if drawn := _drawn(puzzle):
        yield tuple(sorted(tuple(sorted(group)) for group in drawn))
    yield from even_partitions(puzzle)


def even_partitions(puzzle: Puzzle) -> Iterator[Partition]:
    """Partitions into equally long runs of tiles, starting with the longest runs."""
    tiles = _compact_order(puzzle)
    # Larger tables than these take over 250 MB.
    largest = MOST_TILES if puzzle.cells <= 16 else 7 if puzzle.cells <= 21 else 6
    for parts in range(max(2, -(-len(tiles) // largest)), max(2, len(tiles) // 3) + 1):
        yield _split(tiles, parts)


def default_alternatives(puzzle: Puzzle, partition: Partition) -> Iterator[list[Pattern]]:
    """Further tables that go with a default partition, from the most to none."""
    canonical, own = canonical_board(puzzle), [pattern_of(puzzle, group) for group in partition]
    drawn = [list(layout.values()) for layout in layouts(canonical.rows, canonical.columns)]
    if len(drawn) > 1 and len(own) == len(drawn[0][0]):
        for count in range(len(drawn), 0, -1):
            tables = dict.fromkeys(itertools.chain(*itertools.chain(*drawn[:count])))
            yield [pattern for pattern in tables if pattern not in own]
    yield []


def parse_groups(puzzle: Puzzle, texts: Sequence[str]) -> Partition:
    """Read groups of tiles such as `1,2,3` or `1-7`. They need not cover the board."""
    groups = tuple(_parse_group(puzzle, text) for text in texts)
    owners: dict[int, str] = {}
    for text, group in zip(texts, groups, strict=True):
        for tile in group:
            if tile in owners:
                raise InputError(
                    f"the tables {owners[tile]} and {text} overlap in tile {tile}, "
                    "so their sum could overestimate"
                )
            owners[tile] = text
    return groups


def refuse_sizes(puzzle: Puzzle, texts: Sequence[str]) -> None:
    """Papers name a partition by its sizes, and 7-8 would pass for a table of two tiles."""
    if len(texts) == 1 and re.fullmatch(r"[0-9]{1,2}(-[0-9]{1,2})+", texts[0]):
        sizes = list(map(int, texts[0].split("-")))
        is_long_range = len(sizes) == 2 and sizes[1] - sizes[0] > 1
        if sum(sizes) == puzzle.cells - 1 and min(sizes) > 0 and not is_long_range:
            ends = itertools.pairwise([0, *itertools.accumulate(sizes)])
            example = "/".join(with_ranges(range(a + 1, b + 1)) for a, b in ends)
            raise InputError(f"name the tiles of each table and not its size, as in pdb({example})")


def with_ranges(group: Sequence[int]) -> str:
    """Three tiles or more in a row are written as in 1-3."""
    runs = (list(run) for _, run in itertools.groupby(group, lambda tile: tile - group.index(tile)))
    return ",".join(
        f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs
    )


def complete(puzzle: Puzzle, groups: Partition) -> Partition:
    """Add small patterns for the tiles that `groups` leave out."""
    rest = [tile for tile in _compact_order(puzzle) if not any(tile in group for group in groups)]
    return tuple(sorted(groups + (_split(rest, -(-len(rest) // _LEFTOVER_TILES)) if rest else ())))


def _parse_group(puzzle: Puzzle, text: str) -> Group:
    tiles: list[int] = []
    for item in text.replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", item)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span or span[0] < 1 or span[-1] >= puzzle.cells:
            raise InputError(f"table {text}: {item!r} is not among tiles 1 to {puzzle.cells - 1}")
        tiles += span
    if repeated := [tile for tile in tiles if tiles.count(tile) > 1]:
        raise InputError(f"table {text}: tile {repeated[0]} is repeated")
    if not 1 <= len(tiles) <= MOST_TILES:
        raise InputError(f"table {text}: a pattern has 1 to {MOST_TILES} tiles, not {len(tiles)}")
    return tuple(sorted(tiles))


def _drawn(puzzle: Puzzle) -> list[list[int]]:
    """The groups of the first layout that suits the puzzle's goal, if any does."""
    canonical, tiles = canonical_board(puzzle), _canonical_goal(puzzle)
    for layout in layouts(canonical.rows, canonical.columns):
        if canonical.blank in layout:
            return [tiles[list(pattern.homes)].tolist() for pattern in layout[canonical.blank]]
    return []


def _compact_order(puzzle: Puzzle) -> list[int]:
    """The tiles, from the blank's side, in an order whose runs are compact on the board."""
    if puzzle.shape == "5x5":
        return list(itertools.chain(*(_drawn(puzzle)[part] for part in (0, 1, 3, 2))))
    grid = _canonical_goal(puzzle).reshape(sorted((puzzle.rows, puzzle.columns)))
    return list(filter(None, (grid if puzzle.rows == puzzle.columns else grid.T).ravel().tolist()))


def _canonical_goal(puzzle: Puzzle) -> Array:
    return np.array(puzzle.goal)[np.argsort(canonical_board(puzzle).symmetries[0])]


def _split(tiles: Sequence[int], parts: int) -> Partition:
    ends = [len(tiles) * part // parts for part in range(parts + 1)]
    return tuple(sorted(tuple(sorted(tiles[a:b])) for a, b in itertools.pairwise(ends)))
