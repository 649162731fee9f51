"""`hstar export`."""

from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.output import show
from pipeline.cli.running import at_work
from pipeline.library import values
from pipeline.search.domains.options import MOVE_CONVENTIONS, MOVE_CONVENTIONS_HELP
from pipeline.settings import Settings
from pipeline.text import plural


@click.command()
@click.argument("name")
@click.argument("file", type=options.OUTPUT)
@options.split
@click.option(
    "--percentages",
    default="80,10,10",
    type=options.ReadBy(values.percentages, "T,V,T"),
    help="The sizes of the splits. Default: 80,10,10",
)
@click.option(
    "--status",
    type=click.Choice(values.STATUSES),
    multiple=True,
    help="Only rows with this status.",
)
@click.option("--depth", type=options.SPAN, help="Only rows with this optimal cost.")
@click.option("--moves", type=click.Choice(MOVE_CONVENTIONS), help=MOVE_CONVENTIONS_HELP)
@click.option("--paths", is_flag=True, help="A row for every state along each optimal path.")
@click.option(
    "--disjoint/--overlapping",
    default=None,
    help="With --paths: leave out the states of other splits (default), or keep paths whole.",
)
@click.option(
    "--heuristic",
    multiple=True,
    metavar="H",
    help="Add its values as a column; repeat it. NAME=H names the column.",
)
@options.tiles
@click.option("--shard-rows", type=options.Count(), help="Write files of this many rows each.")
@click.option("--unfinished", is_flag=True, help="Even if some rows have no label yet.")
@options.with_settings("db", "tables", "plugins")
def export(settings: Settings, name: str, file: Path, **keywords: Any) -> None:
    """Write the dataset NAME to FILE: .parquet, .csv, .jsonl or .npz."""
    with at_work(settings, "Stopped. The export was not written.") as store:
        exported = store.export(name, file, **keywords)
    first, *rest = exported.files
    show(f"{first}{f' to {rest[-1].name}' if rest else ''}: {plural(exported.rows, 'row')}")
