"""States at the ends of random walks back from the goal."""

import re
from collections.abc import Sequence

import numpy as np

from db.ranges import spell
from db.storing import Columns
from pipeline.datasets.sources import Source, require_storable, space_of
from pipeline.search.arrays import Array, States
from pipeline.search.domain import Domain
from pipeline.search.draws import keys_of, scramble
from pipeline.search.space import Space


def walks(domain: Domain, size: int, seed: int, lengths: range, backtracks: bool) -> Source:
    space = space_of(domain, "--walk")
    require_storable(size)

    def read(ranges: Sequence[range]) -> Columns:
        places = np.concatenate([np.arange(each.start, each.stop) for each in ranges])
        states, drawn = _walks_at(space, lengths, backtracks, seed, places)
        return {"state": space.write(states), "walk_length": drawn.tolist()}

    article = "an" if domain.noun[0] in "aeiou" else "a"
    notes = [f"walks do not sample uniformly, and may repeat {article} {domain.noun}"]
    if len(lengths) == 1 and space.alternates:
        notes.append(f"walks of one length reach only {'odd' if lengths[0] % 2 else 'even'} depths")
    kind = f"walk {spell(lengths)} {'with' if backtracks else 'without'} backtracking"
    return Source(domain, kind, size, read, seed, notes=tuple(notes))


def settings_in(kind: str) -> tuple[range, bool] | None:
    """The lengths and the backtracking of the source that `walks` gave this kind, if it did."""
    match = re.fullmatch(r"walk (\d+)(?:-(\d+))? (with|without) backtracking", kind)
    return match and (range(int(match[1]), int(match[2] or match[1]) + 1), match[3] == "with")


def walk_states(
    space: Space, lengths: range, backtracks: bool, seed: int, start: int, stop: int
) -> tuple[States, Array]:
    """Walks `start` to `stop` of the seed's sequence, and how long each was."""
    return _walks_at(space, lengths, backtracks, seed, np.arange(start, stop))


def _walks_at(
    space: Space, lengths: range, backtracks: bool, seed: int, places: Array
) -> tuple[States, Array]:
    """A walk depends only on the seed and its place. Its length bounds its state's distance."""
    place_key, length_key, *step_keys = keys_of(f"walk {seed}", 2 + lengths[-1])
    words = scramble(places.astype(np.uint64) + place_key)
    drawn = lengths.start + _below(len(lengths), words + length_key)
    states = space.goals[_below(len(space.goals), words + keys_of(f"goal {seed}", 1))]
    moves = np.zeros(len(words), np.int64)
    ends = states.copy()
    for step, key in enumerate(step_keys):
        allowed = space.reverse.legal(states)
        if step and not backtracks:  # except out of a dead end
            rows = np.flatnonzero((space.opposites[moves] >= 0) & (allowed.sum(axis=1) > 1))
            allowed[rows, space.opposites[moves[rows]]] = False
        counted = allowed.cumsum(axis=1)
        moves = (counted > _below(counted[:, -1], words + key)[:, None]).argmax(axis=1)
        states = space.reverse.play(states, moves)
        ends[drawn == step + 1] = states[drawn == step + 1]
    return ends, drawn


def _below(bounds: Array | int, words: Array) -> Array:
    return np.asarray((scramble(words) >> 1).astype(np.int64) % bounds)
