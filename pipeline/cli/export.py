"""`hstar export`."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from pipeline.cli import options
from pipeline.cli.output import plural, say, set_farewell, show
from pipeline.cli.problems import NumberRange
from pipeline.cli.splits import split_option
from pipeline.errors import InputError
from pipeline.search.domains.options import MOVE_CONVENTIONS, MOVE_CONVENTIONS_HELP
from pipeline.settings import Settings


def _percentages(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, ...]:
    parts = re.fullmatch(r"([0-9]{1,3})[,/: ]([0-9]{1,3})[,/: ]([0-9]{1,3})", text.strip())
    if not parts or sum(map(int, parts.groups())) != 100:
        raise click.BadParameter(f"{text!r} is not three whole numbers that add up to 100")
    return tuple(map(int, parts.groups()))


@click.command()
@click.argument("name")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@split_option
@click.option(
    "--percentages",
    default="80,10,10",
    metavar="T,V,T",
    callback=_percentages,
    help="The sizes of the splits. Default: 80,10,10",
)
@click.option(
    "--status",
    "statuses",
    type=click.Choice(["optimal", "unsolvable", "limit", "pending"]),
    multiple=True,
    help="Only rows with this status.",
)
@click.option("--depth", type=NumberRange(), help="Only rows with this optimal cost.")
@click.option("--moves", type=click.Choice(MOVE_CONVENTIONS), help=MOVE_CONVENTIONS_HELP)
@click.option("--paths", is_flag=True, help="A row for every state along each optimal path.")
@click.option(
    "--disjoint/--overlapping",
    default=None,
    help="With --paths: leave out the states of other splits (default), or keep paths whole.",
)
@click.option(
    "--heuristic",
    "heuristics",
    multiple=True,
    metavar="H",
    help="Add its values as a column; repeat it. NAME=H names the column.",
)
@options.groups
@click.option("--shard-rows", type=options.Count(), help="Write files of this many rows each.")
@click.option("--unfinished", is_flag=True, help="Even if some rows have no label yet.")
@options.with_settings("db", "tables", "plugins")
def export(settings: Settings, name: str, file: Path, shard_rows: int | None, **asked: Any) -> None:
    """Write the dataset NAME to FILE: .parquet, .csv, .jsonl or .npz."""
    if asked["disjoint"] is not None and not asked["paths"]:
        raise InputError("--disjoint and --overlapping go with --paths")
    asked["disjoint"] = asked["disjoint"] is not False

    from db.migrate import open_database
    from pipeline.cli.bars import Bars
    from pipeline.datasets.export import files
    from pipeline.datasets.export.rows import Selection

    set_farewell("Stopped. The export was not written.")
    with redirect_stdout(sys.stderr), Bars() as bars:  # a user's file may print
        exported = files.export(
            open_database(settings.db),
            name,
            file,
            Selection(**asked),
            shard_rows,
            lambda done, total: bars.show({"exporting": (done, total)}),
            settings=settings,
            report_build=bars.show_build,
        )
    if exported.states_left_out:
        say(
            f"note: left out {plural(exported.states_left_out, 'state')} of the paths, which "
            "another split or an excluded dataset may hold; --overlapping keeps paths whole"
        )
    for warning in exported.warnings:
        say(f"warning: {warning}")
    first, *rest = exported.files
    show(f"{first}{f' to {rest[-1].name}' if rest else ''}: {plural(exported.rows, 'row')}")
