"""The options that settle how a file is read."""

import functools
from collections.abc import Callable
from typing import Any

import click

from pipeline.cli.kinds import ReadBy
from pipeline.cli.options import Command, together
from pipeline.files.reading import Reading
from pipeline.library.hints import hint


def with_reading(table: dict[str, tuple[str, str | None, str]]) -> Callable[[Command], Command]:
    """Pass the command one `reading`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            hints = [each for name in table for each in arguments.pop(name.replace("-", "_"))]
            return command(reading=Reading(hints), **arguments)

        def option(name: str, shown: str, text: str) -> Callable[[Command], Command]:
            kind = ReadBy(functools.partial(hint, name), shown)
            return click.option(f"--{name}", type=kind, metavar=shown, multiple=True, help=text)

        return together(*(option(name, row[0], row[2]) for name, row in table.items()))(wrapper)

    return decorate
