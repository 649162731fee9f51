"""`hstar resume`, `hstar retry` and `hstar cancel`."""

from collections.abc import Callable

import click

from pipeline.cli import options
from pipeline.cli.output import command, show, show_incomplete
from pipeline.cli.running import at_work, store_of
from pipeline.library.store import Store
from pipeline.settings import Settings
from pipeline.text import plural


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
            caveat = ", as far as it is in this store" if parts else ""
            show(f"{name or 'everything'} is done{caveat}")
            show_incomplete((d.name, d.shortfall) for d in parts)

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
