"""`hstar pdb`."""

from collections.abc import Sequence

import click

from pipeline.cli import options
from pipeline.cli.histogram import histogram
from pipeline.cli.output import print_json, print_table, say, show
from pipeline.cli.problems import with_puzzle
from pipeline.cli.running import at_work, puzzle_of, store_of
from pipeline.library import values
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import duration, plural

_choosing_tables = options.together(with_puzzle, options.tiles, options.workers)


@click.group(commands=[histogram])
def pdb() -> None:
    """Plan, score, build, list, verify and remove pattern databases."""


@pdb.command()
@_choosing_tables
@options.as_json
@options.with_settings("tables")
def plan(
    settings: Settings, problem: ProblemOptions, tiles: Sequence[str], workers: int, as_json: bool
) -> None:
    """Tell what a build would take, and build nothing."""
    from rich.filesize import decimal

    from pipeline.tables.capacity import START_SECONDS

    plans = puzzle_of(problem, settings).tables.plan(tiles, workers=workers)
    if as_json:
        print_json([plan._asdict() for plan in plans])
        return
    has_rates = any(plan.solved_per_hour for plan in plans)
    headers = ["table", "tiles", "entries", "memory", "disk", "time"]
    rows = []
    for each in plans:
        time = "built" if each.built else duration(each.seconds)
        row = [
            each.table,
            each.tiles,
            each.entries,
            decimal(each.build_memory),
            decimal(each.disk),
            time,
        ]
        rows.append([*row, each.solved_per_hour] if has_rates else row)
    print_table([*headers, "labels an hour"] if has_rates else headers, rows)
    chosen, cores = [plan for plan in plans if plan.chosen], plural(workers, "core")
    if has_rates:
        show(f"\nLabels an hour are a forecast for uniform states on {cores}.")
    if len(chosen) < len(plans):
        show(f"One table is enough. Without --tiles, `pdb build` takes {chosen[0].tiles} here.")
    if missing := [plan for plan in chosen if not plan.built]:
        seconds = START_SECONDS + sum(plan.seconds for plan in missing)
        show(f"\nAbout {duration(seconds)} on {cores}, one table at a time.")
        show("A checkpoint takes about as much disk as the build takes memory, if there is room.")


@pdb.command()
@_choosing_tables
@options.detach
@options.with_settings()
def build(
    settings: Settings, problem: ProblemOptions, tiles: Sequence[str], workers: int, detach: bool
) -> None:
    """Build tables, or carry on from where a build stopped."""
    with at_work(settings) as store:
        puzzle = puzzle_of(problem, settings)
        built = store.build_tables(puzzle, tiles, workers=workers, detach=detach)
    if built:
        print_table(built[0]._fields, built)


@pdb.command()
@click.argument("candidates", nargs=-1, required=True)
@with_puzzle
@click.option(
    "--sample",
    type=options.Count(1, values.MOST_SCORED),
    default=50,
    show_default=True,
    help="How many states to try.",
)
@click.option("--seed", type=options.Count(0), default=0, help="Of the sample.")
@click.option(
    "--nodes",
    type=options.Count(values.FEWEST_SCORING_NODES),
    default=1_000_000,
    show_default=True,
    help="The most to spend on each state.",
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
    tables = puzzle_of(problem, settings).tables
    scores = tables.score(candidates, sample=sample, seed=seed, nodes=nodes, workers=workers)
    if as_json:
        print_json([each._asdict() for each in scores])
    else:
        print_table(scores[0]._fields, scores)


@pdb.command(name="list")
@options.as_json
@options.with_settings("db", "tables")
def list_tables(settings: Settings, as_json: bool) -> None:
    """List the tables on this host and in the database."""
    entries = store_of(settings).tables()
    if as_json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        print_table(entries[0]._fields[:-1], [entry[:-1] for entry in entries])
    say(f"{plural(len(entries), 'table')}; this host keeps them in {settings.tables}")


@pdb.command()
@click.argument("names", nargs=-1)
@options.with_settings("db", "tables")
def verify(settings: Settings, names: Sequence[str]) -> int:
    """Check every bit of the tables named, or of all on this host."""
    found = store_of(settings).verify_tables(names)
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
    store_of(settings).remove_tables(names)
    say(f"removed {plural(len(names), 'table')}")
