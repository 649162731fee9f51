"""`hstar worker`."""

import click

from pipeline.cli import options
from pipeline.cli.output import set_farewell
from pipeline.errors import InputError
from pipeline.library import values
from pipeline.library.store.workers import KINDS, NO_BROKER
from pipeline.settings import Settings


@click.command()
@options.cores("--concurrency", "Jobs at once.")
@click.option("--only", type=click.Choice(list(KINDS)), help="Solves include checks.")
@click.option(
    "--exit-when-idle",
    type=options.ReadBy(values.amount, "SECONDS"),
    help="Exit once there has been no work for that long, and none is being stored.",
)
@options.with_settings()
def worker(
    settings: Settings, concurrency: int, only: str | None, exit_when_idle: float | None
) -> None:
    """Run a Celery worker. It needs only the database and the broker."""
    from importlib.metadata import entry_points

    if not settings.broker:
        raise InputError(NO_BROKER)
    set_farewell("Stopped. Finished work is kept, and any worker can continue the rest.")
    # Imports run from `workers` to `pipeline`, so the worker is found by its entry point.
    serve = entry_points(group="hstar")["worker"].load()
    kinds = KINDS[only] if only else [*KINDS["builds"], *KINDS["solves"]]
    serve(settings, concurrency, kinds, exit_when_idle)
