"""Split a puzzle's tiles into patterns: the defaults, and a user's own."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.errors import InputError
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.patterns.pattern import MOST_TILES, frame_of

Group = tuple[int, ...]
Partition = tuple[Group, ...]

_LEFTOVER_TILES = 5

# Korf and Felner's 6-6-6-6: a corner piece around the blank, and three 2x3 blocks.
_TOUR_5X5 = (
    0,
    1,
    2,
    5,
    6,
    7,
    12,
    3,
    4,
    8,
    9,
    13,
    14,
    17,
    18,
    19,
    22,
    23,
    24,
    10,
    11,
    15,
    16,
    20,
    21,
)


def default_partitions(puzzle: Puzzle) -> Iterator[Partition]:
    """Good partitions, from the strongest to the smallest."""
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
    """Splitting this at its spaces gives what `parse_groups` reads."""
    return " ".join(",".join(map(str, group)) for group in partition)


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


def _tour(puzzle: Puzzle) -> list[int]:
    """The tiles, from the blank's side, in an order whose runs are compact on the board."""
    frame = frame_of(puzzle)
    grid = np.arange(puzzle.cells).reshape(frame.rows, frame.columns)
    cells = (grid if frame.rows == frame.columns else grid.T).ravel().tolist()
    tile_at = dict(zip(frame.views[0].tolist(), puzzle.goal, strict=True))
    return [tile_at[c] for c in (_TOUR_5X5 if puzzle.shape == "5x5" else cells) if tile_at[c]]


def _split(tiles: Sequence[int], parts: int) -> Partition:
    ends = [len(tiles) * part // parts for part in range(parts + 1)]
    return tuple(sorted(tuple(sorted(tiles[a:b])) for a, b in itertools.pairwise(ends)))
