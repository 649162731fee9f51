"""Short ways to search, and truths that owe nothing to the search core."""

import csv
import functools
from pathlib import Path

from hypothesis import Phase, settings

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.graph.world import GraphWorld
from pipeline.search.methods import Method
from pipeline.search.patterns.partitions import default_partitions
from pipeline.search.solver import Searcher
from tests.reference import REFERENCE
from tests.search.patterns.support import heuristic

PANCAKES = Path(__file__).parents[3] / "docs" / "examples" / "pancakes.py"
quick = settings(
    derandomize=True, deadline=None, database=None, max_examples=60, phases=[Phase.generate]
)


def solve(world, state, *method, limits=None, patterns=None, plugins=None, **named):
    searcher = Searcher(world, Method(*method, **named), patterns, plugins)
    return searcher.solve(world.parse_state(state), limits or Limits(), StopFlag())


def trace(world, state, *method, steps=50, **named):
    searcher = Searcher(world, Method(*method, **named))
    return searcher.trace(world.parse_state(state), Limits(), StopFlag(), steps)


def graph(edges, goal=None, h=None, directed=True):
    """From `A B 3, B C 1`, with `h` as the table named `table`."""
    triples = [edge.split() for edge in edges.split(",")]
    places = sorted({place for triple in triples for place in triple[:2]})
    arcs = [(places.index(a), places.index(b), float(cost)) for a, b, cost in triples]
    tables = {"table": [h.get(place, 0) for place in places]} if h else None
    return GraphWorld(places, arcs, directed, goal=goal, tables=tables)


def reference_rows(name):
    with (REFERENCE / name).open() as file:
        return list(csv.DictReader(file))


@functools.cache
def tile_distances(goal, columns):
    """Each solvable board's distance, by a plain breadth-first search."""
    distances, queue = {goal: 0}, [goal]
    for board in queue:
        blank = board.index(0)
        sideways = [cell for cell in (blank - 1, blank + 1) if cell // columns == blank // columns]
        for cell in (blank - columns, blank + columns, *sideways):
            if 0 <= cell < len(board):
                child = list(board)
                child[blank], child[cell] = child[cell], 0
                if tuple(child) not in distances:
                    distances[tuple(child)] = distances[board] + 1
                    queue.append(tuple(child))
    return distances


@functools.cache
def pattern_heuristic(puzzle):
    return heuristic(puzzle, next(default_partitions(puzzle)))
