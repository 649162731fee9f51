"""`hstar pdb`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.histogram import histogram
from pipeline.cli.output import plural, print_json, print_table, say, show
from pipeline.cli.problems import with_puzzle
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import duration

if TYPE_CHECKING:
    from pipeline.search.tables import TableSpec

_choosing_tables = options.together(with_puzzle(required=True), options.groups, options.workers)


@click.group(commands=[histogram])
def pdb() -> None:
    """Plan, score, build, list, verify and remove pattern databases."""


@pdb.command()
@_choosing_tables
@options.as_json
@options.with_settings("tables")
def plan(
    settings: Settings,
    problem: ProblemOptions,
    groups: Sequence[str],
    workers: int,
    as_json: bool,
) -> None:
    """Tell what a build would take, and build nothing."""
    from rich.filesize import decimal

    from pipeline.errors import UnfitHostError
    from pipeline.tables import capacity
    from pipeline.tables.folder import TableFolder

    chosen = _chosen(problem, groups, settings, workers)
    missing = TableFolder(settings.tables).missing(chosen)
    needs = {t: t.needs()._replace(build_memory=capacity.building_memory(t)) for t in chosen}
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
        seconds = capacity.START_SECONDS + sum(needs[table].seconds(workers) for table in missing)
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
    problem: ProblemOptions,
    groups: Sequence[str],
    workers: int,
    detach: bool,
) -> None:
    """Build tables, or carry on from where a build stopped."""
    from db import manifest
    from pipeline.cli import running
    from pipeline.jobs.submit import submit_tables

    running.prepare(settings, detach)
    chosen = _chosen(problem, groups, settings, workers)
    submission = submit_tables(settings, list(chosen))
    if running.see_through(submission, [p.name for p in chosen], workers, detach):
        with submission.database.read() as connection:
            listed = {table.name: table for table in manifest.all_tables(connection)}
        print_table(
            ["table", "tiles", "entries", "sha256"],
            [[p.name, chosen[p], listed[p.name].entries, listed[p.name].sha256] for p in chosen],
        )


@pdb.command()
@click.argument("candidates", nargs=-1, required=True)
@with_puzzle(required=True)
@click.option(
    "--sample", type=options.Count(1, 100_000), default=50, show_default=True, help="States."
)
@click.option("--seed", type=options.Count(0), default=0, help="Of the sample.")
@click.option(
    "--nodes", type=options.Count(100), default=1_000_000, show_default=True, help="For each state."
)
@options.workers
@options.as_json
@options.with_settings("tables")
def score(
    settings: Settings,
    candidates: Sequence[str],
    problem: ProblemOptions,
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
    from pipeline.search.domains.registry import make_domain
    from pipeline.search.tables import PDB
    from pipeline.tables.folder import TableFolder
    from pipeline.tables.scoring import Score, rank

    domain = make_domain(problem)
    databases, labeller = domain.pattern_databases(), domain.labellers[domain.exact[0], PDB]
    parsed = [databases.named(each.split("/"), completed=True) for each in candidates]
    states = domain.sample(seed, 0, min(sample, domain.size or sample))
    with Bars() as bars:
        folder = TableFolder(settings.tables, workers)
        loaded = (
            (str(each.described), labeller(folder.loaded(domain, each, bars.show_build), False))
            for each in parsed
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
    from pipeline.tables.inventory import Holding, inventory

    entries = inventory(settings)
    if as_json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        print_table(Holding._fields[:-1], [entry[:-1] for entry in entries])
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
    problem: ProblemOptions, groups: Sequence[str], settings: Settings, workers: int
) -> "dict[TableSpec, str]":
    from pipeline.search.domains.registry import make_domain
    from pipeline.search.tables import Workload
    from pipeline.tables.choice import Room, best_tables

    domain = make_domain(problem)
    own = domain.pattern_databases().named(groups, completed=False)
    tables = own if groups else best_tables(domain, Room(settings.tables, workers), Workload())
    described = [*tables.groups, *["(alternative)"] * len(tables.alternatives)]
    return dict(zip(tables.every, described, strict=True))
