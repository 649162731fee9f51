"""A built-in heuristic's values on some instances, and across every edge out of them."""

from typing import NamedTuple

import numpy as np

from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.methods import parts_of
from pipeline.search.survey import boards, states
from pipeline.search.survey.patch import Label


class Survey(NamedTuple):
    """Where the world maximises, these are profits and `sign` is -1."""

    sign: int
    estimates: np.ndarray
    at_goal: np.ndarray
    origins: np.ndarray
    costs: np.ndarray
    successors: np.ndarray


def survey(world, heuristic, texts):
    labels = [Label(0, text, -np.inf, np.inf, None) for text in texts]
    if isinstance(world, TileWorld):
        patches, goals = [boards.labelled(world.tiles, labels)], boards.near_goal(world.tiles, 1)
    else:
        patches = [states.labelled(world, world.instance(each.state), each) for each in labels]
        goals = (states.near_goal(world, world.instance(text), None, 1) for text in texts)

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
