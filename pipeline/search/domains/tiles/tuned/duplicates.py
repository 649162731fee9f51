"""An automaton that forbids move sequences which another sequence makes redundant.

Of all walks of the blank from one cell that have the same effect, only the first is kept:
shortest, then least in the order of MOVES. The least shortest solution of any board contains
only kept walks, so no optimal cost is lost (Taylor and Korf, 1993).

A state is the longest recent walk that could still grow into a forbidden one. It implies the
blank's cell, so the automaton is also the move generator.
"""

import itertools
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.puzzle import NO_CELL, neighbours
from pipeline.search.kernel_cache import remembered

LONGEST_WALK = 12
"""Walks of 14 cost more in cache misses than they save. A change needs a new job protocol."""

FORBIDDEN = -1


class Automaton(NamedTuple):
    """A search whose blank begins in cell c starts in state c."""

    blanks: Array
    following: Array
    """following[state, move] is the next state, or FORBIDDEN."""


class _Walks(NamedTuple):
    """The kept walks of one length. They are numbered on from the shorter ones."""

    blanks: Array
    stems: Array
    """Each walk without its last move."""
    tails: Array
    """Each walk without its first move."""
    is_needed: Array
    """Whether some move makes the walk redundant, but not the walk's tail."""


@remembered
def automaton(rows: int, columns: int) -> Automaton:
    levels, longer = _kept_walks(neighbours(rows, columns))
    blanks, stems, tails, is_state = map(np.concatenate, zip(*levels, strict=True))
    ends = np.cumsum([len(level.blanks) for level in levels])
    is_state[: ends[0]] = True
    for start, end in reversed(list(itertools.pairwise(ends))):
        is_state[stems[start:end][is_state[start:end]]] = True
    # Each walk stands for its longest ending that is a state.
    state = np.cumsum(is_state) - 1
    for start, end in itertools.pairwise(ends):
        state[start:end] = np.where(is_state[start:end], state[start:end], state[tails[start:end]])
    longer = longer[is_state[: len(longer)]]
    return Automaton(blanks[is_state], np.where(longer == FORBIDDEN, FORBIDDEN, state[longer]))


def _kept_walks(adjacent: Array) -> tuple[list[_Walks], Array]:
    """The walks by length, and for all but the longest, the walk that each move makes of it."""
    cells = np.arange(len(adjacent))
    levels, longer, first = [_Walks(cells, cells, cells, cells < 0)], np.empty((0, 4), int), 0
    # A board here says which cell each piece came from. It ends with the blank's, so that walks
    # from different cells never meet.
    boards = np.column_stack([np.tile(cells, (len(cells), 1)), cells]).astype(np.uint8)
    seen = [_spelled(boards)]
    for length in range(LONGEST_WALK):
        last = levels[-1]
        targets = adjacent[last.blanks]
        tails = longer[last.tails] if length else np.where(targets == NO_CELL, FORBIDDEN, targets)
        stems, moves = np.nonzero(tails != FORBIDDEN)
        boards, each = boards[stems], np.arange(len(stems))
        swapped = np.array([last.blanks[stems], targets[stems, moves]])
        boards[each, swapped] = boards[each, swapped[::-1]]
        # Parity rules out the walks that are one move shorter, or three.
        earlier = np.concatenate([seen[0][:0], *seen[-2::-2]])
        _, kept = np.unique(np.concatenate([earlier, _spelled(boards)]), return_index=True)
        kept = np.sort(kept[kept >= len(earlier)]) - len(earlier)
        last.is_needed[np.delete(stems, kept)] = True
        stems, moves, boards, after = stems[kept], moves[kept], boards[kept], first + len(targets)
        grown = np.full(targets.shape, FORBIDDEN)
        grown[stems, moves] = after + np.arange(len(kept))
        levels.append(_Walks(targets[stems, moves], first + stems, tails[stems, moves], stems < 0))
        longer, first = np.concatenate([longer, grown]), after
        seen.append(_spelled(boards))
    return levels, longer


def _spelled(boards: Array) -> Array:
    return boards.view(f"S{boards.shape[1]}").ravel()
