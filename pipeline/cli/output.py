"""Results go to standard output and messages to standard error. Users' text is never markup."""

import functools
import json
import os
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import click

from db.address import name_of, parse_address
from pipeline.reports.table import ReportTable, Typeset, column_texts, is_numeric
from pipeline.text import visible, visible_lines

_GAP = "   "

_farewell = "Stopped."


def say(message: str) -> None:
    click.echo(visible_lines(message), err=True)


def show(result: str = "") -> None:
    click.echo(visible_lines(result))


def show_incomplete(shortfalls: Iterable[tuple[str, str]]) -> None:
    """Each is a dataset's name, and what it lacks."""
    for name, shortfall in shortfalls:
        show(f"{name} is incomplete: {shortfall}")


def write_data(text: str) -> None:
    """A program gets CSV or JSON exactly as it is, but a terminal gets no control character."""
    sys.stdout.write(visible_lines(text) if _is_terminal(sys.stdout) else text)


def set_farewell(message: str) -> None:
    global _farewell
    _farewell = message


def farewell() -> None:
    """What the user reads after Ctrl-C."""
    with suppress(OSError):  # the terminal may be gone
        os.write(2, f"{visible_lines(_farewell)}\n".encode())


def command(*words: str) -> str:
    """An hstar command that can be pasted, with any --db that this one was given."""
    quoted = map(_quote, [*words, *given_as_option("db")])
    return " ".join([os.environ.get("HSTAR_COMMAND", "hstar"), *quoted])


def given_as_option(setting: str) -> list[str]:
    """A setting that came from the environment needs no repeating."""
    context = click.get_current_context()
    if context.get_parameter_source(setting) is not click.core.ParameterSource.COMMANDLINE:
        return []
    value = context.params[setting]
    return [f"--{setting}", _without_password(setting, str(value))] if value else []


def _without_password(setting: str, value: str) -> str:
    if setting == "broker":
        from pipeline.jobs.broker_address import BrokerAddress

        return f"<the URL of {BrokerAddress.parse(value).name}>"
    if setting == "db" and not isinstance(address := parse_address(value), Path):
        return f"<the URL of {name_of(address)}>"
    return value


def print_json(value: Any) -> None:
    write_data(json.dumps(value, ensure_ascii=False, default=str) + "\n")
    sys.stdout.flush()


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], *, grouped: bool = True
) -> None:
    """Numbers are set flush right, with their thousands `grouped`. No cell is ever cut short."""
    columns = list(zip(*rows, strict=True)) or [()] * len(headers)
    texts = (column_texts(cells, grouped=grouped) for cells in columns)
    _print(Typeset(headers, list(map(is_numeric, columns)), list(zip(*texts, strict=True))))


def print_titled(table: ReportTable) -> None:
    """Nothing, if it has no rows."""
    if table.rows:
        click.echo(f"\n{click.style(visible(table.title), bold=True)}")
        _print(table.typeset())
        if table.note:
            click.echo(visible(table.note))


@functools.lru_cache(maxsize=1)
def _is_terminal(stream: TextIO) -> bool:
    """Remembered, since asking is a system call and a query may have millions of rows."""
    return stream.isatty()


def _print(table: Typeset) -> None:
    columns = zip(map(visible, table.headers), *table.rows, strict=True)
    padded = map(_padded, columns, table.flush_right)
    heading, *rows = map(_GAP.join, zip(*padded, strict=True))
    click.echo(click.style(heading.rstrip(), bold=True))
    click.echo("\n".join(["─" * _width(heading), *map(str.rstrip, rows)]))


def _padded(cells: Sequence[str], flush_right: bool) -> list[str]:
    widths = list(map(_width, cells))
    pad, widest = str.rjust if flush_right else str.ljust, max(widths)
    return [
        pad(cell, len(cell) + widest - width) for cell, width in zip(cells, widths, strict=True)
    ]


def _width(text: str) -> int:
    """On a terminal, where a character may take two columns or none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _quote(word: str) -> str:
    """Double quotes read better around SQL, where they are safe."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)
