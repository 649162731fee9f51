"""What every format asks of a move."""

import re
from collections.abc import Sequence

from pipeline.errors import InputError
from pipeline.text import shortened

_LONGEST_NAME = 40


def require_name(name: str) -> None:
    """A solution is names with spaces between them."""
    if not (re.fullmatch(rf"\S{{1,{_LONGEST_NAME}}}", name) and name.isprintable()):
        raise InputError(
            f"the name {shortened(name, _LONGEST_NAME)!r} must be 1 to {_LONGEST_NAME} "
            "printable characters, with no space"
        )


def require_permutation(name: str, sources: Sequence[int], first: int) -> None:
    places = range(first, first + len(sources))
    if missing := set(places) - set(sources):
        raise InputError(
            f"the move {name} must hold each of {first} to {places[-1]} once, "
            f"and {min(missing)} is missing"
        )
