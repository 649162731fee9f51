"""The option that chooses among a dataset's splits."""

import click

from pipeline.library.values import SPLITS

split_option = click.option(
    "--split",
    type=click.Choice(SPLITS),
    multiple=True,
    help="Only this split; repeat it for two.",
)
