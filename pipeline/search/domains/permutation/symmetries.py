"""The symmetries of a definition: rearrangements that keep every state's distance from the goal.

Think of a place as a ring of stickers, one for each twist. A move then only permutes stickers, and
a state gives each of them a label, which identical pieces share. A definition is these triples:

    (move, sticker, the sticker that it is filled from)
    (goal, sticker, its label there)
    (set, sticker, either neighbour in its ring)

An automorphism of them maps moves onto moves and goals onto goals, and so paths onto paths of the
same length. That is the whole proof, and it covers reflections, which reverse the rings.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.automorphisms import Automorphisms, OutOfWorkError
from pipeline.search.domains.permutation.definition import Definition, Move

MOST_SYMMETRIES = 1024
"""Splits depend on this and on the order of the search, so neither may change after a release."""


class Symmetries(NamedTuple):
    """A whole group of maps of the solvable states, with the identity first.

    Under symmetry s, place i gets `values[s, i, v]`, where v is the byte at `sources[s, i]`. All
    the pieces of one kind become pieces of one kind. An unsolvable state stays unsolvable.
    """

    sources: Array
    values: Array

    def image(self, states: States, symmetry: int) -> States:
        places = np.arange(states.shape[1])
        return np.asarray(self.values[symmetry][places, states[:, self.sources[symmetry]]])


def symmetries_of(definition: Definition) -> Symmetries:
    """All of them, or a subgroup if they are too many or too hard to find."""
    return _search(definition)[0]


def are_all_symmetries_known(definition: Definition) -> bool:
    return _search(definition)[1]


@lru_cache(maxsize=16)
def _search(definition: Definition) -> tuple[Symmetries, bool]:
    stickers = _Stickers(definition)
    key = partial(_key, stickers.deciding)
    identity = np.arange(len(stickers.classes))
    group, generators = {key(identity): identity}, list[Array]()
    is_whole = True
    try:
        for found in (each for each in stickers.automorphisms() if key(each) not in group):
            if 2 * len(group) > MOST_SYMMETRIES:  # and a larger group is at least twice as large
                raise OutOfWorkError
            if larger := _generated(group, [*generators, found], key):
                group, generators = larger, [*generators, found]
            else:
                is_whole = False
    except OutOfWorkError:
        is_whole = False
    return stickers.as_symmetries([group[each] for each in sorted(group)]), is_whole


def _key(deciding: int, images: Array) -> bytes:
    """Big-endian, so that keys sort alike on every machine, with the identity's first."""
    return images[:deciding].astype(">u4").tobytes()


def _generated(
    subgroup: dict[bytes, Array], generators: list[Array], key: Callable[[Array], bytes]
) -> dict[bytes, Array] | None:
    """None if the group is too large."""
    group, queue = dict(subgroup), list(subgroup.values())
    for element in queue:
        for generator in generators:
            product = generator[element]
            if group.setdefault(key(product), product) is product:
                queue.append(product)
        if len(group) > MOST_SYMMETRIES:
            return None
    return group


class _Stickers:
    """The vertices are the moves, the goals, the sets, the stickers and the labels, in order."""

    def __init__(self, definition: Definition) -> None:
        self._definition, twists = definition, definition.twists_at
        self._moves = sorted({move._replace(name="") for move in definition.moves})
        self._places = np.repeat(np.arange(len(twists)), twists)
        self._firsts = twists.cumsum() - twists
        self._ring_offsets = np.arange(len(self._places)) - self._firsts[self._places]
        self._twists, self._sets = twists[self._places], definition.set_at[self._places]
        self._is_ignored = np.zeros((len(definition.sets), 256), np.bool_)
        for index, pieces in enumerate(definition.sets):
            self._is_ignored[index, list(pieces.untwistable)] = True

        self._goal_labels = self._shown(definition.goals[:, self._places])
        self._labels = np.unique(self._goal_labels)
        sizes = [len(self._moves), len(definition.goals), len(definition.sets)]
        sizes += [len(self._places), len(self._labels)]
        self.classes = np.repeat(np.arange(len(sizes)), sizes)
        self._goal, self._set, self._sticker, self._label, _ = np.cumsum(sizes).tolist()
        self.deciding = self._set
        """What a symmetry does to the moves and goals decides what it does to solvable states."""

    def automorphisms(self) -> Iterator[Array]:
        """Free moves come first, and then the file's rotations, so that a subgroup keeps them."""
        search = Automorphisms(self.classes, self._triples(), self.deciding)
        labels = np.arange(self._label, len(self.classes))
        stickers = np.arange(self._sticker, self._label)
        seeds = [(move, labels) for move in self._definition.free_moves]
        seeds += [(move, np.array([self._goal])) for move in self._definition.rotations]
        for move, fixed in seeds:
            pair = (np.append(each, fixed) for each in (self._sources(move), stickers))
            if (images := search.extending(*pair)) is not None:
                yield images
        yield from search.generators()

    def as_symmetries(self, group: list[Array]) -> Symmetries:
        """A place's byte is the label of its first sticker."""
        used = 1 + (self._labels % 256).max()
        shown = self._label_vertices(self._shown(np.arange(used)[:, None]).T)
        bytes_of = np.append(np.zeros(self._label), self._labels % 256).astype(np.uint8)
        sources = np.empty((len(group), len(self._firsts)), np.int64)
        values = np.zeros((*sources.shape, 256), np.uint8)
        for number, images in enumerate(group):
            origins = np.argsort(images)[self._sticker + self._firsts] - self._sticker
            sources[number] = self._places[origins]
            values[number, :, :used] = bytes_of[images].take(shown[origins])
        values[0] = np.arange(256)
        return Symmetries(sources, values)

    def _triples(self) -> Array:
        stickers = np.arange(self._sticker, self._label)
        sources = np.array([self._sources(move) for move in self._moves])
        moves, moved = np.nonzero(sources != stickers)
        goals = np.arange(self._goal, self._set)[:, None]
        rings = self._sticker + self._firsts[self._places]
        neighbours = rings + (self._ring_offsets + np.array([[1], [-1]])) % self._twists
        relations = (
            (moves, stickers[moved], sources[moves, moved]),
            (goals, stickers, self._label_vertices(self._goal_labels)),
            (self._set + self._sets, stickers, neighbours),
        )
        return np.hstack([np.reshape(np.broadcast_arrays(*each), (3, -1)) for each in relations])

    def _sources(self, move: Move) -> Array:
        """For each sticker, the vertex of the one that it is filled from."""
        offsets = (self._ring_offsets + np.array(move.twists)[self._places]) % self._twists
        return np.asarray(self._sticker + self._firsts[list(move.sources)][self._places] + offsets)

    def _shown(self, values: Array) -> Array:
        """Each sticker's label, as `256 * set + byte`, where its place holds that value."""
        kinds, twists = np.divmod(values, self._twists)
        twists = np.where(self._is_ignored[self._sets, kinds], 0, twists + self._ring_offsets)
        return np.asarray(256 * self._sets + kinds * self._twists + twists % self._twists)

    def _label_vertices(self, labels: Array) -> Array:
        """A label that no piece has gets any vertex."""
        return np.asarray(self._label + np.searchsorted(self._labels[:-1], labels))
