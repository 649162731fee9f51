"""A built-in heuristic's values on some instances, and across every edge out of them."""

from typing import NamedTuple

import numpy as np
from pipeline.checks.patch import Label

from pipeline.checks import boards, states
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.methods import parts_of


class Survey(NamedTuple):
    """Where the domain maximises, these are profits and `sign` is -1."""

    sign: int
    estimates: np.ndarray
    at_goal: np.ndarray
    origins: np.ndarray
    costs: np.ndarray
    successors: np.ndarray


def survey(domain, heuristic, texts):
    labels = [Label(0, text, -np.inf, np.inf, None) for text in texts]
    if isinstance(domain, TileDomain):
        patches, goals = [boards.labelled(domain.tiles, labels)], boards.near_goal(domain.tiles, 1)
    else:
        patches = [states.labelled(domain, domain.instance(each.state), each) for each in labels]
        goals = (states.near_goal(domain, domain.instance(text), None, 1) for text in texts)

    def values(patch):
        return np.max([patch.estimates(name) for name in parts_of(heuristic)], axis=0)

    found = [(patch, values(patch)) for patch in patches]
    degrees = np.concatenate([np.diff(patch.edges.first) for patch in patches])
    return Survey(
        patches[0].sign,
        np.concatenate([h[: patch.size] for patch, h in found]),
        np.array([values(patch)[0] for patch in goals]),
        np.arange(len(texts)).repeat(degrees),
        np.concatenate([patch.sign * patch.edges.costs for patch in patches]),
        np.concatenate([h[patch.edges.targets] for patch, h in found]),
    )
