"""A query's answer as text, which is the same from either database."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pipeline.spreadsheet import as_text, csv_writer


def plain(value: Any) -> Any:
    """In a type that JSON has."""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:
            return int(value)
        return value if math.isfinite(value) else str(value)
    return value.hex() if isinstance(value, bytes) else value


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets its column's number, for formats that find a column by its name."""
    found: list[str] = []
    for place, name in enumerate(names, 1):
        own = name
        while own in found or (own != name and own in names):
            own += f"_{place}"
        found.append(own)
    return found


def write_csv(
    write: Callable[[str], object], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> int:
    """Returns how many rows there were."""
    writer, count = csv_writer(write), 0
    writer.writerow(map(as_text, names))
    for row in rows:
        writer.writerow(map(as_text, map(plain, row)))
        count += 1
    return count
