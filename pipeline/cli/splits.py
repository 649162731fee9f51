"""The option that chooses among a dataset's splits."""

import click

split_option = click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "validation", "test"]),
    multiple=True,
    help="Only this split; repeat it for two.",
)
