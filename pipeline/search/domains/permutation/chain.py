"""A stabiliser chain of the group that a puzzle's moves generate, by the Schreier-Sims method.

An *element* is a move as an array, with `source << 8 | twist` for each place. Level i of the chain
is the subgroup that leaves the places before i alone. Its *transversal* has an element for each way
in which that subgroup can fill place i. Every element of the group is, in just one way, an element
of the first transversal followed by one of the second, and so on.

Every Schreier generator is sifted, as in Knuth's variant, so the chain is certainly complete. That
is spared only where the next level already holds all that it could, as in a symmetric group.
"""

from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel, specialise
from pipeline.search.domains.permutation.definition import Definition, is_odd
from pipeline.search.draws import below
from pipeline.search.intrinsics import unsigned
from pipeline.search.problem import copy

SOURCE_SHIFT, TWIST_MASK = 8, 255

_MOST_WORK = 4_000_000_000
"""A limit on elements times places squared. All the orders of 256 pieces take half of it."""
_FEWEST_MIXED, _MIXING_ROUNDS = 8, 12


class _Chain(NamedTuple):
    elements: Array
    starts: Array
    """Each level's transversal is `counts[level]` elements from here, the identity first."""
    counts: Array
    rows: Array
    """By level, source and twist: which element fills the level's place so, or -1."""
    twists: Array
    """How many a piece has, for each place."""


def transversals(definition: Definition) -> list[Array]:
    """The transversals that hold more than the identity. Free moves are generators too."""
    room, places = _room(definition), len(definition.goal)
    chain = _trivial_chain(definition, room)
    generators = [np.empty((0, places), np.uint32)] * places
    done = [np.empty(0, np.int64)] * places
    scratch = np.empty((4, places), np.uint32)
    is_closed = specialise(_is_closed, chain, 0, generators[0], done[0], True, scratch)

    def adopt(level: int, element: Array) -> None:
        generators[level] = np.vstack([generators[level], element])
        done[level] = np.append(done[level], 0)

    for generator in _mixed(definition, chain.twists):
        if _contains(chain, 0, generator, scratch):
            continue
        adopt(level := 0, generator)
        while level >= 0:  # the levels below this one are complete
            may_stray = bool((chain.counts < room)[level + 1 :].any())
            if is_closed(chain, level, generators[level], done[level], may_stray, scratch):
                level -= 1
            else:
                adopt(level := level + 1, scratch[_STRAY])
            if chain.counts.sum() * places**2 > _MOST_WORK:
                raise InputError(f"these moves of {places} places generate too large a group")
    spans = zip(chain.starts, chain.counts, strict=True)
    return [chain.elements[start : start + count] for start, count in spans if count > 1]


def _room(definition: Definition) -> Array:
    """The most elements that each transversal could have."""
    ends = np.cumsum([each.size for each in definition.sets])[definition.set_at]
    choices = ends - np.arange(len(ends))
    orders = (np.array(move.sources) for move in (*definition.moves, *definition.free_moves))
    if not any(map(is_odd, orders)):
        choices[-2:] = 1  # even moves cannot exchange the last two pieces alone
    return np.asarray(choices * definition.twists_at)


def _trivial_chain(definition: Definition, room: Array) -> _Chain:
    twists, places = definition.twists_at.astype(np.uint32), np.arange(len(definition.goal))
    elements, starts = np.empty((room.sum(), len(places)), np.uint32), room.cumsum() - room
    rows = np.full((len(places), len(places), twists.max()), -1, np.int32)
    elements[starts], rows[places, places, 0] = places << SOURCE_SHIFT, starts
    return _Chain(elements, starts, np.ones(len(places), np.int64), rows, twists)


def _mixed(definition: Definition, twists: Array) -> Array:
    """Other generators of the same group, by product replacement.

    Two or three such elements usually generate it all, where pancakes would need every flip.
    Which they are decides the order of the transversals, and so every sample.
    """
    moves = [*definition.moves, *definition.free_moves]
    given = np.array([np.array(move.sources) << SOURCE_SHIFT | move.twists for move in moves])
    count = max(len(moves), _FEWEST_MIXED)
    mixed = np.resize(given.astype(np.uint32), (count, len(twists)))
    for step, offset in enumerate(below(count - 1, 0, "mix", _MIXING_ROUNDS * count)):
        own, other = mixed[step % count], mixed[(step + 1 + offset) % count]
        first = own[other >> SOURCE_SHIFT]
        twist = ((first & TWIST_MASK) + (other & TWIST_MASK)) % twists
        own[:] = first >> SOURCE_SHIFT << SOURCE_SHIFT | twist
    return mixed


_SIFTED, _PRODUCT, _INVERSE, _STRAY = range(4)
"""The rows of `scratch`."""


def _is_closed(
    chain: _Chain, level: int, generators: Array, done: Array, may_stray: bool, scratch: Array
) -> bool:
    """Grow a transversal, until a Schreier generator strays outside the next level.

    `done` is how many of its elements each generator has been multiplied by.
    """
    product, inverse, stray = scratch[_PRODUCT], scratch[_INVERSE], scratch[_STRAY]
    start = chain.starts[level]
    while True:
        laggard = done.argmin()
        if done[laggard] == chain.counts[level]:
            return True
        _compose(chain, 0, generators[laggard], chain.elements[start + done[laggard]], product)
        done[laggard] += 1
        source, twist = product[level] >> SOURCE_SHIFT, product[level] & TWIST_MASK
        row = chain.rows[level, source, twist]
        if row < 0:
            chain.rows[level, source, twist] = start + chain.counts[level]
            copy(product, chain.elements[start + chain.counts[level]])
            chain.counts[level] += 1
        elif may_stray:
            for place, piece in enumerate(product):
                undone = _untwist(chain, place, piece)
                inverse[piece >> SOURCE_SHIFT] = place << SOURCE_SHIFT | undone
            _compose(chain, 0, inverse, chain.elements[row], stray)
            if not _sifts(chain, level + 1, stray, scratch):
                return False


@kernel
def _contains(chain: _Chain, level: int, element: Array, scratch: Array) -> bool:
    return _sifts(chain, level, element, scratch)


@inlined
def _sifts(chain: _Chain, first_level: int, element: Array, scratch: Array) -> bool:
    """Whether the transversals can bring each of the element's pieces home in turn."""
    sifted, spare = scratch[_SIFTED], scratch[_PRODUCT]
    copy(element, sifted)
    for level in range(first_level, len(sifted)):
        place = level
        while sifted[unsigned(place)] >> SOURCE_SHIFT != level:
            place += 1
        row = chain.rows[level, place, _untwist(chain, place, sifted[place])]
        if row < 0:
            return False
        if row != chain.starts[level]:
            _compose(chain, level, sifted, chain.elements[row], spare)
            sifted, spare = spare, sifted
    return True


@inlined
def _compose(chain: _Chain, first_place: int, first: Array, second: Array, product: Array) -> None:
    for index in range(first_place, len(product)):
        place = unsigned(index)
        piece, added = first[second[place] >> SOURCE_SHIFT], second[place] & TWIST_MASK
        wraps = (piece & TWIST_MASK) + added >= chain.twists[place]
        product[place] = piece + added - wraps * chain.twists[place]


@inlined
def _untwist(chain: _Chain, place: int, piece: int) -> int:
    twist = piece & TWIST_MASK
    return int(chain.twists[place] - twist) if twist else 0
