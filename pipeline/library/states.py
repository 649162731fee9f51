"""A puzzle's states, from whatever form a program has them in."""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domain import Domain
from pipeline.search.space import Space

T = TypeVar("T")

StatesLike = Any
"""One state or several. Each is text or a row of numbers, in a list, an array, a tensor or an
Arrow column. A table from `Store.load` stands for its states."""

_ROWS_AT_ONCE = 1 << 13


class GivenStates(NamedTuple):
    states: States
    is_one: bool
    """Whether it was a state by itself, and not a collection."""
    solvable: Array

    def one_or_all(self, answers: T) -> T:
        """One state by itself gets one answer by itself."""
        return answers[0] if self.is_one else answers  # type: ignore[index]


def texts_in(given: StatesLike) -> tuple[list[str], bool]:
    """For a domain that has no arrays. Also returns whether it was one by itself."""
    array = _as_array(given)
    if array.ndim > 1 or not all(isinstance(each, str) for each in array.flat):
        raise InputError("give each instance as text, as `hstar solve` takes it")
    return array.ravel().tolist(), not array.ndim


def states_in(domain: Domain, given: StatesLike) -> GivenStates:
    """Kernels trust their input, so every row is checked here."""
    space = domain.space
    assert space
    array, width = _as_array(given), len(space.goal)
    if array.shape == (0,) or (array.size and isinstance(array.flat[0], str)):
        texts, is_one = texts_in(array)
        states = space.read([accepted(domain, text, row) for row, text in enumerate(texts)])
        return GivenStates(
            states, is_one, space.solvable(states) if texts else np.zeros(0, np.bool_)
        )

    has_rows = array.ndim > 1 and array.shape[-1] != width == math.prod(array.shape[-2:])
    if has_rows and array.shape[-2:] == np.shape(domain.cells(str(domain.goal)) or ()):
        array = array.reshape(*array.shape[:-2], width)
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or array.shape[-1] != width:
        raise InputError(
            f"a {domain.noun} of {domain.puzzle} is a row of {width} numbers, "
            f"but this is {array.dtype.name} of shape {array.shape}"
        )
    rows = array.reshape(-1, width)
    states, solvable = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.bool_)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        states[some], solvable[some] = _checked(domain, space, rows[some], start)
    return GivenStates(states, array.ndim == 1, solvable)


def accepted(domain: Domain, text: str, row: int) -> str:
    try:
        return domain.accept(text)
    except InputError as error:
        raise InputError(f"row {row}: {error}") from None


def _checked(domain: Domain, space: Space, rows: Array, first: int) -> tuple[States, Array]:
    with np.errstate(invalid="ignore"):
        states = rows.astype(np.uint8, order="F")  # the tests below go a column at a time
    if (wrong := (states != rows) | (states >= space.values)).any():
        row, place = np.argwhere(wrong)[0]
        raise InputError(f"row {first + row}: no {domain.noun} holds {rows[row, place]}")
    # A solvable row is a valid state, and skips the slow check by text. But a test of parity
    # assumes a permutation, so that is checked too.
    solvable = is_sure = space.solvable(states)
    if sorted(space.goal) == list(range(space.values)):
        is_sure = solvable & _are_permutations(states)
    for row in np.flatnonzero(~is_sure).tolist():
        text = space.write(np.array([states[row]]))[0]
        if not np.array_equal(space.read([accepted(domain, text, first + row)])[0], states[row]):
            raise InputError(f"row {first + row}: number it as the goal is, {space.goal.tolist()}")
    return states, solvable


def _are_permutations(states: States) -> Array:
    """Count each row's distinct values, by setting a bit for each, 32 values at a time."""
    found = np.zeros(len(states), np.uint8)
    for least in range(0, states.shape[1], 32):
        bits = np.left_shift(np.uint32(1), states - np.uint8(least))  # 0 beyond the word
        found += np.bitwise_count(np.bitwise_or.reduce(bits, axis=1))
    return np.asarray(found == states.shape[1])


def _as_array(given: Any) -> Array:
    if names := getattr(given, "column_names", None):
        given = given["board" if "board" in names else "state"]
    if width := getattr(getattr(given, "type", None), "list_size", None):
        whole = given.combine_chunks() if hasattr(given, "chunks") else given
        if whole.null_count:
            raise InputError("some of the states are null")
        return np.asarray(whole.flatten()).reshape(-1, width)
    try:
        array = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given)
        return np.array(array.tolist()) if array.dtype == object else array
    except ValueError:
        raise InputError("the states are not all of one length") from None
