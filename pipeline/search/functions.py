"""A user's function as a heuristic. It takes a batch of states, or else one state at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula
from pipeline.search.plugins import Plugins, blame, pin
from pipeline.search.problem import LARGEST_TERM

OnBatch = Callable[[States], Any]
_TRIALS = 16


class UserFunction:
    def __init__(self, domain: Domain, function: Formula, plugins: Plugins) -> None:
        reference = pin(function.leaf)
        assert reference
        assert domain.space
        self.name = f"{reference.file}:{reference.name}"
        self._space, self._noun = domain.space, domain.noun
        self._function, self._watch = plugins.load(reference)
        self._way: OnBatch | None = None
        """How to call it, once that is known: on a batch, on each list, or on each array."""

    def __call__(self, states: States) -> Array:
        """Raises InputError, naming a state on which the function fails."""
        if not len(states):
            return np.zeros(0)
        states = states[:, : len(self._space.goal)]  # a search may keep more beside them
        self._way = self._way or self._find_way(states[-1])
        estimates, fault = self._estimate(states)
        if fault:
            raise InputError(self._blame(states, fault))
        return estimates

    def _find_way(self, state: Array) -> OnBatch | None:
        """Find out whether the function takes a batch, a list or an array.

        A function of one state may accept a batch and return nonsense: a number for each column,
        or one that depends on the row's position. So the trial batch is not square, and its rows
        are equal.
        """
        trial, noisy = np.tile(state, (3 if len(state) == 2 else 2, 1)), []
        for way in (self._function, self._on_each_list, self._on_each_array):
            estimates, fault = self._call(way, trial)
            if not fault and np.allclose(estimates, estimates[0], equal_nan=True):
                if way == self._on_each_list:
                    self._require_one_meaning(state)
                return way
            noisy += [] if fault else [way]
        return next(iter(noisy), None)

    def _require_one_meaning(self, state: Array) -> None:
        """Code for a list may run on an array, and mean something else there, or the reverse."""
        others = self._space.sample(0, 0, min(_TRIALS, self._space.size or _TRIALS))
        for trial in np.vstack([state, others])[:, None]:
            (listed, fault), (arrayed, other_fault) = (
                self._call(way, trial) for way in (self._on_each_list, self._on_each_array)
            )
            if not (fault or other_fault or np.allclose(listed, arrayed, equal_nan=True)):
                raise InputError(
                    f"for {self._noun} {self._space.write(trial)[0]}, {self.name} gives "
                    f"{listed[0]:g} as a list and {arrayed[0]:g} as a NumPy array; say which it "
                    "takes, by beginning it with `state = list(state)` or `state = np.array(state)`"
                )

    def _on_each_array(self, states: States) -> list[Any]:
        # Not of bytes, whose differences would wrap round.
        return [self._function(state) for state in states.astype(np.int64)]

    def _on_each_list(self, states: States) -> list[Any]:
        return [self._function(State(state)) for state in states.tolist()]

    def _call(self, way: OnBatch, states: States) -> tuple[Array, str | None]:
        """A number for each state, or else what went wrong."""
        try:
            returned = self._watch.call(way, states.copy())
            if any(each is None for each in (returned if type(returned) is list else [returned])):
                return np.zeros(0), "returned None"
            estimates = np.asarray(returned, np.float64)
        except (Exception, SystemExit) as error:
            return np.zeros(0), f"raised {blame(error)}"
        if not estimates.size == len(np.atleast_1d(estimates)) == len(states):
            return estimates, f"returned shape {estimates.shape} in place of ({len(states)},)"
        return estimates.ravel(), None

    def _estimate(self, states: States) -> tuple[Array, str | None]:
        estimates, fault = self._call(self._way or self._function, states)
        if fault:
            return estimates, fault
        if not np.isfinite(estimates).all():
            return estimates, f"returned {'NaN' if np.isnan(estimates).any() else 'infinity'}"
        if np.abs(estimates).max() > LARGEST_TERM:
            return estimates, f"returned a number beyond {LARGEST_TERM:g}"
        return estimates, None

    def _blame(self, states: States, fault: str) -> str:
        # Halve the batch for as long as a half fails by itself.
        while len(states) > 1:
            halves = ((half, self._estimate(half)[1]) for half in np.array_split(states, 2))
            failing = next(((half, why) for half, why in halves if why), None)
            if failing is None:
                break
            states, fault = failing
        where = self._noun if len(states) == 1 else f"the batch of {len(states)} that starts with"
        message = f"{self.name} {fault} on {where} {self._space.write(states[:1])[0]}"
        if self._way:
            return message
        alone = self._call(self._on_each_list, states[:1])[1]
        message += (
            f". It gets a batch, which is an array with a row for each {self._noun}, and must "
            "return a number for each row"
        )
        if alone not in (None, fault):
            message += f". Given that {self._noun} alone, as a flat list, it {alone}"
        return message


class State(list[int]):
    """A list that also serves code which was written for a tuple."""

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return super().__ne__(list(other) if isinstance(other, tuple) else other)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return State(found) if isinstance(place, slice) else found

    def __add__(self, other: Any) -> Any:
        return State([*self, *other]) if isinstance(other, list | tuple) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return State([*other, *self]) if isinstance(other, list | tuple) else NotImplemented

    def copy(self) -> "State":
        return State(self)
