"""A user's function from a batch of boards to a number for each."""

from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, Boards
from pipeline.search.domains.tiles.notation import to_state
from pipeline.search.domains.tiles.problem import Tiles
from pipeline.search.plugins import Plugins, Reference, blame
from pipeline.search.problem import ILLEGAL, LARGEST_TERM


class UserEstimate:
    def __init__(self, reference: Reference, plugins: Plugins) -> None:
        self._name = f"{reference.file}:{reference.name}"
        self._function, self._watch = plugins.load(reference)
        self._parent = b""
        self._children: dict[int, float] = {}

    def __call__(self, boards: Boards) -> Array:
        """Raises InputError, naming a board on which the function fails."""
        estimates, fault = self._try(boards)
        if not fault:
            return estimates
        # Halve the batch for as long as a half fails by itself.
        while len(boards) > 1:
            halves = ((half, self._try(half)[1]) for half in np.array_split(boards, 2))
            failing = next(((half, why) for half, why in halves if why), None)
            if failing is None:
                break
            boards, fault = failing
        where = "board" if len(boards) == 1 else f"the batch of {len(boards)} that starts with"
        raise InputError(f"{self._name} {fault} on {where} {to_state(boards[0])}")

    def estimate(self, problem: Any, state: Array) -> float:
        return float(self(state[None, :-1])[0])

    def update(self, problem: Tiles, state: Array, move: int, h: float) -> float:
        """One call serves all of a board's successors."""
        if state.tobytes() != self._parent:
            moves = [m for m in range(problem.degree(state)) if problem.cost(state, m) != ILLEGAL]
            children = np.tile(state, (len(moves), 1))
            for child, each in zip(children, moves, strict=True):
                problem.play(child, each)
            self._children = dict(zip(moves, self(children[:, :-1]).tolist(), strict=True))
            self._parent = state.tobytes()
        return self._children[move]

    def _try(self, boards: Boards) -> tuple[Array, str | None]:
        """The estimates, and what is wrong with them."""
        if not len(boards):
            return np.zeros(0), None
        try:
            estimates = np.asarray(self._watch.call(self._function, boards.copy()), np.float64)
        except (Exception, SystemExit) as error:
            return np.zeros(0), f"raised {blame(error)}"
        if estimates.shape not in ((len(boards),), (len(boards), 1)):
            return estimates, f"returned shape {estimates.shape} in place of ({len(boards)},)"
        if not np.isfinite(estimates).all():
            return estimates, f"returned {'NaN' if np.isnan(estimates).any() else 'infinity'}"
        if np.abs(estimates).max() > LARGEST_TERM:
            return estimates, f"returned a number beyond {LARGEST_TERM:g}"
        return estimates.ravel(), None
