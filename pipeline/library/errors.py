"""What the library raises. The layers below have errors of their own, with no base in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from db import errors as store_errors
from pipeline import errors
from pipeline.errors import HstarError, UnfitHostError

__all__ = ["HstarError", "InputError", "StoreError", "UnavailableError", "UnfitHostError"]


class InputError(errors.InputError, ValueError):
    """An argument, a file or a function of yours is wrong, and repeating the call will not help."""


class StoreError(InputError, store_errors.StoreError):
    """The address or a query is wrong, or the store does not hold what was asked for."""


class UnavailableError(HstarError, store_errors.UnavailableError):
    """The database did not answer or could not write. The same call may succeed later."""


_PUBLIC: dict[type[Exception], type[Exception]] = {
    store_errors.UnavailableError: UnavailableError,
    store_errors.StoreError: StoreError,
    errors.InputError: InputError,
}


@contextmanager
def public_errors() -> Iterator[None]:
    """Raise a lower layer's error as the library's own, with a user's error still as its cause."""
    try:
        yield
    except (InputError, UnavailableError):
        raise
    except tuple(_PUBLIC) as error:
        kind = next(public for own, public in _PUBLIC.items() if isinstance(error, own))
        raise kind(str(error)) from error.__cause__
