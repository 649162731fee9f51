"""`hstar run`."""

from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_table, say
from pipeline.cli.running import at_work
from pipeline.cli.splits import split_option
from pipeline.library.keywords import keywords_for
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.search.control import Limits


@click.command()
@click.argument("name")
@options.method(multiple=True)
@click.option("--name", "short_name", help="A short name for the experiment, if there is just one.")
@split_option
@options.groups
@options.with_limits
@options.workers
@options.detach
@options.with_settings()
def run(
    settings: Settings,
    name: str,
    short_name: str | None,
    groups: tuple[str, ...],
    limits: "Limits",
    **keywords: Any,
) -> None:
    """Run every combination of algorithms and settings on the dataset NAME.

    The runs are stored under the view `results`. Those that are there already are not repeated.
    `--heuristic NAME=H` gives a heuristic a short name.
    """
    keywords |= keywords_for(limits)
    with at_work(settings) as store:
        totals = store.run(name, name=short_name, tiles=groups, **keywords)
    if totals:
        print_table(list(totals[0]), [list(row.values()) for row in totals])
        chosen = (word for split in keywords["split"] for word in ("--split", split))
        say("\nThese are arithmetic means. For geometric means and comparisons, run:")
        say(f"  {command('report', name, *chosen)}")
