"""The options that describe a problem in any domain, and how to read its files."""

import functools
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.options import FILE, Command, Decorator, ReadBy
from pipeline.files.reading import Reading
from pipeline.library.hints import HINTS, hint
from pipeline.search.domains.options import ProblemOptions


def problem_option(name: str, **more: Any) -> Decorator:
    [details] = (dict(field.metadata) for field in fields(ProblemOptions) if field.name == name)
    if kind := details.get("type"):
        details["type"] = FILE if kind is Path else click.Choice(kind)
    if opposite := details.pop("opposite", None):
        return click.option(f"--{name}/--{opposite}", default=None, **details)
    return click.option(f"--{name}", **details, **more)


def with_puzzle(command: Command) -> Command:
    """Pass the command one `problem`, from only the options of puzzles."""

    @problem_option("puzzle", required=True)
    @problem_option("goal")
    @problem_option("metric")
    @functools.wraps(command)
    def wrapper(puzzle: str, goal: str, metric: str, **arguments: Any) -> Any:
        return command(problem=ProblemOptions(puzzle, goal, metric), **arguments)

    return wrapper


def with_problem(command: Command) -> Command:
    """Pass the command one `problem`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = {field.name: arguments.pop(field.name) for field in fields(ProblemOptions)}
        return command(problem=ProblemOptions(**given), **arguments)

    every = (problem_option(field.name) for field in fields(ProblemOptions) if field.metadata)
    return options.together(*every, with_reading(HINTS))(wrapper)


def with_reading(names: Collection[str]) -> Decorator:
    """Pass the command one `reading`, from the options of these names that settle a file's form."""

    def option(name: str) -> Decorator:
        form = HINTS[name].form
        kind = ReadBy(functools.partial(hint, name), form)
        return click.option(
            f"--{name}", type=kind, metavar=form, multiple=True, help=HINTS[name].help
        )

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            hints = [each for name in names for each in arguments.pop(name.replace("-", "_"))]
            return command(reading=Reading(hints), **arguments)

        return options.together(*map(option, names))(wrapper)

    return decorate
