"""`hstar label`."""

import time
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import command, duration, plural, say
from pipeline.errors import InputError
from pipeline.settings import Settings

if TYPE_CHECKING:
    from db.engine import Database
    from pipeline.search.control import Limits


@click.command()
@click.argument("name")
@options.puzzle(required=True)
@options.goal
@click.option("--sample", type=options.Count(), help="This many boards, uniform, without repeats.")
@click.option("--seed", type=options.Count(0), help="Of the sample. Default: 0")
@click.option("--all", "everything", is_flag=True, help="Every solvable board.")
@click.option("--from", "file", type=click.File(encoding="utf-8-sig"), help="A board on each line.")
@options.tiles
@options.with_limits
@options.workers
@options.detach
@options.with_settings()
def label(
    settings: Settings,
    name: str,
    shape: str,
    goal: str | None,
    sample: int | None,
    seed: int | None,
    everything: bool,
    file: IO[str] | None,
    tiles: tuple[str, ...],
    limits: "Limits",
    workers: int,
    detach: bool,
) -> None:
    """Store a dataset as NAME, with each board's optimal cost.

    Running the same command again does only what is missing.
    """
    started = time.monotonic()
    if [bool(sample), everything, bool(file)].count(True) != 1:
        raise InputError("give one of --sample N, --all and --from FILE")
    if seed is not None and not sample:
        raise InputError("--seed goes with --sample")

    from pipeline.cli import running
    from pipeline.cli.bars import Bars
    from pipeline.datasets import sources
    from pipeline.datasets.board_file import read_boards
    from pipeline.jobs.submit import LabelRequest, submit_labels
    from pipeline.search.domains.tiles.notation import parse_puzzle
    from pipeline.search.patterns.partitions import parse_groups

    running.prepare(settings, detach)
    with ExitStack() as stack:
        if file:
            puzzle, source = stack.enter_context(read_boards(file, shape, goal))
        else:
            puzzle = parse_puzzle(shape, goal or "blank-last")
            source = (
                sources.uniform_sample(puzzle, sample, seed or 0)
                if sample
                else sources.every_state(puzzle)
            )
        request = LabelRequest(name, puzzle, source, parse_groups(puzzle, tiles), limits, workers)
        bars = stack.enter_context(Bars())
        submission = submit_labels(
            settings, request, lambda n: bars.show({"storing": (n, source.size)})
        )
    if running.see_through(settings, submission, name, workers, detach):
        _summarise(submission.database, name, time.monotonic() - started)


def _summarise(database: "Database", name: str, seconds: float) -> None:
    from pipeline.analysis.report import summarise

    summary = summarise(database, name)
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    click.echo(f"{name}: {plural(summary.size, 'board')} in {duration(seconds)}: {statuses}")
    if summary.mean_cost is not None:
        click.echo(
            f"cost: {summary.least_cost} to {summary.most_cost}, mean {summary.mean_cost:.2f}"
        )
    if summary.goal_that_fits:
        say(f"warning: no board can reach this goal, but --goal {summary.goal_that_fits} would fit")
    if "limit" in summary.statuses:
        say("Run it again with higher limits, or none, to continue from the proven bounds.")
    quoted = name.replace("'", "''")
    query = f"SELECT state, optimal_cost, solution FROM labels WHERE dataset = '{quoted}' LIMIT 5"
    steps = command("report", name), command("check", name), command("sql", query)
    say("\nTry next:" + "".join(f"\n  {step}" for step in steps))
