"""`hstar run`."""

from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_table, say
from pipeline.cli.running import at_work
from pipeline.settings import Settings


@click.command()
@click.argument("name")
@options.method(multiple=True)
@click.option("--name", "short_name", help="A short name for the experiment, if there is just one.")
@options.split
@options.tiles
@options.limits
@options.workers
@options.detach
@options.with_settings()
def run(settings: Settings, name: str, short_name: str | None, **keywords: Any) -> None:
    """Run every combination of algorithms and settings on the dataset NAME.

    The runs are stored under the view `results`. Those that are there already are not repeated.
    `--heuristic NAME=H` gives a heuristic a short name.
    """
    with at_work(settings) as store:
        totals = store.run(name, name=short_name, **keywords)
    if totals:
        print_table(list(totals[0]), [list(row.values()) for row in totals])
        chosen = (word for split in keywords["split"] for word in ("--split", split))
        say("\nThese are arithmetic means. For geometric means and comparisons, run:")
        say(f"  {command('report', name, *chosen)}")
