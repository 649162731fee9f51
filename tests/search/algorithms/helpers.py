"""Short ways to search."""

import functools

from hypothesis import Phase, settings

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.graph.domain import GraphDomain
from pipeline.search.domains.tiles.patterns.partitions import default_partitions
from pipeline.search.methods import Method
from pipeline.search.outcome import solve_each
from pipeline.search.solver import Searcher
from tests.search.domains.tiles.patterns.support import heuristic

quick = settings(max_examples=60, phases=[Phase.generate])


def solve(domain, state, *method, limits=None, patterns=None, plugins=None, **named):
    searcher = Searcher(domain, Method(*method, **named), patterns, plugins)
    return searcher.solve(domain.parse_state(state), limits or Limits(), StopFlag())


def solve_all(domain, states, *method):
    """In one batch, whose searches share their memory. Reserving it outlasts a small search."""
    return solve_each(Searcher(domain, Method(*method)), list(map(domain.parse_state, states)))


def trace(domain, state, *method, steps=50, **named):
    searcher = Searcher(domain, Method(*method, **named))
    return searcher.trace(domain.parse_state(state), Limits(), StopFlag(), steps)


def graph(edges, goal=None, h=None, directed=True):
    """From `A B 3, B C 1`, with `h` as the table named `table`."""
    triples = [edge.split() for edge in edges.split(",")]
    places = sorted({place for triple in triples for place in triple[:2]})
    arcs = [(places.index(a), places.index(b), float(cost)) for a, b, cost in triples]
    tables = {"table": [h.get(place, 0) for place in places]} if h else None
    return GraphDomain(places, arcs, directed, goal=goal, tables=tables)


@functools.cache
def pattern_heuristic(puzzle):
    return heuristic(puzzle, next(default_partitions(puzzle)))
