"""The options that settle how a file is read, and the lines that say what was."""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import Command, together
from pipeline.cli.output import say

if TYPE_CHECKING:
    from pipeline.files.reading import Reading

_NUMBER = r"-?[0-9]{1,20}(\.[0-9]+)?([eE][+]?[0-9]{1,2})?"

# Each option's values as the help shows them, as a pattern if that differs, and its help.
OF_TABLES = {
    "column": ("ROLE=HEADING", r"[a-z]+=.+", "A column's role; also its number from 1, or none."),
    "header": ("yes|no", None, "Whether a table's first row is its headings."),
    "delimiter": ("comma|semicolon|tab|bar|space", None, "What divides a table's cells."),
    "decimal": ("point|comma", None, "What marks the decimals. The other groups thousands."),
    "comments": ("yes|no", None, "Whether lines like #2,B,1 are comments."),
    "lines": ("FIRST-[LAST]", r"[0-9]{1,12}-[0-9]{0,12}", "Read only these lines."),
}
OF_PROBLEMS = OF_TABLES | {
    "format": ("edges|matrix|matrix-from-0|matrix-from-1|dimacs", None, "Of a graph's file."),
    "name-case": ("same|distinct", None, "Whether ASH and Ash are one place."),
    "no-edge": ("COST|none", rf"{_NUMBER}|none", "What a matrix has where there is no edge."),
    "walls": ("SIGNS", r".+", "The signs of a map's walls. Any other is open."),
    "blanks": ("open|walls|padding", None, "What a map's blank cells are."),
    "capacity": ("N", _NUMBER, "Of a knapsack whose file lists only its items."),
}


class _Hint(click.ParamType[tuple[str, str | None]]):
    """A value and the name of its file, from VALUE or FILE:VALUE."""

    def __init__(self, shown: str, pattern: str | None) -> None:
        self.name, self._pattern = shown, re.compile(pattern or shown)

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, str | None]:
        file, _, rest = str(value).partition(":")
        if rest and os.path.exists(file) and self._pattern.fullmatch(rest):  # noqa: PTH110
            return rest, Path(file).name
        if not self._pattern.fullmatch(value):
            self.fail(f"{value!r} is not of the form {self.name}", param, ctx)
        return value, None


def with_reading(table: dict[str, tuple[str, str | None, str]]) -> Callable[[Command], Command]:
    """Pass the command one `reading`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            from pipeline.files.reading import Hint, Reading

            given = {name: arguments.pop(name.replace("-", "_")) for name in table}
            hints = [Hint(name, *each) for name, values in given.items() for each in values]
            return command(reading=Reading(hints), **arguments)

        options = (
            click.option(
                f"--{name}", type=_Hint(shown, pattern), metavar=shown, multiple=True, help=text
            )
            for name, (shown, pattern, text) in table.items()
        )
        return together(*options)(wrapper)

    return decorate


def say_what_was_read(reading: "Reading") -> None:
    for line in reading.summary():
        say(line)
