"""`hstar label`."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import command, duration, plural, say
from pipeline.cli.problems import with_problem
from pipeline.errors import InputError
from pipeline.settings import Settings

if TYPE_CHECKING:
    from db.engine import Database
    from pipeline.datasets.problems import ProblemOptions
    from pipeline.search.control import Limits
    from pipeline.search.world import World


@click.command()
@click.argument("name")
@with_problem
@click.option("--sample", type=options.Count(), help="This many, uniformly at random.")
@click.option("--seed", type=options.Count(0), help="Of the sample. Default: 0")
@click.option("--all", "everything", is_flag=True, help="Every solvable board.")
@click.option("--from", "files", type=options.FILE, multiple=True, help="Instances from a file.")
@options.tiles
@options.with_limits
@options.workers
@options.detach
@options.with_settings()
def label(
    settings: Settings,
    name: str,
    problem: "ProblemOptions",
    sample: int | None,
    seed: int | None,
    everything: bool,
    files: tuple[Path, ...],
    tiles: tuple[str, ...],
    limits: "Limits",
    workers: int,
    detach: bool,
) -> None:
    """Store a dataset as NAME, with each instance's optimal cost.

    Running the same command again does only what is missing.
    """
    started = time.monotonic()
    if [bool(sample), everything, bool(files)].count(True) != 1:
        raise InputError("give one of --sample N, --all and --from FILE")
    if seed is not None and not sample:
        raise InputError("--seed goes with --sample")

    from pipeline.cli import running
    from pipeline.cli.bars import Bars
    from pipeline.datasets import problems, sources
    from pipeline.jobs.submit import Request, submit_labels
    from pipeline.search.plugins import allow

    running.prepare(settings, detach)
    settings = options.with_typed_plugins(settings, problem.domain)
    plugins = allow(settings.plugins)
    with ExitStack() as stack:
        if files:
            world, cases = problems.read_instances(problem, files, plugins)
            source = stack.enter_context(sources.spooled(cases))
        else:
            world = problems.make_world(problem, seed or 0, plugins)
            source = (
                sources.sample(world, sample, seed or 0) if sample else sources.every_state(world)
            )
        bars = stack.enter_context(Bars())
        submission = submit_labels(
            settings,
            Request(name, tiles, limits, workers),
            world,
            source,
            lambda stored: bars.show({"storing": (stored, source.size)}),
        )
    if running.see_through(settings, submission, name, workers, detach):
        _summarise(submission.database, name, world, time.monotonic() - started)


def _summarise(database: "Database", name: str, world: "World", seconds: float) -> None:
    from pipeline.analysis.summary import summarise

    summary = summarise(database, name, world)
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    size = plural(
        sum(summary.statuses.values()), "board" if world.domain == "tiles" else "instance"
    )
    click.echo(f"{name}: {size} in {duration(seconds)}: {statuses}")
    if costs := summary.costs:
        measure = "profit" if world.maximises else "cost"
        click.echo(f"{measure}: {costs.least:.10g} to {costs.most:.10g}, mean {costs.mean:.2f}")
    if summary.goal_that_fits:
        say(f"warning: no board can reach this goal, but --goal {summary.goal_that_fits} would fit")
    if "limit" in summary.statuses:
        say("Run it again with higher limits, or none, to continue from the proven bounds.")
    quoted = name.replace("'", "''")
    query = f"SELECT state, optimal_cost, solution FROM labels WHERE dataset = '{quoted}' LIMIT 5"
    steps = command("report", name), command("check", name), command("sql", query)
    say("\nTry next:" + "".join(f"\n  {step}" for step in steps))
