"""The spanning-tree bound on the rest of a tour.

The rest of a tour is a way into the cities still to visit, a path through them, and a way home.
A path is a tree, so the shortest way in, the least spanning tree and the shortest way home are
together no longer. An edge of the tree may be travelled in whichever direction is shorter.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tsp.problem import CITY, Salesperson, entered


class SpanningTree(NamedTuple):
    arcs: Array
    edges: Array
    """For each pair of cities, the shorter of its two arcs."""
    cities: Array
    """The cities to span."""
    parents: Array
    """For each of `cities`, the nearest city in the tree so far."""
    gaps: Array
    """For each of `cities`, the length of the edge to its parent."""

    def estimate(self, problem: Salesperson, state: Array) -> float:
        count, way_in, way_home = 0, math.inf, math.inf
        for city in range(1, len(self.arcs)):
            if not entered(state, city):
                self.cities[count], count = city, count + 1
                way_in = min(way_in, self.arcs[state[CITY], city])
                way_home = min(way_home, self.arcs[city, 0])
        if count == 0:
            return float(self.arcs[state[CITY], 0])
        return way_in + way_home + span(self, count)


def spanning_tree(distances: Array) -> SpanningTree:
    cities, parents = np.empty((2, len(distances)), np.uint32)
    edges = np.minimum(distances, distances.T)
    return SpanningTree(distances, edges, cities, parents, np.empty(len(distances)))


@inlined
def span(tree: SpanningTree, count: int) -> float:
    """The length of the least tree over the first `count` cities, by Prim's algorithm.

    The last of them is the root. The others are reordered, and left with their parents.
    """
    _, edges, cities, parents, gaps = tree
    for place in range(count):
        gaps[place] = math.inf
    length = 0.0
    for outside in range(count - 1, 0, -1):
        joined, nearest, least = cities[outside], 0, math.inf
        for place in range(outside):
            edge = edges[joined, cities[place]]
            if edge < gaps[place]:
                gaps[place], parents[place] = edge, joined
            if gaps[place] < least:
                nearest, least = place, gaps[place]
        length, last = length + least, outside - 1
        cities[nearest], cities[last] = cities[last], cities[nearest]
        parents[nearest], parents[last] = parents[last], parents[nearest]
        gaps[nearest] = gaps[last]
    return length
