"""The symmetries of a definition: rearrangements that keep every state's distance from the goal."""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.definition import Definition


class Symmetries(NamedTuple):
    """A whole group, with the identity first.

    Under symmetry s, place i gets `values[s, i, v]`, where v is the byte at `sources[s, i]`. All the
    pieces of one kind become pieces of one kind.
    """

    sources: Array
    values: Array

    def image(self, states: States, symmetry: int) -> States:
        places = np.arange(states.shape[1])
        return np.asarray(self.values[symmetry][places, states[:, self.sources[symmetry]]])


def symmetries_of(definition: Definition) -> Symmetries:
    places = len(definition.goal)
    values = np.tile(np.arange(256, dtype=np.uint8), (1, places, 1))
    return Symmetries(np.arange(places)[None], values)
