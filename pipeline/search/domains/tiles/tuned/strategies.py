"""A *strategy* is a direction and the lookups to search with. This chooses one for a board.

The nodes of an iteration can differ tenfold with the partitions, and with the end from which it
starts. Which are best depends on the board, so strategies compete by forecasts.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from pipeline.search.domains.tiles.patterns.heuristic import Lookup, PatternHeuristic

_PARALLEL_SLOWDOWN = 1.15
"""How much longer a node takes when a move can be vertical in both lookups."""
_PARTNERS = 18
_FINALS = ((10, 4), (3, 12))
"""For each round: how many strategies are in it, and how many times larger its samples are."""


class Strategy(NamedTuple):
    backwards: bool
    """Whether the search runs from the goal to the board."""
    lookups: tuple[Lookup, ...]


def usual_strategy(heuristic: PatternHeuristic) -> Strategy:
    """The regular and reflected lookups. An alternative stands in for a missing reflection."""
    own = heuristic.own_lookups
    if len(own) == 2 or not heuristic.has_alternatives:
        return Strategy(False, own)
    others = heuristic.lookups(heuristic.puzzle.goal.index(0))
    return Strategy(False, (own[0], min(others, key=partial(_likeness, own[0]))))


def best_strategy(
    heuristic: PatternHeuristic, blank: int, nodes: Callable[[Strategy, int], float], sample: int
) -> Strategy:
    """`nodes` forecasts a strategy from a sample of some size. `blank` is the board's blank."""

    @cache
    def effort(strategy: Strategy, sharpness: int = 1) -> float:
        slowdown = 1 if Lookup.is_perpendicular(*strategy.lookups) else _PARALLEL_SLOWDOWN
        return nodes(strategy, sharpness * sample) * slowdown

    forwards = _promising(False, heuristic.lookups(heuristic.puzzle.goal.index(0)), effort)
    rivals = sorted(forwards + _promising(True, heuristic.lookups(blank), effort), key=effort)
    for entrants, sharpness in _FINALS:
        rivals = sorted(rivals[:entrants], key=partial(effort, sharpness=sharpness))
    return rivals[0]


def _promising(
    backwards: bool, lookups: Sequence[Lookup], effort: Callable[[Strategy], float]
) -> list[Strategy]:
    """Pairs are too many to try: the best lookup tries each partner, then its best one does."""
    alone = sorted((Strategy(backwards, (lookup, lookup)) for lookup in lookups), key=effort)
    tried, partners = alone[:1], [each.lookups[0] for each in alone[:_PARTNERS]]
    for _ in range(2):
        if partners:
            leader, *partners = partners
            pairs = sorted((Strategy(backwards, (leader, other)) for other in partners), key=effort)
            tried, partners = tried + pairs, [pair.lookups[1] for pair in pairs]
    return tried


def _likeness(one: Lookup, other: Lookup) -> tuple[bool, int]:
    return not one.is_perpendicular(other), len(_groups(one) & _groups(other))


def _groups(lookup: Lookup) -> set[frozenset[int]]:
    """The lookup's patterns, as cells of the board."""
    return {frozenset(map(lookup.symmetry.index, part.homes)) for part in lookup.partition}
