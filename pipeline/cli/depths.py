"""`hstar depths`."""

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, print_table, say
from pipeline.cli.problems import with_puzzle
from pipeline.cli.running import puzzle_of
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import plural


@click.command()
@with_puzzle
@click.option("--max-depth", type=options.Count(0), help="How deep to count.")
@options.as_json
def depths(problem: ProblemOptions, max_depth: int | None, as_json: bool) -> None:
    """Count a puzzle's states at each distance from the goal. Nothing is stored."""
    puzzle = puzzle_of(problem, Settings())
    counts, is_whole = puzzle.depths(max_depth)
    if as_json:
        print_json({"puzzle": puzzle.name, "counts": counts, "complete": is_whole})
    else:
        print_table(["depth", "states"], list(enumerate(counts)))
    counted = f"{plural(sum(counts), 'state')} within {plural(len(counts) - 1, 'move')}"
    if is_whole:
        say(f"That is the whole space: {counted}.")
    elif max_depth is None:
        say(f"There are {counted}. The space is too large to list; --max-depth counts deeper.")
    elif len(counts) - 1 == max_depth:
        say(f"There are {counted}.")
    else:
        say(f"There are {counted}. The next depth does not fit in this host's memory.")
