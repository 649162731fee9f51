"""`hstar list` and `hstar remove`."""

import click

from pipeline.cli import options
from pipeline.cli.output import print_table, say, show_incomplete
from pipeline.cli.running import store_of
from pipeline.settings import Settings


@click.command(name="list")
@options.with_settings("db")
def list_datasets(settings: Settings) -> None:
    """List the datasets."""
    datasets = store_of(settings).datasets()
    print_table(
        ["dataset", "puzzle", "goal", "source", "size", "created"],
        [
            [d.name, d.puzzle, d.goal, d.source, d.size, f"{d.created_at:%Y-%m-%d}"]
            for d in datasets
        ],
    )
    show_incomplete((d.name, d.shortfall) for d in datasets if not d.is_whole)


@click.command()
@click.argument("name", required=False)
@click.option(
    "--experiment", "experiments", multiple=True, metavar="E", help="Only its runs; repeat it."
)
@click.option(
    "--heuristic", "heuristics", multiple=True, metavar="H", help="Only its runs and its checks."
)
@click.option(
    "--check",
    "checks",
    type=options.Count(),
    multiple=True,
    help="In place of NAME: the check with this number in `status`.",
)
@click.option("--yes", is_flag=True, help="Do not ask.")
@options.with_settings("db")
def remove(
    settings: Settings,
    name: str | None,
    experiments: tuple[str, ...],
    heuristics: tuple[str, ...],
    checks: tuple[int, ...],
    yes: bool,
) -> None:
    """Delete a dataset, with its labels, runs, checks and jobs, or only some of its work."""

    def confirm(what: str) -> None:
        if not yes:
            click.confirm(f"Delete {what}?", abort=True, err=True)

    what = store_of(settings).remove(
        name, experiment=experiments, heuristic=heuristics, check=checks, confirm=confirm
    )
    say(f"removed {what}")
