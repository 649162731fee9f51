"""`hstar pdb histogram`."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, print_table, show
from pipeline.cli.problems import with_puzzle
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.search.histograms import Histogram
    from pipeline.search.tables import TableSpec


@click.command()
@with_puzzle(required=True)
@options.groups
@options.workers
@options.as_json
@options.with_settings("tables")
def histogram(
    settings: Settings, problem: ProblemOptions, groups: Sequence[str], workers: int, as_json: bool
) -> None:
    """Count exactly how many entries of each table have each value.

    Missing tables are built here.
    """
    from pipeline.cli.bars import Bars
    from pipeline.interrupts import in_background
    from pipeline.search.control import StopFlag
    from pipeline.search.domains.registry import make_domain
    from pipeline.search.histograms import histogram_of
    from pipeline.search.tables import Workload
    from pipeline.tables.choice import Room, best_tables
    from pipeline.tables.folder import TableFolder

    domain, folder = make_domain(problem), TableFolder(settings.tables, workers)
    tables = domain.pattern_databases().named(groups, completed=False)
    tables = tables if groups else best_tables(domain, Room(folder.path, workers), Workload())

    def count(table: "TableSpec") -> "Histogram":
        array = folder.obtain(table, StopFlag(), lambda share: bars.show_build(table, share)).array
        return histogram_of(table, array, lambda s: bars.show({f"counting {table.name}": (s, 1)}))

    with Bars() as bars:
        found = in_background(lambda: list(map(count, tables.own))).result()
    each = list(zip(tables.own, tables.groups, found, strict=True))
    if as_json:
        print_json(
            [{"table": t.name, "tiles": g, "mean": h.mean} | h._asdict() for t, g, h in each]
        )
        return
    counts = zip_longest(*(own.counts for own in found))
    print_table(["value", *tables.groups], [[value, *row] for value, row in enumerate(counts)])
    show("")
    print_table(
        ["table", "tiles", "entries", "unreachable", "mean"],
        [[t.name, g, t.needs().entries, h.unreachable, round(h.mean, 3)] for t, g, h in each],
    )
