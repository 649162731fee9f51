from functools import cache

import numpy as np

from pipeline.search.patterns.build import Builder
from pipeline.search.patterns.lookup import PatternHeuristic
from pipeline.search.patterns.pattern import pattern_of


def build(pattern):
    """The distances, the bits and the blocks."""
    builder, depth = Builder(pattern), 0
    blocks = range(builder.index.blocks)
    while builder.expand(depth, blocks):
        depth += 1
    bits = np.zeros(builder.index.bits_shape, np.uint8)
    builder.pack(bits, blocks)
    return builder.distances, bits, blocks


@cache
def bits_of(pattern):
    return build(pattern)[1]


def heuristic(puzzle, partition):
    patterns = [pattern_of(puzzle, group) for group in partition]
    return PatternHeuristic(puzzle, {pattern: bits_of(pattern) for pattern in patterns})
