"""A built-in heuristic's values on some instances, and across every edge out of them."""

from typing import NamedTuple

import numpy as np

from pipeline.checks import subgraph
from pipeline.checks.walkers import SpaceWalker, Walker
from pipeline.search.control import StopFlag
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import parse
from pipeline.search.plugins import Plugins


class Values(NamedTuple):
    """Where the domain maximises, these are profits and `sign` is -1."""

    sign: int
    estimates: np.ndarray
    at_goal: np.ndarray
    origins: np.ndarray
    costs: np.ndarray
    successors: np.ndarray


def estimates_on(graph, heuristic):
    """For every state of a subgraph."""
    domain, instance = graph.walker.domain, graph.walker.instance
    formula = parse(domain, heuristic)
    estimates = Estimates(domain, [formula], None, Plugins())
    return formula.evaluate(
        lambda leaf: graph.in_true_units(estimates(instance, graph.states, leaf))
    )


def values_of(domain, heuristic, texts):
    labels = [subgraph.Label(0, text, "train", -np.inf, np.inf, None) for text in texts]
    if domain.space:
        graphs = [subgraph.labelled(SpaceWalker(domain, domain.space), labels)]
    else:
        graphs = [subgraph.labelled(Walker(domain, each.state), [each]) for each in labels]
    goals = (subgraph.near_goal(graph.walker, None, 1, StopFlag()) for graph in graphs)

    found = [(graph, estimates_on(graph, heuristic)) for graph in graphs]
    degrees = np.concatenate([np.diff(graph.edges.first) for graph in graphs])
    return Values(
        graphs[0].sign,
        np.concatenate([h[: graph.size] for graph, h in found]),
        np.array([estimates_on(graph, heuristic)[0] for graph in goals]),
        np.arange(len(texts)).repeat(degrees),
        np.concatenate([graph.sign * graph.edges.costs for graph in graphs]),
        np.concatenate([h[graph.edges.targets] for graph, h in found]),
    )
