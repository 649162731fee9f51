"""`hstar run`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_table, say
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.search.control import Limits


@click.command()
@click.argument("name")
@options.method(multiple=True)
@options.tiles
@options.with_limits
@options.workers
@options.detach
@options.with_settings()
def run(
    settings: Settings,
    name: str,
    tiles: tuple[str, ...],
    limits: "Limits",
    workers: int,
    detach: bool,
    **choices: Sequence[str],
) -> None:
    """Run every combination of algorithms and settings on the dataset NAME.

    The runs are stored under the view `results`. Those that are there already are not repeated.
    """
    from db import labels
    from pipeline.cli import running
    from pipeline.jobs.submit import Request, submit_runs

    running.prepare(settings, detach)
    settings = options.with_typed_plugins(settings, *choices["heuristic"])
    submission = submit_runs(settings, Request(name, tiles, limits, workers), choices)
    if running.see_through(settings, submission, [name], workers, detach):
        with submission.database.read() as connection:
            totals = labels.by_experiment(connection, submission.scope.experiment_ids)
        print_table([field.replace("_", " ") for field in totals[0]._fields], totals)
        say(f"\nTo compare them on the instances that all solved: {command('report', name)}")
