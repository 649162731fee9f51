"""A state space as arrays, many states at a time.

A domain that has one gets every sampler, splits that respect its symmetries, array exports, path
states, optimal moves, users' functions and checks of the whole space.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline import host
from pipeline.errors import InputError
from pipeline.search.arrays import Array, States, row_keys
from pipeline.search.compiled import kernel
from pipeline.search.control import StopFlag
from pipeline.search.draws import fingerprints
from pipeline.search.problem import ILLEGAL, Problem

_SPELLED = np.array([f" {value}" for value in range(256)], "S4")
_MOST_PARENT_BYTES = 64_000_000
"""Fixed, and not a share of this host's memory, so that a sample is the same everywhere."""
_DEEPEST = 10_000
_SHARE_OF_MEMORY = 0.7


class Edges(NamedTuple):
    first: Array
    """The edges out of state s are those from first[s] up to first[s + 1]."""
    targets: Array
    costs: Array


class Paths(NamedTuple):
    """A row for every state on every path, from its origin to the goal."""

    origins: Array
    """For each row, which of the given states its path starts from."""
    steps: Array
    states: States
    moves: Array
    """The move that leaves each state, or -1 at a path's end."""


class Space:
    """Its states share their goals, and every move costs 1.

    `opposites` has the move that undoes each move, or -1. With any -1, override `reverse`.

    The methods here work for any space that is small enough to list. A larger one overrides those
    that use `_listing`, and any of the others that it can do faster.
    """

    separator = " "
    """Between the moves of a solution."""
    conventions: Mapping[str, str] = {}
    """The ways to name a move in an export, each with its separator. The first is `moves`."""
    alternates = False
    """Whether every move changes the distance by exactly 1."""
    values = 256
    """Every number in a state is below this."""
    block_size = 200_000
    """A check of the whole space takes this many states at a time."""
    _listed_bytes: int | None = None

    def __init__(
        self, problem: Problem, goal: Sequence[int], moves: Sequence[str], opposites: Sequence[int]
    ) -> None:
        self.problem, self.goal = problem, np.array(goal, np.uint8)
        self.moves, self.opposites = moves, np.array(opposites)
        self.goals: States = self.goal[None]
        """Every goal, with `goal` first."""

    @property
    def reverse(self) -> "Space":
        """A space whose moves lead to this one's predecessors."""
        return self

    def write(self, states: States) -> list[str]:
        """Each number is spelled in a word of four bytes, whose padding is then dropped."""
        words = np.ascontiguousarray(_SPELLED[states])
        words.view(np.uint8)[:, :1] = ord("\n")
        return words.tobytes().translate(None, b"\0").decode().split("\n")[1:]

    def read(self, texts: Sequence[str]) -> States:
        """The inverse of `write`. It checks nothing, so it is not for what a user typed."""
        numbers = np.fromstring(" ".join(texts), np.uint8, sep=" ")
        return numbers.reshape(len(texts), len(self.goal))

    def write_moves(self, moves: Sequence[int]) -> str:
        return self.separator.join(self.moves[move] for move in moves)

    def read_moves(self, solution: str) -> list[int]:
        names = solution.split(self.separator) if solution and self.separator else solution
        return list(map(self._move_numbers.__getitem__, names))

    def name_moves(self, states: States, moves: Array, convention: str) -> Array:
        """What one of `conventions` calls each state's move."""
        return np.array(self.moves)[moves]

    def legal(self, states: States) -> Array:
        """Whether each move is legal in each state."""
        found = np.empty((len(states), len(self.moves)), np.bool_)
        _find_legal(self.problem, np.ascontiguousarray(states), found)
        return found

    def play(self, states: States, moves: Array) -> States:
        """Each state after its move, which must be legal."""
        _play_each(self.problem, children := states.copy(), np.ascontiguousarray(moves))
        return children

    def successors(self, states: States) -> tuple[Array, Array, States]:
        """For every legal move: the row of `states` that it leaves, its number, and its result."""
        origins, moves = np.nonzero(self.legal(states))
        return origins, moves, self.play(states[origins], moves)

    def predecessors(self, states: States) -> tuple[Array, Array, States]:
        return self.reverse.successors(states)

    def are_goals(self, states: States) -> Array:
        return _contains(np.sort(row_keys(self.goals)), row_keys(states))

    def images(self, states: States) -> Iterator[States]:
        """`states` under each symmetry that keeps distances, the identity among them."""
        yield states

    def invariants(self, states: States) -> Array | None:
        """Where `images` leaves some out: a random word for each state that its images share."""
        return None

    def follow(self, states: States, solutions: Sequence[str | None]) -> Paths:
        """A state with no solution is a path of one state."""
        each = [[*self.read_moves(solution or ""), -1] for solution in solutions]
        lengths = np.array(list(map(len, each)), np.int64)
        moves = np.fromiter((move for path in each for move in path), np.int64, lengths.sum())
        firsts, origins = lengths.cumsum() - lengths, np.repeat(np.arange(len(each)), lengths)
        along = states[origins]
        for step in range(lengths.max(initial=1) - 1):
            rows = firsts[lengths > step + 1] + step
            along[rows + 1] = self.play(along[rows], moves[rows])
        return Paths(origins, np.arange(len(origins)) - firsts[origins], along, moves)

    def layers(self, most_bytes: int | None = None) -> Iterator[States]:
        """The states at each distance, from 0, for as deep as memory allows.

        They end with an empty layer if the space is exhausted, and otherwise with one that is too
        large or too deep to expand.
        """
        layer = self._unique(self.goals)
        earlier = self._keys(layer)
        for _ in range(_DEEPEST + 1):
            yield layer
            if not 0 < layer.nbytes * len(self.moves) <= (most_bytes or _MOST_PARENT_BYTES):
                return
            current = self._keys(layer)
            blocks = np.array_split(layer, 1 + layer.nbytes * len(self.moves) // _MOST_PARENT_BYTES)
            parents = (
                self._unique(self.predecessors(each)[2], earlier, current) for each in blocks
            )
            layer = self._unique(np.concatenate(list(parents)))
            # Only a one-way move can lead back past the last layer.
            if (self.opposites < 0).any():
                current = np.insert(earlier, np.searchsorted(earlier, current), current)
            earlier = current

    @property
    def size(self) -> int | None:
        """How many states can reach a goal, or None if that is out of reach."""
        return len(self._listing[0])

    def solvable(self, states: States) -> Array:
        """False only where it is certain that no goal can be reached."""
        return _contains(self._keys(self._listing[0]), self._keys(states))

    def numbered(self, start: int, stop: int) -> States:
        """The solvable states from one place up to another, in some fixed order."""
        return self._listing[0][start:stop]

    def sample(self, seed: int, start: int, stop: int) -> States:
        """Places `start` to `stop` of a shuffle of the solvable states."""
        states = self._listing[0]
        return states[np.argsort(fingerprints(states, f"sample {seed}"))[start:stop]]

    def ranks(self, states: States) -> Array:
        """A number below `rank_count` for each solvable state, and never the same for two."""
        return np.searchsorted(self._keys(self._listing[0]), self._keys(states))

    @property
    def rank_count(self) -> int:
        return self.size or 0

    def distances(self, stop: StopFlag) -> Array:
        """The distance at each rank: a byte, unless the space is small and very deep."""
        return self._listing[1]

    def depth_counts(self, stop: StopFlag) -> list[int]:
        """How many states lie at each distance. Raises InputError if they are too many to list."""
        require_listable(self.rank_count)
        distances, counts = self.distances(stop), Counter[int]()
        for part in np.array_split(distances, 1 + len(distances) // _MOST_PARENT_BYTES * 8):
            counts.update(dict(enumerate(np.bincount(part).tolist())))
        return list(counts.values())

    def block(self, start: int, stop: int) -> tuple[States, Edges]:
        """That share of all states, followed by any successors of theirs, and their edges."""
        return self.with_successors(self.numbered(start, stop))

    def with_successors(self, states: States) -> tuple[States, Edges]:
        origins, _, children = self.successors(states)
        first = np.searchsorted(origins, np.arange(len(states) + 1))
        edges = Edges(first, len(states) + np.arange(len(children)), np.ones(len(children)))
        return np.concatenate([states, children]), edges

    @cached_property
    def _move_numbers(self) -> dict[str, int]:
        return {name: move for move, name in enumerate(self.moves)}

    @cached_property
    def _listing(self) -> tuple[States, Array]:
        """Every solvable state in ascending order, and its distance."""
        layers = list(self.layers(self._listed_bytes))
        if len(layers[-1]):
            raise InputError("this puzzle has too many states to list")
        states = np.concatenate(layers)
        depths = np.arange(len(layers), dtype=np.min_scalar_type(len(layers)))
        distances = np.repeat(depths, list(map(len, layers)))
        order = np.argsort(self._keys(states))
        return states[order], distances[order]

    def _unique(self, states: States, *known: Array) -> States:
        """The distinct states in ascending order, without those whose keys are `known`."""
        keys, firsts = np.unique(self._keys(states), return_index=True)
        is_new = np.ones(len(keys), np.bool_)
        for ascending in known:
            is_new &= ~_contains(ascending, keys)
        return states[firsts[is_new]]

    def _keys(self, states: States) -> Array:
        """One value for each state, and never the same for two. Words sort faster than bytes."""
        width = len(self.goal)
        if self.values**width > 2**64:
            return row_keys(states)
        places = np.uint64(self.values) ** np.arange(width, dtype=np.uint64)[::-1]
        return np.asarray(np.einsum("bc,c->b", states, places, dtype=np.uint64))


def require_listable(entries: int) -> None:
    """Refuse unless a byte for each entry fits in memory. 0 stands for an unknown number."""
    if not 0 < entries < host.free_memory() * _SHARE_OF_MEMORY:
        raise InputError("this puzzle has too many states to list in this host's memory")


def _contains(ascending: Array, keys: Array) -> Array:
    return np.asarray(ascending.take(np.searchsorted(ascending, keys), mode="clip") == keys)


@kernel
def _find_legal(problem: Problem, states: States, found: Array) -> None:
    for row in range(len(states)):
        for move in range(found.shape[1]):
            found[row, move] = problem.cost(states[row], move) != ILLEGAL


@kernel
def _play_each(problem: Problem, states: States, moves: Array) -> None:
    for row in range(len(states)):
        problem.play(states[row], moves[row])
