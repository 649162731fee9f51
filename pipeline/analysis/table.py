"""A table of results, before it is given a format."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    key: str
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows)

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.headers)) if any(row[n] is not None for row in self.rows)]
        rows = [[row[n] for n in kept] for row in self.rows]
        return self._replace(headers=[self.headers[n] for n in kept], rows=rows)


def cell_text(value: Any, *, grouped: bool = True) -> str:
    if grouped and isinstance(value, int):
        return f"{value:,}"
    if grouped and isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else visible(str(value))


def visible(text: str) -> str:
    """Control characters could rewrite a terminal, and XML has no way to write them."""
    return text if text.isprintable() else repr(text)[1:-1]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(part: float, whole: float) -> float | None:
    return ratio(100 * part, whole)
