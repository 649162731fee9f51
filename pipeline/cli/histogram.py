"""`hstar pdb histogram`."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, print_table, show
from pipeline.cli.problems import with_puzzle
from pipeline.cli.running import puzzle_of
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.library.tables import Counted


@click.command()
@with_puzzle
@options.tiles
@options.workers
@options.as_json
@options.with_settings("db", "tables")
def histogram(
    settings: Settings, problem: ProblemOptions, tiles: Sequence[str], workers: int, as_json: bool
) -> None:
    """Count exactly how many entries of each table have each value.

    Missing tables are built here. If the database lists a table, it gets the counts too.
    """
    from pipeline.tables.histograms import add_to_store

    found = puzzle_of(problem, settings).tables.histograms(tiles, workers=workers)
    if as_json:
        print_json([each._asdict() for each in found])
    else:
        _print(found)
    add_to_store(settings, {each.table: each.counts for each in found})


def _print(found: "Sequence[Counted]") -> None:
    counts = zip_longest(*(each.counts for each in found))
    headers = ["value", *(each.tiles for each in found)]
    print_table(headers, [[value, *row] for value, row in enumerate(counts)])
    show("")
    print_table(
        ["table", "tiles", "entries", "unreachable", "mean"],
        [
            [h.table, h.tiles, sum(h.counts) + h.unreachable, h.unreachable, round(h.mean, 3)]
            for h in found
        ],
    )
