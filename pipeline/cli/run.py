"""`hstar run`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_table, say
from pipeline.cli.splits import split_option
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
    splits: tuple[str, ...],
    groups: tuple[str, ...],
    limits: "Limits",
    workers: int,
    detach: bool,
    **choices: Sequence[str],
) -> None:
    """Run every combination of algorithms and settings on the dataset NAME.

    The runs are stored under the view `results`. Those that are there already are not repeated.
    `--heuristic NAME=H` gives a heuristic a short name.
    """
    from db import labels
    from pipeline.cli import running
    from pipeline.jobs.submit import Request, submit_runs

    running.prepare(settings, detach)
    request = Request(name, groups, limits, workers, splits=splits, short_name=short_name)
    submission = submit_runs(settings, request, choices)
    if running.see_through(submission, [name], workers, detach):
        with submission.database.read() as connection:
            totals = labels.by_experiment(connection, submission.scope.experiment_ids)
        print_table(list(totals[0]), [list(row.values()) for row in totals])
        chosen = (word for split in splits for word in ("--split", split))
        say(f"\nTo compare them: {command('report', name, *chosen)}")
