"""`hstar depths`."""

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, print_table, say
from pipeline.cli.problems import with_puzzle
from pipeline.search.domains.options import ProblemOptions
from pipeline.text import plural


@click.command()
@with_puzzle(required=True)
@click.option("--max-depth", type=options.Count(0), help="How deep to count.")
@options.as_json
def depths(problem: ProblemOptions, max_depth: int | None, as_json: bool) -> None:
    """Count a puzzle's states at each distance from the goal. Nothing is stored."""
    from pipeline.datasets.sources import space_of
    from pipeline.interrupts import in_background
    from pipeline.search.depths import count_depths
    from pipeline.search.domains.registry import make_domain

    domain = make_domain(problem)
    space = space_of(domain, "`hstar depths`")
    counts, is_whole = in_background(lambda: count_depths(space, max_depth)).result()
    if as_json:
        print_json({"puzzle": domain.puzzle, "counts": counts, "complete": is_whole})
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
