"""Automorphisms of a set of triples of vertices, by individualisation and refinement.

A colouring gives each vertex a hash of all that is known about it, so an automorphism can only map
a vertex to one of the same colour. Colours only guide the search: each result is checked against
the triples themselves.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.search.arrays import Array

_MOST_WORK = 25_000_000
"""In triples visited, and not in seconds, so that every machine stops at the same point."""
_WORK_OF_A_PASS = 3000
"""What a pass over the triples costs, however few they are."""
_ROLES = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F], [0x165667B19E3779F9]], np.uint64)


class OutOfWorkError(Exception):
    """The search has reached its bound."""


class Automorphisms:
    """Each is an array with the image of every vertex, and keeps the vertices' `classes`."""

    def __init__(self, classes: Array, triples: Array, deciding: int) -> None:
        """`triples` has three rows. Only the images of the first `deciding` vertices matter."""
        self._deciding = deciding
        self._classes, self._triples, self._work = classes, triples, 0
        self._codes = self._encoded(triples)
        self._colours = self._refined(classes.astype(np.uint64))

    def extending(self, vertices: Array, images: Array) -> Array | None:
        """One that maps these vertices to those, if there is any."""
        return self._between(*(self._marked(self._colours, each) for each in (vertices, images)))

    def generators(self) -> Iterator[Array]:
        """Together they give every way in which automorphisms permute the deciding vertices.

        Those that fix the most come first, so the ones so far always generate a stabiliser.
        """
        chain, colours = [], self._colours
        while _cell_sizes(colours[: self._deciding]).max() > 1:
            cell = self._cell_to_split(colours)
            before, colours = colours, self._marked(colours, cell[:1])
            chain.append((cell.tolist(), before, colours))
        found: list[Array] = []
        for (base, *others), before, after in reversed(chain):
            tried = [base]
            for vertex in others:
                if vertex in _orbit(tried, found):
                    continue
                tried.append(vertex)
                if (images := self._between(after, self._marked(before, [vertex]))) is not None:
                    found.append(images)
                    yield images

    def _between(self, left: Array, right: Array) -> Array | None:
        """One that turns the left colouring into the right, by depth-first search."""
        stack = [iter([(left, right)])]
        while stack:
            if not (pair := next(stack[-1], None)):
                stack.pop()
                continue
            vertices, images = (np.argsort(colours, kind="stable") for colours in pair)
            if np.array_equal(pair[0][vertices], pair[1][images]):
                if self._holds(guess := images[np.argsort(vertices)]):
                    return np.asarray(guess)
                stack.append(self._branches(*pair))
        return None

    def _branches(self, left: Array, right: Array) -> Iterator[tuple[Array, Array]]:
        if len(cell := self._cell_to_split(left)):
            marked = self._marked(left, cell[:1])
            for vertex in np.flatnonzero(right == left[cell[0]]).tolist():
                yield marked, self._marked(right, [vertex])

    def _cell_to_split(self, colours: Array) -> Array:
        """The most vertices that share a colour, since marking one of them tells the most.

        Those in a triple with an undecided vertex come first: the others may be many and idle.
        """
        self._spend()
        sizes = _cell_sizes(colours)
        is_undecided = (sizes > 1) & (np.arange(len(sizes)) < self._deciding)
        is_near = is_undecided.copy()
        is_near[self._triples[1, is_undecided[self._triples[0]]]] = True
        first = (sizes * is_near if is_near.any() else sizes).argmax()
        return np.flatnonzero((colours == colours[first]) & (sizes > 1))

    def _holds(self, images: Array) -> bool:
        self._spend()
        keeps_classes = np.array_equal(self._classes[images], self._classes)
        return keeps_classes and np.array_equal(self._encoded(images[self._triples]), self._codes)

    def _encoded(self, triples: Array) -> Array:
        return np.sort(np.ravel_multi_index(tuple(triples), (len(self._classes),) * 3))

    def _marked(self, colours: Array, vertices: Array | Sequence[int]) -> Array:
        """Each of the vertices gets a colour of its own."""
        colours = colours.copy()
        colours[vertices] += np.arange(1, len(vertices) + 1, dtype=np.uint64)
        return self._refined(colours)

    def _refined(self, colours: Array) -> Array:
        """Each vertex takes in the colours of its triples, until that tells no more apart."""
        colours, count = _mixed(colours), 0
        while count < (count := len(set(colours.tolist()))):
            self._spend()
            hashes = _mixed((colours.take(self._triples) * _ROLES).sum(axis=0))
            np.add.at(colours, self._triples.ravel(), (hashes * _ROLES).ravel())
            colours = _mixed(colours)
        return colours

    def _spend(self) -> None:
        self._work += _WORK_OF_A_PASS + self._triples.shape[1]
        if self._work > _MOST_WORK:
            raise OutOfWorkError


def _mixed(words: Array) -> Array:
    words = (words ^ words >> np.uint64(31)) * _ROLES[0] + _ROLES[2]
    words = (words ^ words >> np.uint64(29)) * _ROLES[1]
    return np.asarray(words ^ words >> np.uint64(32))


def _cell_sizes(colours: Array) -> Array:
    """For each vertex, how many have its colour."""
    _, cells, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    return sizes[cells]


def _orbit(vertices: Sequence[int], generators: Sequence[Array]) -> set[int]:
    found = fresh = set(vertices)
    while fresh := {v for images in generators for v in images[list(fresh)].tolist()} - found:
        found = found | fresh
    return found
