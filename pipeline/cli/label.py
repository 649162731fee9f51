"""`hstar label`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import command, say, show
from pipeline.cli.problems import with_problem
from pipeline.cli.running import at_work, problem_of
from pipeline.errors import InputError
from pipeline.library import values
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.library.labelled import Labelled


@click.command()
@click.argument("name")
@click.argument("more_files", nargs=-1, type=options.FILE_OR_DASH, metavar="")
@with_problem
@click.option("--sample", type=options.Count(), help="This many, uniformly or by --walk.")
@click.option("--seed", type=options.Count(0), help="Of the sample. Default: 0")
@click.option("--walk", type=options.SPAN, help="Sample by walks of this many moves from the goal.")
@click.option(
    "--backtrack/--no-backtrack", default=None, help="Whether a walk may undo a move. Default: no"
)
@click.option("--all", is_flag=True, help="Every solvable state.")
@click.option("--within", type=options.Count(0), metavar="DEPTH", help="Every state this near.")
@click.option("--per-depth", type=options.Count(), help="This many at each exact depth.")
@click.option("--depths", type=options.SPAN, help="For --per-depth. Default: all")
@click.option("--pool", metavar="NAME", help="For --per-depth: a labelled dataset of deep states.")
@click.option(
    "--from",
    "files",
    type=options.FILE_OR_DASH,
    multiple=True,
    help="Instances from files; - is standard input.",
)
@click.option("--exclude", metavar="NAME", multiple=True, help="Leave out this dataset's states.")
@click.option(
    "--shard",
    type=options.ReadBy(values.shard, "I/N"),
    help="Only part I of N, from 1, for `hstar merge` to join.",
)
@click.option("--extend", is_flag=True, help="Let the dataset grow, keeping the rows it has.")
@click.option("--optimal-moves", is_flag=True, help="Also find every optimal first move.")
@options.tiles
@options.limits
@options.workers
@options.detach
@options.with_settings()
def label(
    settings: Settings,
    name: str,
    problem: ProblemOptions,
    files: tuple[Path, ...],
    more_files: tuple[Path, ...],
    **keywords: Any,
) -> None:
    """Store a dataset as NAME, with each instance's optimal cost.

    Running the same command again does only what is missing.
    """
    if more_files and len(files) != 1:
        raise InputError(f"{more_files[0]} is a stray argument; list files after a single --from")
    keywords["files"] = files + more_files
    with at_work(settings) as store:
        labelled = store.label(name, problem_of(problem, settings), **keywords)
    if labelled:
        show(str(labelled))
        _advise(name, labelled)


def _advise(name: str, labelled: "Labelled") -> None:
    if "limit" in labelled.statuses:
        say("Run it again with higher limits, or none, to continue from the proven bounds.")
    if labelled.incomplete:
        say("Once every shard is labelled, join their databases with `hstar merge`.")
        return
    quoted = name.replace("'", "''")
    query = f"SELECT state, optimal_cost, solution FROM labels WHERE dataset = '{quoted}' LIMIT 5"
    report, check, sql = command("report", name), command("check", name), command("sql", query)
    steps = [report, check, sql]
    if labelled.has_solutions:
        say(f"To mark the answers that came with them, run: {check}")
        steps.remove(check)
    say("\nTry next:" + "".join(f"\n  {step}" for step in steps))
