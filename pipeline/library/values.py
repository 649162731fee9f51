"""Single values, as a program passes them or a person types them. Each reader raises InputError.

The command line reads its options with these, so they are quick to import.
"""

import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.text import listed

LARGEST_INTEGER = 2**62
MOST_SHARDS = 100_000
MOST_WORKERS = 1024
MOST_SCORED, FEWEST_SCORING_NODES = 100_000, 100
PLOT_FORMATS = ("svg", "pdf", "png")
SPLITS = ("train", "validation", "test")
"""As in `db.splits`, which is slow to import."""
STATUSES = ("optimal", "unsolvable", "limit", "pending")

_SERVER_URL = re.compile(r"\s*(postgres|redis)[\w+]*:/", re.IGNORECASE)


def count(value: object, least: int = 1, most: int = LARGEST_INTEGER) -> int:
    """A whole number, also written as 1e6, 1_000_000 or 1,000,000."""
    given = str(value).strip()
    if re.fullmatch(r"\d{1,3}([,_]\d{3})+|\d+(\.\d+)?([eE]\+?\d\d?)?", given):
        number = Decimal(given.replace(",", ""))
        # To a person, 1.000 may be a thousand.
        is_clear = isinstance(value, Real) or not re.fullmatch(r"\d+\.\d+", given)
        if is_clear and least <= number <= most and number == int(number):
            return int(number)
    limit = "" if most == LARGEST_INTEGER else f" to {most:,}"
    raise InputError(f"{given!r} is not a whole number from {least}{limit}")


def amount(value: Any, *, above_zero: bool = False) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= (number := float(value)) < math.inf and not (above_zero and number == 0):
            return number
    raise InputError(f"{value!r} is not a finite number {'above' if above_zero else 'from'} 0")


def size(value: object) -> int:
    """In bytes."""
    if isinstance(value, Real):
        return count(value)
    match = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([MGT])(i?)B?", str(value), re.IGNORECASE)
    if not match or float(match[1]) < 1e-6:
        raise InputError(f"{value!r} is not a size such as 500MB or 2GB")
    unit: int = (1024 if match[3] else 1000) ** (2 + "MGT".index(match[2].upper()))
    return int(float(match[1]) * unit)


def span(value: object) -> range:
    """A whole number, a `range`, or two numbers with a hyphen between them."""
    if isinstance(value, range) and value and value.step == 1:
        value = f"{value[0]}-{value[-1]}"
    match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", str(value).strip())
    if match and (found := range(int(match[1]), int(match[2] or match[1]) + 1)):
        return found
    raise InputError(f"{value!r} is not a number, or a rising range such as 10-30")


def shard(value: object) -> tuple[int, int]:
    """Which one and of how many, as `"2/8"` or `(2, 8)`."""
    given = value if isinstance(value, str) else "/".join(map(str, several(value)))
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", given)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise InputError(
            f"{given!r} is not a shard such as 2/8: I/N, where I counts from 1 to N, "
            f"and N is at most {MOST_SHARDS:,}"
        )
    return int(match[1]), int(match[2])


def percentages(value: object) -> tuple[int, ...]:
    given = value if isinstance(value, str) else ",".join(map(str, several(value)))
    parts = re.fullmatch(r"([0-9]{1,3})[,/: ]([0-9]{1,3})[,/: ]([0-9]{1,3})", given.strip())
    if not parts or sum(map(int, parts.groups())) != 100:
        raise InputError(f"{given!r} is not three whole numbers that add up to 100")
    return tuple(map(int, parts.groups()))


def choice(value: Any, among: Iterable[Any]) -> Any:
    if value not in (among := list(among)):
        raise InputError(f"{value!r} is not {listed(list(map(str, among)))}")
    return value


def no_url(value: object) -> str:
    """Taken for a name or a path, a URL would be printed and stored with its password."""
    if not isinstance(given := os.fspath(value) if isinstance(value, os.PathLike) else value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    if _SERVER_URL.match(given):
        raise InputError("cannot be a server's URL; give that to --db or --broker")
    return given


def text(value: object) -> str:
    given = no_url(value)
    try:
        given.encode()
    except UnicodeEncodeError:
        raise InputError(f"is not UTF-8 text: {given}") from None
    return given


def path(value: object) -> Path:
    return Path(os.path.expanduser(text(value)))  # noqa: PTH111


def existing_file(value: object) -> Path:
    if not (found := path(value)).exists() or found.is_dir():
        raise InputError(f"there is no file {found}")
    return found


def groups(value: object) -> tuple[str, ...]:
    """The pieces of each table: `["1-5", "6-10"]`, `[[1, 2], [3, 4]]` or `"1-5/6-10"`."""
    tables = text(value).split("/") if isinstance(value, str) else several(value)
    if not all(isinstance(each, Iterable) for each in tables):
        raise InputError(
            "tiles: give each table's pieces, as in ['1-5', '6-10'] or [[1, 2], [3, 4]]"
        )
    return tuple(",".join(map(str, several(each))) for each in tables)


def several(value: Any) -> tuple[Any, ...]:
    """Where an option may be repeated, a keyword takes one value or a collection."""
    is_one = isinstance(value, str) or callable(value) or not isinstance(value, Iterable)
    return () if value is None else (value,) if is_one else tuple(value)
