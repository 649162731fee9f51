"""The options that describe a problem, in any domain."""

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.kinds import ReadBy
from pipeline.cli.options import FILE, Command
from pipeline.cli.reading import with_reading
from pipeline.library import values
from pipeline.library.hints import OF_PROBLEMS
from pipeline.search.domains.options import ProblemOptions

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
SPAN = ReadBy(values.span, "N|A-B")


def problem_option(name: str, **more: Any) -> Callable[[Command], Command]:
    [details] = (dict(field.metadata) for field in fields(ProblemOptions) if field.name == name)
    if kind := details.get("type"):
        details["type"] = FILE if kind is Path else click.Choice(kind)
    if opposite := details.pop("opposite", None):
        return click.option(f"--{name}/--{opposite}", default=None, **details)
    return click.option(f"--{name}", **details, **more)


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
