"""Commands that watch and steer work: status, resume, retry, cancel, list and remove."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import (
    command,
    plural,
    print_json,
    print_table,
    say,
    show,
)
from pipeline.cli.running import at_work, store_of
from pipeline.library.errors import UnavailableError
from pipeline.library.store import Store
from pipeline.settings import Settings
from pipeline.text import duration, visible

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


def _continuing(method: Callable[..., None], summary: str) -> click.Command:
    @click.command(
        method.__name__, help=f"{summary}\n\nNAME is a dataset or a table. Default: all."
    )
    @click.argument("name", required=False)
    @options.workers
    @options.detach
    @options.with_settings()
    def resubmitting(settings: Settings, name: str | None, workers: int, detach: bool) -> None:
        with at_work(settings) as store:
            method(store, name, workers=workers, detach=detach)
        if not detach:
            parts = [d for d in store.datasets() if d.lacks and name in (None, d.name)]
            show(f"{name or 'everything'} is done{', as far as it is in this store' * bool(parts)}")
            _show_incomplete((d.name, d.shortfall) for d in parts)

    return resubmitting


resume = _continuing(Store.resume, "Continue work that was interrupted or cancelled.")
retry = _continuing(Store.retry, "Give failed jobs three more attempts.")


@click.command()
@click.argument("name", required=False)
@options.with_settings("db")
def cancel(settings: Settings, name: str | None) -> None:
    """Stop the jobs of a dataset or a table, or all jobs. Results stay."""
    count = store_of(settings).cancel(name)
    again = command("resume", *([name] if name else []))
    show(f"cancelled {plural(count, 'job')}" + (f"; to continue, run: {again}" if count else ""))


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
    _show_incomplete((d.name, d.shortfall) for d in datasets if not d.is_whole)


def _show_incomplete(shortfalls: Iterable[tuple[str, str]]) -> None:
    for name, shortfall in shortfalls:
        show(f"{name} is incomplete: {shortfall}")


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


COMMANDS = (status, resume, retry, cancel, list_datasets, remove)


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
    _show_incomplete((d.name, d.incomplete) for d in seen.datasets if d.incomplete)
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
