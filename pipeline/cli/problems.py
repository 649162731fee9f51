"""The options that describe a problem, in any domain."""

import functools
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.options import FILE, Command
from pipeline.cli.reading import OF_PROBLEMS, with_reading

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)

_OPTIONS = (
    options.puzzle(required=False),
    options.goal,
    click.option(
        "--domain", metavar="D", help="tiles, grid, graph, knapsack, tsp or FILE.py:CLASS."
    ),
    click.option("--map", type=FILE, help="A grid: MovingAI .map, rows of 0 and 1, or a maze."),
    click.option("--connectivity", type=click.Choice([4, 8]), help="Of a grid."),
    click.option("--graph", type=FILE, help="A graph: edge list, matrix or DIMACS .gr."),
    click.option("--directed/--undirected", default=None, help="Of a graph."),
    click.option("--estimates", type=FILE, multiple=True, help="A graph heuristic, to the --goal."),
    click.option("--coordinates", type=FILE, help="A graph's places, for straight-line."),
    click.option("--size", metavar="N|RxC", help="Generated: a grid, or places, items or cities."),
)


class Span(click.ParamType[range]):
    """A whole number, or two with a hyphen between them."""

    name = "N|A-B"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> range:
        match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", str(value).strip())
        if match and (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            return span
        raise click.BadParameter(f"{value!r} is not a number, or a rising range such as 10-30")


def with_problem(command: Command) -> Command:
    """Pass the command one `problem`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        from pipeline.datasets.problems import ProblemOptions

        given = {field.name: arguments.pop(field.name) for field in fields(ProblemOptions)}
        return command(problem=ProblemOptions(**given), **arguments)

    return options.together(*_OPTIONS, with_reading(OF_PROBLEMS))(wrapper)
