"""`hstar merge`."""

import click

from pipeline.cli import options
from pipeline.cli.output import show
from pipeline.cli.running import at_work
from pipeline.errors import HstarError
from pipeline.settings import Settings


@click.command()
@click.argument(
    "databases", nargs=-1, required=True, metavar="DATABASE...", shell_complete=options.file_names
)
@click.option("--only", multiple=True, metavar="NAME", help="Only this dataset; repeat it.")
@click.option("--extend", is_flag=True, help="Let a dataset grow to the size that it has there.")
@options.with_settings("db", "plugins")
def merge(
    settings: Settings, databases: tuple[str, ...], only: tuple[str, ...], extend: bool
) -> int:
    """Copy other stores into this one, joining the shards of `label --shard`.

    Each DATABASE is a SQLite file or a PostgreSQL URL, and is only read. Every path is replayed.
    Running the same command again adds only what is new. The exit status is 3 while a dataset
    lacks shards or labels.
    """
    with at_work(settings) as store:
        merged = store.merge(databases, only=only, extend=extend)
    show(str(merged))
    return 0 if merged.is_complete else HstarError.exit_status
