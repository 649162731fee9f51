"""`hstar pdb`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import duration, plural, print_json, print_table, say, show
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.search.domains.tiles.patterns.pattern import Pattern

_choosing_tables = options.together(
    options.puzzle(required=True), options.goal, options.tiles, options.workers
)


@click.group()
def pdb() -> None:
    """Plan, score, build, list, verify and remove pattern databases."""


@pdb.command()
@_choosing_tables
@options.as_json
@options.with_settings("tables")
def plan(
    settings: Settings,
    puzzle: str,
    goal: str | None,
    tiles: Sequence[str],
    workers: int,
    as_json: bool,
) -> None:
    """Tell what a build would take, and build nothing."""
    from rich.filesize import decimal

    from pipeline.errors import UnfitHostError
    from pipeline.tables import capacity
    from pipeline.tables.folder import TableFolder

    chosen = _chosen(puzzle, goal, tiles, workers)
    missing = TableFolder(settings.tables).missing(chosen)
    needs = {pattern: capacity.needs_of(pattern) for pattern in chosen}
    if as_json:
        print_json(
            [
                {"table": p.name, "tiles": chosen[p], **n._asdict(), "seconds": n.seconds(workers)}
                | {"built": p not in missing}
                for p, n in needs.items()
            ]
        )
        return
    print_table(
        ["table", "tiles", "entries", "memory", "disk", "time"],
        [
            [p.name, chosen[p], n.entries, decimal(n.build_memory), decimal(n.disk), time]
            for p, n in needs.items()
            for time in [duration(n.seconds(workers)) if p in missing else "built"]
        ],
    )
    if missing:
        seconds = capacity.START_SECONDS + sum(
            needs[pattern].seconds(workers) for pattern in missing
        )
        show(f"\nAbout {duration(seconds)} on {plural(workers, 'core')}, one table at a time.")
        show("A checkpoint takes about as much disk as the build takes memory, if there is room.")
    try:
        capacity.require_room_to_build(missing, settings.tables)
    except UnfitHostError as error:
        say(f"warning: {error}")


@pdb.command()
@_choosing_tables
@options.detach
@options.with_settings()
def build(
    settings: Settings,
    puzzle: str,
    goal: str | None,
    tiles: Sequence[str],
    workers: int,
    detach: bool,
) -> None:
    """Build tables, or carry on from where a build stopped."""
    from db import manifest
    from pipeline.cli import running
    from pipeline.jobs.submit import submit_tables

    running.prepare(settings, detach)
    chosen = _chosen(puzzle, goal, tiles, workers)
    submission = submit_tables(settings, list(chosen))
    if running.see_through(settings, submission, [p.name for p in chosen], workers, detach):
        with submission.database.read() as connection:
            listed = {table.name: table for table in manifest.all_tables(connection)}
        print_table(
            ["table", "tiles", "entries", "sha256"],
            [[p.name, chosen[p], listed[p.name].entries, listed[p.name].sha256] for p in chosen],
        )


@pdb.command()
@click.argument("candidates", nargs=-1, required=True)
@options.puzzle(required=True)
@options.goal
@click.option(
    "--sample", type=options.Count(1, 100_000), default=50, show_default=True, help="Boards."
)
@click.option("--seed", type=options.Count(0), default=0, help="Of the sample.")
@click.option(
    "--nodes", type=options.Count(100), default=1_000_000, show_default=True, help="For each board."
)
@options.workers
@options.as_json
@options.with_settings("tables")
def score(
    settings: Settings,
    candidates: Sequence[str],
    puzzle: str,
    goal: str | None,
    sample: int,
    seed: int,
    nodes: int,
    workers: int,
    as_json: bool,
) -> None:
    """Rank CANDIDATES, such as 1-5/6-10/11-15, by the nodes that they need on a sample.

    Nodes are relative to the first candidate. Missing tables are built here.
    """
    from pipeline.cli.bars import Bars
    from pipeline.interrupts import in_background
    from pipeline.search.domains.tiles.domain import TileDomain
    from pipeline.search.domains.tiles.notation import require_patterns
    from pipeline.search.domains.tiles.patterns.partitions import complete, parse_groups
    from pipeline.tables.choice import TableSet
    from pipeline.tables.folder import TableFolder
    from pipeline.tables.scoring import Score, rank

    domain = TileDomain(puzzle, goal)
    require_patterns(tiles := domain.tiles)
    parsed = [complete(tiles, parse_groups(tiles, each.split("/"))) for each in candidates]
    states = domain.sample(seed, 0, min(sample, tiles.states))
    with Bars() as bars:
        folder = TableFolder(settings.tables, workers)
        loaded = (
            (each, folder.heuristic(tiles, TableSet(each), bars.show_build)) for each in parsed
        )
        scores = in_background(lambda: rank(loaded, states, nodes)).result()
    if as_json:
        print_json([each._asdict() for each in scores])
    else:
        print_table(Score._fields, scores)


@pdb.command(name="list")
@options.as_json
@options.with_settings("db", "tables")
def list_tables(settings: Settings, as_json: bool) -> None:
    """List the tables on this host and in the database."""
    from pipeline.tables.inventory import Entry, inventory

    entries = inventory(settings)
    if as_json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        print_table(Entry._fields[:-1], [entry[:-1] for entry in entries])
    say(f"{plural(len(entries), 'table')}; this host keeps them in {settings.tables}")


@pdb.command()
@click.argument("names", nargs=-1)
@options.with_settings("db", "tables")
def verify(settings: Settings, names: Sequence[str]) -> int:
    """Check every bit of the tables named, or of all on this host."""
    from pipeline.tables.inventory import damage

    found = damage(settings, names)
    for name, fault in found.items():
        show(f"{name}: {f'DAMAGED: the file {fault}' if fault else 'ok'}")
    if not found:
        say(f"there are no tables in {settings.tables}")
    if any(found.values()):
        say("A damaged table is never used: the next job that needs it fetches or builds it again.")
    return any(found.values())


@pdb.command()
@click.argument("names", nargs=-1, required=True)
@options.with_settings("db", "tables")
def remove(settings: Settings, names: Sequence[str]) -> None:
    """Remove tables from this host and from the database. Labels stay."""
    from pipeline.tables.inventory import remove_tables

    remove_tables(settings, names)
    say(f"removed {plural(len(names), 'table')}")


def _chosen(
    shape: str, goal: str | None, tiles: Sequence[str], workers: int
) -> "dict[Pattern, str]":
    from pipeline.search.domains.tiles.notation import parse_puzzle, require_patterns
    from pipeline.search.domains.tiles.patterns import partitions
    from pipeline.tables.choice import TableSet, best_tables

    require_patterns(puzzle := parse_puzzle(shape, goal))
    groups = partitions.parse_groups(puzzle, tiles)
    tables = TableSet(groups) if groups else best_tables(puzzle, workers)
    described = partitions.describe(tables.partition).split()
    described += ["(alternative)"] * len(tables.alternatives)
    return dict(zip(tables.patterns(puzzle), described, strict=True))
