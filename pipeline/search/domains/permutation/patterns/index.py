"""A pattern's index: a number for each way to lay out some teams of pieces.

Each team is one digit, of the places that it takes among those still free, and of its twists. The
places taken are bits of a word. A *code* holds all that the digit needs to know about one piece at
one point, so a move or a symmetry costs nothing: it is only another table of codes.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.permutation.patterns.points import Points, Team
from pipeline.search.intrinsics import count_ones, trailing_zeros

MOST_BITS = 62
"""An orbit that does not fit has no bits, and its index has unused entries."""

_BIT_MASK, _BIT_SHIFT = 63, 6
_BINOMIALS = np.array([[math.comb(n, k) for k in range(64)] for n in range(64)])


class Digit(NamedTuple):
    team: Team
    radix: int
    first_bit: int | None
    bits_before: int
    """How many pieces of earlier digits lie on lower bits, whatever the state."""


def digits_of(teams: Sequence[Team]) -> list[Digit]:
    """The teams of an orbit must be together. One that has no choice left needs no digit."""
    needed = [digit.team for digit in _each_digit(teams) if digit.radix > 1]
    return list(_each_digit(needed or teams[:1]))


def _each_digit(teams: Sequence[Team]) -> Iterator[Digit]:
    orbit, first_bit, next_bit, taken, before = None, None, 0, 0, 0
    for team in teams:
        if team.orbit != orbit:
            orbit, before, end = team.orbit, taken, next_bit + len(team.orbit)
            first_bit, next_bit = (next_bit, end) if end <= MOST_BITS else (None, next_bit)
        copies, free = len(team.pieces), len(team.orbit) - (taken - before)
        ways = len(team.orbit) ** copies if first_bit is None else math.comb(free, copies)
        yield Digit(team, ways * team.twists**copies, first_bit, before)
        taken += copies * (first_bit is not None)


def entries_of(teams: Sequence[Team]) -> float:
    """The size of their table, or infinity if identical pieces lie in an orbit with no bits."""
    digits = digits_of(teams)
    if any(each.first_bit is None and len(each.team.pieces) > 1 for each in digits):
        return math.inf
    return math.prod(each.radix for each in digits)


class Slots(NamedTuple):
    """How to index a pattern. Each array has a *slot* for each of its pieces, team after team."""

    pieces: Array
    copies: Array
    """How many are in its team."""
    twists: Array
    units: Array
    """What 1 in its team's digit is worth."""
    free: Array
    """The bits of its orbit."""
    origins: Array
    """For each place of its orbit, the point of the first twist."""
    codes: Array
    """The code of its piece at each point."""


def slots_of(points: Points, teams: Sequence[Team]) -> Slots:
    rows, unit = [], int(entries_of(teams))
    for team, radix, first_bit, before in digits_of(teams):
        unit //= radix
        places = np.searchsorted(team.orbit, points.place_of) % len(team.orbit)
        twists, copies = points.twist_of % team.twists, len(team.pieces)
        worth = ((places + before) * team.twists + twists) * (unit if copies == 1 else 1)
        codes = worth << _BIT_SHIFT | (MOST_BITS if first_bit is None else first_bit + places)
        free = 0 if first_bit is None else (1 << len(team.orbit)) - 1 << first_bit
        origins = np.resize(points.first_at[list(team.orbit)], len(points.first_at))
        origins += points.twist_of[points.goals[0, team.pieces.start]] * (team.twists == 1)
        rows += [(piece, copies, team.twists, unit, free, origins, codes) for piece in team.pieces]
    return Slots(*map(np.array, zip(*rows, strict=True)))


@inlined
def add_piece(code: int, stride: int, index: int, taken: int) -> tuple[int, int]:
    """Add a team of one piece to an index. `stride` is its unit times its twists."""
    bit = 1 << (code & _BIT_MASK)
    return index + (code >> _BIT_SHIFT) - stride * count_ones(taken & (bit - 1)), taken | bit


@inlined
def add_team(codes: Array, twists: int, unit: int, index: int, taken: int) -> tuple[int, int]:
    """Add a team of identical pieces, in any order, to an index."""
    own = ways = twisting = 0
    for code in codes:
        own |= 1 << (code & _BIT_MASK)
    for code in codes:
        below, worth = (1 << (code & _BIT_MASK)) - 1, code >> _BIT_SHIFT
        order = count_ones(own & below)
        if twists > 1:
            worth, twisting = worth // twists, twisting + worth % twists * twists**order
        ways += _BINOMIALS[worth - count_ones(taken & below), order + 1]
    return index + (ways * twists ** len(codes) + twisting) * unit, taken | own


@inlined
def lay_team(slots: Slots, first: int, digit: int, taken: int, points: Array) -> None:
    """Set the points of the team that starts at a slot, from its digit."""
    copies, twists, orbit = slots.copies[first], slots.twists[first], slots.free[first]
    ways, twisting = divmod(digit, twists**copies) if twists > 1 else (digit, 0)
    for order in range(copies - 1, -1, -1):
        place, twist = ways, twisting
        if order:
            place = order
            while _BINOMIALS[place + 1, order + 1] <= ways:
                place += 1
            ways -= _BINOMIALS[place, order + 1]
            twist, twisting = divmod(twisting, twists**order)
        if orbit:
            free = orbit & ~taken
            for _ in range(place):
                free &= free - 1
            place = trailing_zeros(free) - trailing_zeros(orbit)
        points[first + order] = slots.origins[first, place] + twist
