"""The arguments of a user's constructor. They are read as literals, and never run as code."""

import ast
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from pipeline.errors import InputError

_LONGEST = 1000
_WORD = r"[A-Za-z_][\w.-]*"
_MISSPELLED = {"true", "false", "none", "null", "nan", "inf"}
"""As text, each would silently mean something else: "false" is true."""


def read(assignments: Iterable[str]) -> dict[str, str]:
    """From each NAME=VALUE, the one spelling of that value, in the order of the names."""
    found: dict[str, str] = {}
    for assignment in assignments:
        name, sign, text = (part.strip() for part in assignment.partition("="))
        if not (sign and name.isidentifier()):
            raise InputError(f"--param takes NAME=VALUE, such as size=9, not {assignment!r:.80}")
        if name in found:
            raise InputError(f"--param {name} is given twice")
        found[name] = _spelling(name, text)
    return dict(sorted(found.items()))


def values(spellings: Mapping[str, str]) -> dict[str, Any]:
    return {name: ast.literal_eval(text) for name, text in spellings.items()}


def _spelling(name: str, text: str) -> str:
    if len(text) > _LONGEST:
        raise InputError(f"--param {name} has more than {_LONGEST:,} characters")
    with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        if _is_plain(value := ast.literal_eval(text)):
            return repr(value)
    if re.fullmatch(_WORD, text) and text.lower() not in _MISSPELLED:
        return repr(text)
    raise InputError(
        f"--param {name}: {text!r:.80} is not a plain value; give a number, a word, quoted text, "
        "True, False, None, or a tuple, list or dict of these"
    )


def _is_plain(value: Any) -> bool:
    """A set is not, since its order differs from one process to the next."""
    if isinstance(value, dict):
        return all(map(_is_plain, value.items()))
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, int | str)
