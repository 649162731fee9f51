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


class UserFunction:
    def __init__(self, domain: Domain, function: Formula, plugins: Plugins) -> None:
        reference = pin(function.leaf)
        assert reference
        assert domain.space
        self.name = f"{reference.file}:{reference.name}"
        self._space, self._noun = domain.space, domain.noun
        self._function, self._watch = plugins.load(reference)
        self._way: OnBatch | None = None
        """To call it, once one has been seen to work."""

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
        """A function of one state may take a batch without an error, and return nonsense.

        That has a number for each column, or one for each row that depends on the row's place.
        So the trial has unequal sides, and equal rows.
        """
        trial, noisy = np.tile(state, (3 if len(state) == 2 else 2, 1)), []
        for way in (self._function, self._on_each_array, self._on_each_tuple):
            estimates, fault = self._call(way, trial)
            if not fault and np.allclose(estimates, estimates[0], equal_nan=True):
                return way
            noisy += [] if fault else [way]
        return next(iter(noisy), None)

    def _on_each_array(self, states: States) -> list[Any]:
        # Not of bytes, whose differences would wrap round.
        return [self._function(state) for state in states.astype(np.int64)]

    def _on_each_tuple(self, states: States) -> list[Any]:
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
        alone = self._call(self._on_each_tuple, states[:1])[1]
        return (
            f"{message}. It gets a batch, which is an array with a row for each {self._noun}, and "
            "must return a number for each row"
        ) + f". Given that {self._noun} alone, as a flat tuple, it {alone}" * (
            alone not in (None, fault)
        )


class State(tuple[int, ...]):
    """A tuple that also equals a list of its numbers, since a user's goal may be either."""

    def __eq__(self, other: object) -> bool:
        return super().__eq__(tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return super().__ne__(tuple(other) if isinstance(other, list) else other)

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return State(found) if isinstance(place, slice) else found

    __hash__ = tuple.__hash__
