from functools import cache

import numpy as np

from pipeline.search.domains.tiles.patterns.build import Builder
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.pattern import pattern_of
from pipeline.search.domains.tiles.patterns.planes import pack, planes_for
from pipeline.search.domains.tiles.space import TileSpace


def build(pattern):
    """The planes, how many of them are used, the bits and the blocks."""
    builder, depth = Builder(pattern), 0
    blocks = range(builder.index.blocks)
    while builder.reach(depth + 1, blocks):
        depth += 1
    bits = np.zeros(builder.index.bits_shape, np.uint8)
    pack(builder.index, builder.planes[0], bits, blocks)
    return builder.planes, planes_for(depth), bits, blocks


@cache
def bits_of(pattern):
    return build(pattern)[2]


def heuristic(puzzle, partition, alternatives=()):
    patterns = [pattern_of(puzzle, group) for group in partition]
    return PatternHeuristic(
        puzzle, *({p: bits_of(p) for p in each} for each in (patterns, alternatives))
    )


def sample(puzzle, seed, size):
    """Boards, as text."""
    space = TileSpace(puzzle)
    return space.write(space.sample(seed, 0, size))
