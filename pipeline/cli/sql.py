"""`hstar sql`."""

import csv
import itertools
import json
import math
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_table, say, write_data
from pipeline.cli.running import store_of
from pipeline.settings import Settings
from pipeline.spreadsheet import as_text

_MOST_TABLE_ROWS = 10_000


@click.command()
@click.argument("query")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@options.with_settings("db")
def sql(settings: Settings, query: str, form: str) -> None:
    """Run one read-only QUERY. Start with the view `labels`."""
    with store_of(settings).rows(query) as (columns, found):
        rows = ([_plain(value) for value in row] for row in found)
        {"table": _print_table, "csv": _print_csv, "json": _print_json}[form](columns, rows)


def _print_table(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    shown = list(itertools.islice(rows, _MOST_TABLE_ROWS + 1))
    print_table(columns, shown[:_MOST_TABLE_ROWS], grouped=False)
    if len(shown) > _MOST_TABLE_ROWS:
        say(f"These are the first {_MOST_TABLE_ROWS:,} rows; --format csv or json gives all.")


def _print_csv(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    writer = csv.writer(SimpleNamespace(write=write_data), lineterminator="\n")
    writer.writerows(map(as_text, row) for row in itertools.chain([columns], rows))


def _print_json(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    # An object would keep only the last of two columns with one name.
    keys = [f"{name}_{n + 1}" if name in columns[:n] else name for n, name in enumerate(columns)]
    write_data("[")
    for n, row in enumerate(rows):
        record = json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False, default=str)
        write_data(f"{',' if n else ''}\n{record}")
    write_data("\n]\n")


def _plain(value: Any) -> Any:
    """The same value from either database, in a type that JSON has."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.hex() if isinstance(value, bytes) else value
