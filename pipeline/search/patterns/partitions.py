"""Split a puzzle's tiles into patterns: the defaults, and a user's own."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.patterns.pattern import MOST_TILES, frame_of

Group = tuple[int, ...]
Partition = tuple[Group, ...]
"""Only the default for 5x5 has groups that overlap: it is several partitions in one."""

_LEFTOVER_TILES = 5

_LAYOUTS_5X5 = """
    AAABB  AAABB  AAABB  AAABB  AAABB  AAAAB  AAAAB  AAAAB  AAAAB
    AAABB  AAABB  AAABB  AAABB  AAABB  AAABB  AAABB  AAABB  AABBB
    CCABB  CCABB  ACCBB  ACDBB  ACDBB  CCBBB  CCDBB  CCCBB  ACCBB
    CCDDD  CCCDD  CCDDD  CCDDD  CCCDD  CCDDD  CCDDB  CCDDB  CCDDD
    CCDDD  CDDDD  CCDDD  CCCDD  CCDDD  CCDDD  CCDDD  CDDDD  CCDDD
"""
"""6-6-6-6 partitions, in the frame, with the blank among the As. The first is Korf and Felner's.

The others are about as strong on average, but on different boards, and they share many tables.
"""


def default_partitions(puzzle: Puzzle) -> Iterator[Partition]:
    """Good sets of tables, from the strongest to the smallest."""
    if puzzle.shape == "5x5":
        groups = [group for partition in _drawn_partitions(puzzle) for group in partition]
        yield tuple(dict.fromkeys(groups))
    tiles = _tour(puzzle)
    # Larger patterns than these take over 2 GB to build.
    largest = MOST_TILES if puzzle.cells <= 16 else 7 if puzzle.cells <= 20 else 6
    for parts in range(max(2, -(-len(tiles) // largest)), max(2, len(tiles) // 3) + 1):
        yield _split(tiles, parts)


def parse_groups(puzzle: Puzzle, texts: Sequence[str]) -> Partition:
    """Read groups of tiles such as `1,2,3` or `1-7`. They need not cover the board."""
    groups = tuple(_parse_group(puzzle, text) for text in texts)
    owners: dict[int, str] = {}
    for text, group in zip(texts, groups, strict=True):
        for tile in group:
            if tile in owners:
                raise InputError(
                    f"--tiles {owners[tile]} and --tiles {text} overlap in tile {tile}, "
                    "so their sum could overestimate"
                )
            owners[tile] = text
    return groups


def complete(puzzle: Puzzle, groups: Partition) -> Partition:
    """Add small patterns for the tiles that `groups` leave out."""
    rest = [tile for tile in _tour(puzzle) if not any(tile in group for group in groups)]
    return tuple(sorted(groups + (_split(rest, -(-len(rest) // _LEFTOVER_TILES)) if rest else ())))


def describe(partition: Partition) -> str:
    return " ".join(",".join(map(str, group)) for group in partition)


def described(text: str) -> Partition:
    """The inverse of `describe`."""
    return tuple(tuple(map(int, group.split(","))) for group in text.split())


def leading(partition: Partition) -> Partition:
    """The first partition among groups that may overlap."""
    groups: Partition = ()
    for group in partition:
        if set(group).isdisjoint(itertools.chain(*groups)):
            groups += (group,)
    return groups


def as_options(text: str | None) -> list[str]:
    """The --tiles that give the same estimates as the tables that `describe` listed."""
    return describe(leading(described(text or ""))).split()


def _parse_group(puzzle: Puzzle, text: str) -> Group:
    tiles: list[int] = []
    for item in text.replace(",", " ").split():
        match = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", item)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span or span[0] < 1 or span[-1] >= puzzle.cells:
            raise InputError(f"--tiles {text}: {item!r} is not among tiles 1 to {puzzle.cells - 1}")
        tiles += span
    if repeated := [tile for tile in tiles if tiles.count(tile) > 1]:
        raise InputError(f"--tiles {text}: tile {repeated[0]} is repeated")
    if not 1 <= len(tiles) <= MOST_TILES:
        raise InputError(f"--tiles {text}: a pattern has 1 to {MOST_TILES} tiles, not {len(tiles)}")
    return tuple(sorted(tiles))


def _drawn_partitions(puzzle: Puzzle) -> Iterator[list[Group]]:
    """Those of the 5x5 layouts that suit the puzzle's goal. The first always does."""
    tiles = _tiles_in_frame(puzzle)
    for rows in zip(*map(str.split, _LAYOUTS_5X5.strip().splitlines()), strict=True):
        letters = np.array(list("".join(rows)))
        if letters[tiles == 0] == "A":
            yield [tuple(sorted(filter(None, tiles[letters == part].tolist()))) for part in "ABDC"]


def _tour(puzzle: Puzzle) -> list[int]:
    """The tiles, from the blank's side, in an order whose runs are compact on the board."""
    tiles = _tiles_in_frame(puzzle).tolist()
    if puzzle.shape == "5x5":
        return [
            t for group in next(_drawn_partitions(puzzle)) for t in sorted(group, key=tiles.index)
        ]
    grid = np.reshape(tiles, sorted((puzzle.rows, puzzle.columns)))
    return list(filter(None, (grid if puzzle.rows == puzzle.columns else grid.T).ravel().tolist()))


def _tiles_in_frame(puzzle: Puzzle) -> Array:
    return np.array(puzzle.goal)[np.argsort(frame_of(puzzle).views[0])]


def _split(tiles: Sequence[int], parts: int) -> Partition:
    ends = [len(tiles) * part // parts for part in range(parts + 1)]
    return tuple(sorted(tuple(sorted(tiles[a:b])) for a, b in itertools.pairwise(ends)))
