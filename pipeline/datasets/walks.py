"""States at the ends of random walks back from the goal."""

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.draws import keys_of, scramble
from pipeline.search.space import Space


def walk_states(
    space: Space, lengths: range, backtracks: bool, seed: int, start: int, stop: int
) -> tuple[States, Array]:
    """Walks `start` to `stop` of the seed's sequence, and how long each was.

    A walk depends only on the seed and its place. Its length only bounds its state's distance.
    """
    place_key, length_key, *step_keys = keys_of(f"walk {seed}", 2 + lengths[-1])
    walks = scramble(np.arange(start, stop, dtype=np.uint64) + place_key)
    drawn = lengths.start + _below(len(lengths), walks + length_key)
    states = space.goals[_below(len(space.goals), walks + keys_of(f"goal {seed}", 1))]
    moves = np.zeros(len(walks), np.int64)
    ends = states.copy()
    for step, key in enumerate(step_keys):
        allowed = space.reverse.legal(states)
        if step and not backtracks:  # except out of a dead end
            rows = np.flatnonzero((space.opposites[moves] >= 0) & (allowed.sum(axis=1) > 1))
            allowed[rows, space.opposites[moves[rows]]] = False
        counted = allowed.cumsum(axis=1)
        moves = (counted > _below(counted[:, -1], walks + key)[:, None]).argmax(axis=1)
        states = space.reverse.play(states, moves)
        ends[drawn == step + 1] = states[drawn == step + 1]
    return ends, drawn


def _below(bounds: Array | int, words: Array) -> Array:
    return np.asarray((scramble(words) >> 1).astype(np.int64) % bounds)
