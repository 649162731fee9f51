"""Keep text as text when a CSV file is opened in a spreadsheet."""

import csv
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA) else value


def csv_writer(write: Callable[[str], object]) -> Any:
    """Its lines end in a line feed. A plain writer of those leaves a carriage return unquoted."""
    return csv.writer(SimpleNamespace(write=lambda line: write(f"{line[:-2]}\n")))
