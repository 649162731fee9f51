"""`hstar export`."""

from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.kinds import ReadBy
from pipeline.cli.output import plural, show
from pipeline.cli.problems import SPAN
from pipeline.cli.running import at_work
from pipeline.cli.splits import split_option
from pipeline.library import values
from pipeline.search.domains.options import MOVE_CONVENTIONS, MOVE_CONVENTIONS_HELP
from pipeline.settings import Settings


@click.command()
@click.argument("name")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@split_option
@click.option(
    "--percentages",
    default="80,10,10",
    type=ReadBy(values.percentages, "T,V,T"),
    help="The sizes of the splits. Default: 80,10,10",
)
@click.option(
    "--status",
    type=click.Choice(values.STATUSES),
    multiple=True,
    help="Only rows with this status.",
)
@click.option("--depth", type=SPAN, help="Only rows with this optimal cost.")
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
@options.groups
@click.option("--shard-rows", type=options.Count(), help="Write files of this many rows each.")
@click.option("--unfinished", is_flag=True, help="Even if some rows have no label yet.")
@options.with_settings("db", "tables", "plugins")
def export(
    settings: Settings, name: str, file: Path, groups: tuple[str, ...], **keywords: Any
) -> None:
    """Write the dataset NAME to FILE: .parquet, .csv, .jsonl or .npz."""
    with at_work(settings, "Stopped. The export was not written.") as store:
        exported = store.export(name, file, tiles=groups, **keywords)
    first, *rest = exported.files
    show(f"{first}{f' to {rest[-1].name}' if rest else ''}: {plural(exported.rows, 'row')}")
