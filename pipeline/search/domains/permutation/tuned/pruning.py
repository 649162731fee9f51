"""Sequences of moves that a search need not try, found from the definition alone.

Order sequences by length, and then like words. One is *redundant* if an earlier one moves every
point in the same way. The first of a state's shortest solutions holds no redundant sequence, or it
could be made shorter or earlier. That is so whatever the pieces and the goals are.
"""

from functools import lru_cache

import numpy as np

from pipeline.search.arrays import Array, row_keys
from pipeline.search.domains.permutation.patterns.points import Points

FORBIDDEN = -1

_MOST_SEQUENCES = 50_000
_MOST_BYTES = 40_000_000
_LONGEST = 16


@lru_cache(4)
def automaton_of(points: Points) -> Array:
    """For each history and move, the next history, or FORBIDDEN if the move is redundant there.

    A history is a number for the last few moves, and is 0 at the start.
    """
    moves = len(points.after)
    effects = points.first_at[None].astype(np.uint16)
    known, rows = row_keys(effects), list[Array]()
    without_first = np.zeros(1, np.int64)
    most = min(_MOST_SEQUENCES, _MOST_BYTES // effects.nbytes)
    while True:
        longer = points.after[:, effects].swapaxes(0, 1).reshape(-1, effects.shape[1])
        _, firsts = np.unique(np.concatenate([known, row_keys(longer)]), return_index=True)
        kept = np.sort(firsts[firsts >= len(known)]) - len(known)
        shortened = np.vstack(rows)[without_first].ravel()[kept] if rows else np.zeros_like(kept)
        is_last = len(rows) + 1 == _LONGEST or not 0 < len(kept) * moves <= most
        following = np.full(len(longer), FORBIDDEN, np.int32)
        following[kept] = shortened if is_last else len(known) + np.arange(len(kept))
        rows.append(following.reshape(-1, moves))
        if is_last:
            return np.vstack(rows)
        effects, without_first = longer[kept], shortened
        known = np.concatenate([known, row_keys(effects)])
