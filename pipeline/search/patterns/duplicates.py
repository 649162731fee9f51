"""An automaton that forbids move sequences which another sequence makes redundant.

Of all walks of the blank from one cell that have the same effect, only the first is kept:
shortest, then least in the order of MOVES. The least shortest solution of any board contains
only kept walks, so no optimal cost is lost (Taylor and Korf, 1993).

A state is the longest recent walk that could still grow into a forbidden one. It implies the
blank's cell, so the automaton is also the move generator.
"""

from functools import cache

from pipeline.search.domains.tiles.puzzle import NO_CELL, neighbours

Walk = bytes
"""The cells that the blank visits."""

LONGEST_WALK = 10


@cache
def automaton(rows: int, columns: int) -> list[list[tuple[int, int]]]:
    """For each state, its allowed moves as (next cell, next state). State c starts in cell c."""
    adjacent = [[c for c in row if c != NO_CELL] for row in neighbours(rows, columns).tolist()]
    forbidden = _redundant_walks(adjacent)
    prefixes = {walk[:length] for walk in forbidden for length in range(1, len(walk))}
    states = {walk: n for n, walk in enumerate(sorted(prefixes, key=lambda w: (len(w), w)))}

    def follow(walk: Walk) -> int | None:
        endings = [walk[start:] for start in range(len(walk))]
        if forbidden.isdisjoint(endings):
            return next(states[ending] for ending in endings if ending in states)
        return None

    return [
        [
            (cell, state)
            for cell in adjacent[walk[-1]]
            if (state := follow(walk + bytes([cell]))) is not None
        ]
        for walk in states
    ]


def _redundant_walks(adjacent: list[list[int]]) -> set[Walk]:
    """The redundant walks that contain no shorter redundant walk."""
    cells = range(len(adjacent))
    # A board here says which cell each piece came from, the blank too, so starts never mix.
    kept = {bytes([start]): bytes(cells) for start in cells}
    effects = {(start, bytes(cells)) for start in cells}
    redundant = set()
    for _ in range(LONGEST_WALK):
        shorter, kept = kept, {}
        for walk, board in shorter.items():
            for cell in adjacent[walk[-1]]:
                longer = walk + bytes([cell])
                if longer[1:] not in shorter:
                    continue
                moved = bytearray(board)
                moved[walk[-1]], moved[cell] = moved[cell], moved[walk[-1]]
                if (effect := (walk[0], bytes(moved))) in effects:
                    redundant.add(longer)
                else:
                    effects.add(effect)
                    kept[longer] = effect[1]
    return redundant
