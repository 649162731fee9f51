"""Numbers as text, where a comma or a point may mark the decimals or group the thousands."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import filterfalse

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array

MISSING = re.compile(r"|-+|#?n/?a|nan|none|null", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]++[.,]?[0-9]*+|[.,][0-9]++)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,\s][0-9]{3})+(\.[0-9]*)?")
_PLAIN = re.compile(r"[0-9.eE+-]*")
_SWAP_MARKS = str.maketrans(",.", ".,")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def to_number(text: str) -> float:
    if "," in text and _THOUSANDS.fullmatch(text):
        raise InputError(_ambiguous(text))
    if not is_number(text) or math.isinf(value := float(text.replace(",", "."))):
        is_grouped = any(map(_GROUPED.fullmatch, (text, text.translate(_SWAP_MARKS))))
        hint = "; to read grouped thousands, give --decimal point or comma" * is_grouped
        raise InputError(f"{text[:40]!r} is not a number{hint}")
    return value


class Decimals:
    """The numbers of one file. Among decimal commas or semicolons, 1.400 may be 1400."""

    def __init__(self, mark: str | None, sample: Iterable[Iterable[str]], semicolons: bool) -> None:
        """`mark` is `point` or `comma`, if the user said which marks the decimals."""
        numbers = (cell for row in sample for cell in row if "." in cell and is_number(cell))
        points = filterfalse(_THOUSANDS.fullmatch, numbers)
        self._mark, self._may_group = mark, semicolons and not any(points)
        self._doubtful: str | None = None

    def read(self, text: str) -> float:
        if self._mark:
            plain = text.translate(_SWAP_MARKS) if self._mark == "comma" else text
            plain = re.sub(r"[,\s]", "", plain) if _GROUPED.fullmatch(plain) else plain
            if "," in plain or not is_number(plain):
                raise InputError(f"{text[:40]!r} is not a number with a decimal {self._mark}")
            return to_number(plain)
        value = to_number(text)
        self._may_group |= "," in text
        if "." in text and _THOUSANDS.fullmatch(text):
            self._doubtful = text
        if self._may_group and self._doubtful:
            raise InputError(_ambiguous(self._doubtful))
        return value

    def read_plain(self, texts: Sequence[str]) -> Array | None:
        """All at once, or None if some need the care of `read`."""
        joined = "".join(texts)
        has_points = "." in joined
        if not _PLAIN.fullmatch(joined) or (has_points and (self._may_group or self._mark)):
            return None
        if has_points and not self._doubtful:
            self._doubtful = next(filter(_THOUSANDS.fullmatch, texts), None)
        with suppress(ValueError):
            values = np.fromiter(map(float, texts), np.float64, len(texts))
            return values if np.isfinite(values).all() else None
        return None


def _ambiguous(text: str) -> str:
    plain = re.sub("[.,]", "", text)
    return f"{text} could be {plain} or a decimal; give --decimal point or --decimal comma"
