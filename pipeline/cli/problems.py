"""The options that describe a problem, in any domain."""

import functools
import re
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.options import FILE, Command
from pipeline.cli.reading import OF_PROBLEMS, with_reading
from pipeline.search.domains.options import ProblemOptions

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def problem_option(name: str, **more: Any) -> Callable[[Command], Command]:
    [details] = (dict(field.metadata) for field in fields(ProblemOptions) if field.name == name)
    if kind := details.get("type"):
        details["type"] = FILE if kind is Path else click.Choice(kind)
    if opposite := details.pop("opposite", None):
        return click.option(f"--{name}/--{opposite}", default=None, **details)
    return click.option(f"--{name}", **details, **more)


class NumberRange(click.ParamType[range]):
    """A whole number, or two with a hyphen between them."""

    name = "N|A-B"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> range:
        match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", str(value).strip())
        if match and (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            return span
        raise click.BadParameter(f"{value!r} is not a number, or a rising range such as 10-30")


def with_puzzle(*, required: bool) -> Callable[[Command], Command]:
    """Pass the command one `problem`, from only the options of puzzles."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(puzzle: str, goal: str, metric: str, **arguments: Any) -> Any:
            return command(problem=ProblemOptions(puzzle, goal, metric), **arguments)

        others = problem_option("goal"), problem_option("metric")
        return options.together(problem_option("puzzle", required=required), *others)(wrapper)

    return decorate


def with_problem(command: Command) -> Command:
    """Pass the command one `problem`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = {field.name: arguments.pop(field.name) for field in fields(ProblemOptions)}
        return command(problem=ProblemOptions(**given), **arguments)

    every = (problem_option(field.name) for field in fields(ProblemOptions) if field.metadata)
    return options.together(*every, with_reading(OF_PROBLEMS))(wrapper)
