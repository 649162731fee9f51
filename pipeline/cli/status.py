"""`hstar status`."""

import time
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_json, print_table, say, show, show_incomplete
from pipeline.cli.running import store_of
from pipeline.library.errors import UnavailableError
from pipeline.settings import Settings
from pipeline.text import duration, plural, visible

if TYPE_CHECKING:
    from pipeline.jobs.overview import Overview

_WATCH_SECONDS = 2
_AT_REST = ("done", "incomplete", "failed", "cancelled")
_SUBJECT_OF_A_JOB = ("dataset", "experiment", "first_number", "last_number", "instance")


@click.command()
@click.argument("name", required=False)
@click.option("--watch", is_flag=True, help="Keep showing it until no work is left.")
@options.as_json
@options.with_settings("db")
def status(settings: Settings, name: str | None, watch: bool, as_json: bool) -> None:
    """Show datasets, jobs, workers, time left and failures."""
    while True:
        try:
            seen = store_of(settings).status(name)
        except UnavailableError as error:
            if not watch:
                raise
            say(f"warning: {error}; waiting")
        else:
            if watch:
                click.clear()
            (_print_status_json if as_json else _print_status)(seen)
            if seen.is_stranded:
                say(
                    "warning: work is queued, but no worker is alive to take it; start one with "
                    f"`{command('worker')}`, or run it here with `{command('resume')}`"
                )
            is_over = all(d.state in _AT_REST for d in seen.work)
            if not watch or (is_over and not seen.builds):
                return
        time.sleep(_WATCH_SECONDS)


def _print_status(seen: "Overview") -> None:
    from pipeline.jobs.overview import describe_trouble

    print_table(
        ["dataset", "puzzle", "state", "finished", "of", "per second", "time left", "jobs"],
        [
            [
                *(d.name, d.puzzle, d.state, d.finished, d.total, d.per_second),
                d.seconds_left and duration(d.seconds_left),
                ", ".join(f"{count:,} {state}" for state, count in d.jobs.items()),
            ]
            for d in seen.work
        ],
    )
    show()
    show_incomplete((d.name, d.incomplete) for d in seen.datasets if d.incomplete)
    for table, share in seen.builds.items():
        show(f"table {table}: {'queued' if share is None else f'{share:.0%} built'}")
    show(f"{plural(len(seen.workers), 'worker')} alive")
    for each in seen.workers:
        kind = "local pool" if each.is_local else "Celery"
        show(f"  {each.name}: {each.busy} of {each.slots} busy ({kind}, {each.version})")
    for job in seen.troubles:
        show(describe_trouble(job))
    for error in seen.errors:
        show(visible(error))


def _print_status_json(seen: "Overview") -> None:
    print_json(
        {
            "datasets": [dataset._asdict() for dataset in seen.datasets],
            "checks": [check._asdict() for check in seen.checks],
            "builds": seen.builds,
            "workers": [each._asdict() for each in seen.workers],
            "troubles": [
                {"job": job.id, "state": job.state, "reason": job.refusal or job.error}
                | {name: getattr(job, name) for name in _SUBJECT_OF_A_JOB}
                for job in seen.troubles
            ],
            "errors": seen.errors,
            "stranded": seen.is_stranded,
        }
    )
