"""The ways to search one board, and the choice among them.

The nodes of an iteration can differ tenfold with the partitions, and with the end from which it
starts. Which are best depends on the board, so they compete by forecasts.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from pipeline.search.domains.tiles.patterns.heuristic import Lens, PatternHeuristic, are_crossed

_UNCROSSED = 1.15
"""How much longer a node takes when a move can be vertical through both lenses."""
_PARTNERS = 18
_FINALS = ((10, 4), (3, 12))
"""For each round: how many routes are in it, and how many times larger its samples are."""


class Route(NamedTuple):
    backwards: bool
    """From the goal to the board."""
    lenses: tuple[Lens, ...]


def usual_route(heuristic: PatternHeuristic) -> Route:
    """Where the goal has no reflection, an alternative takes its place."""
    own = heuristic.own_lenses
    if len(own) == 2 or not heuristic.has_alternatives:
        return Route(False, own)
    others = heuristic.lenses(heuristic.puzzle.goal.index(0))
    return Route(False, (own[0], min(others, key=partial(_likeness, own[0]))))


def best_route(
    heuristic: PatternHeuristic, blank: int, nodes: Callable[[Route, int], float], sample: int
) -> Route:
    """`nodes` forecasts a route from a sample of that size. The board's blank is in `blank`."""

    @cache
    def effort(route: Route, sharpness: int = 1) -> float:
        return nodes(route, sharpness * sample) * (1 if are_crossed(*route.lenses) else _UNCROSSED)

    rivals = [
        *_promising(False, heuristic.lenses(heuristic.puzzle.goal.index(0)), effort),
        *_promising(True, heuristic.lenses(blank), effort),
    ]
    rivals = sorted(rivals, key=effort)
    for entrants, sharpness in _FINALS:
        rivals = sorted(rivals[:entrants], key=partial(effort, sharpness=sharpness))
    return rivals[0]


def _promising(
    backwards: bool, lenses: Sequence[Lens], effort: Callable[[Route], float]
) -> list[Route]:
    """Pairs are too many to try. The best lens gets each partner, and then the best of those."""
    alone = sorted((Route(backwards, (lens, lens)) for lens in lenses), key=effort)
    routes, partners = alone[:1], [route.lenses[0] for route in alone[:_PARTNERS]]
    for _ in range(2):
        if partners:
            leader, *partners = partners
            pairs = sorted((Route(backwards, (leader, other)) for other in partners), key=effort)
            routes, partners = routes + pairs, [route.lenses[1] for route in pairs]
    return routes


def _likeness(one: Lens, other: Lens) -> tuple[bool, int]:
    return not are_crossed(one, other), len(_groups(one) & _groups(other))


def _groups(lens: Lens) -> set[frozenset[int]]:
    """Its parts, as cells of the board."""
    return {frozenset(map(lens.view.index, part.homes)) for part in lens.partition}
