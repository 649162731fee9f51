"""Good pieces for the tables of any definition, where no user names them."""

from collections.abc import Collection

import numpy as np

from pipeline.search.domains.permutation.patterns.index import entries_of
from pipeline.search.domains.permutation.patterns.lookups import images_of
from pipeline.search.domains.permutation.patterns.points import Points, Team

_MOST_TABLES = 4

Kind = tuple[int, int]
"""A set, and a kind of piece in it. A user can name no less."""


def covering(points: Points, size: int) -> list[tuple[Team, ...]]:
    """Tables of up to `size` entries, until each piece is in one or in the image of one.

    Where no piece fits, as when very many are identical, there is one table of no pieces.
    """
    kinds = dict.fromkeys(team[:2] for team in points.teams)
    usable = [kind for kind in kinds if 1 < entries_of(_teams(points, [kind])) <= size]
    left, tables = usable, list[tuple[Team, ...]]()
    while left and len(tables) < _MOST_TABLES:
        tables.append(_grown(points, usable, left, size))
        images = images_of(points, points.numbers_of(tables[-1]))
        covered = {points.teams[team][:2] for _, image in images for team in image}
        left = [kind for kind in left if kind not in covered]
    return tables or [()]


def _grown(points: Points, usable: list[Kind], wanted: list[Kind], size: int) -> tuple[Team, ...]:
    """Pieces that the same moves disturb get in each other's way, and a table sees that."""
    homes = points.goals[0]
    is_moved = points.after[:, homes] != homes
    moves_of = {team[:2]: is_moved[:, team.pieces].any(axis=1) for team in points.teams}
    chosen = [max(wanted, key=lambda kind: entries_of(_teams(points, [kind])))]

    def remoteness(kind: Kind) -> tuple[bool, bool, int]:
        return kind[0] != chosen[0][0], kind not in wanted, -disturbed @ moves_of[kind]

    while True:
        disturbed = np.sum([moves_of[kind] for kind in chosen], axis=0)
        others = sorted((kind for kind in usable if kind not in chosen), key=remoteness)
        fitting = (kind for kind in others if entries_of(_teams(points, [*chosen, kind])) <= size)
        if not (kind := next(fitting, None)):
            return _teams(points, chosen)
        chosen.append(kind)


def _teams(points: Points, kinds: Collection[Kind]) -> tuple[Team, ...]:
    return tuple(team for team in points.teams if team[:2] in kinds)
