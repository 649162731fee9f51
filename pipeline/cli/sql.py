"""`hstar sql`."""

import itertools
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_table, say, show, write_data
from pipeline.cli.running import at_work, store_of
from pipeline.errors import InputError
from pipeline.library.cells import distinct, plain, write_csv
from pipeline.settings import Settings
from pipeline.text import plural

_MOST_TABLE_ROWS = 10_000


@click.command()
@click.argument("query")
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), help="Default: table"
)
@click.option(
    "--output",
    "-o",
    type=options.OUTPUT,
    help="Write every row to this file, .parquet or .csv, in place of printing.",
)
@options.with_settings("db")
def sql(settings: Settings, query: str, form: str | None, output: Path | None) -> None:
    """Run one read-only QUERY. Start with the view `labels`."""
    if not output:
        with store_of(settings).rows(query) as answer:
            _PRINTERS[form or "table"](*answer)
        return
    if form and output.suffix.lower() != f".{form}":
        raise InputError("the ending of --output gives the format, so leave out --format")
    with at_work(settings, "Stopped. The file was not written.") as store:
        count = store.sql(query, output=output)
    show(f"{output}: {plural(count, 'row')}")


def _print_table(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    shown = [list(map(plain, row)) for row in itertools.islice(rows, _MOST_TABLE_ROWS + 1)]
    print_table(columns, shown[:_MOST_TABLE_ROWS], grouped=False)
    if len(shown) > _MOST_TABLE_ROWS:
        say(f"These are the first {_MOST_TABLE_ROWS:,} rows; --format csv or --output gives all.")


def _print_json(columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    keys, encode = distinct(columns), json.JSONEncoder(ensure_ascii=False, default=str).encode
    write_data("[")
    for n, row in enumerate(rows):
        write_data(f"{',' if n else ''}\n{encode(dict(zip(keys, map(plain, row), strict=True)))}")
    write_data("\n]\n")


_PRINTERS: dict[str, Callable[[Sequence[str], Iterable[list[Any]]], object]] = {
    "table": _print_table,
    "csv": partial(write_csv, write_data),
    "json": _print_json,
}
