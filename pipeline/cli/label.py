"""`hstar label`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import command, plural, say, show
from pipeline.cli.problems import INPUT, NumberRange, with_problem
from pipeline.cli.reading import say_what_was_read
from pipeline.errors import InputError
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import cost_text, duration

if TYPE_CHECKING:
    from db.engine import Database
    from db.records import Run
    from pipeline.search.control import Limits
    from pipeline.search.domain import Domain


@click.command()
@click.argument("name")
@click.argument("more_files", nargs=-1, type=INPUT, metavar="")
@with_problem
@click.option("--sample", type=options.Count(), help="This many, uniformly or by --walk.")
@click.option("--seed", type=options.Count(0), help="Of the sample. Default: 0")
@click.option(
    "--walk", type=NumberRange(), help="Sample by walks of this many moves from the goal."
)
@click.option(
    "--backtrack/--no-backtrack", default=None, help="Whether a walk may undo a move. Default: no"
)
@click.option("--all", "everything", is_flag=True, help="Every solvable state.")
@click.option("--within", type=options.Count(0), metavar="DEPTH", help="Every state this near.")
@click.option("--per-depth", type=options.Count(), help="This many at each exact depth.")
@click.option("--depths", type=NumberRange(), help="For --per-depth. Default: all")
@click.option("--pool", metavar="NAME", help="For --per-depth: a labelled dataset of deep states.")
@click.option(
    "--from", "files", type=INPUT, multiple=True, help="Instances from files; - is standard input."
)
@click.option("--exclude", metavar="NAME", multiple=True, help="Leave out this dataset's states.")
@click.option("--extend", is_flag=True, help="Let the dataset grow, keeping the rows it has.")
@click.option("--optimal-moves", is_flag=True, help="Also find every optimal first move.")
@options.groups
@options.with_limits
@options.workers
@options.detach
@options.with_settings()
def label(
    settings: Settings,
    name: str,
    problem: "ProblemOptions",
    files: tuple[Path, ...],
    more_files: tuple[Path, ...],
    extend: bool,
    optimal_moves: bool,
    groups: tuple[str, ...],
    limits: "Limits",
    workers: int,
    detach: bool,
    **sampling: Any,
) -> None:
    """Store a dataset as NAME, with each instance's optimal cost.

    Running the same command again does only what is missing.
    """
    started = time.monotonic()
    if more_files and len(files) != 1:
        raise InputError(f"{more_files[0]} is a stray argument; list files after a single --from")

    from pipeline.cli import running
    from pipeline.cli.bars import Bars
    from pipeline.datasets.sampling import Sampling, open_source
    from pipeline.jobs.submit import Request, submit_labels
    from pipeline.search.plugins import Plugins, file_of

    asked = Sampling(files=files + more_files, **sampling)
    running.prepare(settings, detach)
    settings = settings.allowing(filter(None, [file_of(problem.domain or "")]))
    request = Request(name, groups, limits, workers, extend, optimal_moves)
    with (
        open_source(name, asked, problem, Plugins(settings.plugins), settings.db) as source,
        Bars() as bars,
    ):
        submission = submit_labels(
            settings, request, source, lambda stored: bars.show({"storing": (stored, source.size)})
        )
    say_what_was_read(problem.reading)
    for note in source.notes:
        say(f"note: {note}")
    if running.see_through(submission, [name], workers, detach):
        _summarise(submission.database, name, source.domain, time.monotonic() - started)


def _summarise(database: "Database", name: str, domain: "Domain", seconds: float) -> None:
    from pipeline.reports.summary import summarise

    summary = summarise(database, name, domain)
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    size = plural(sum(summary.statuses.values()), domain.noun)
    show(f"{name}: {size} in {duration(seconds)}: {statuses}")
    if costs := summary.costs:
        least, most = cost_text(costs.least), cost_text(costs.most)
        show(f"{domain.measure}: {least} to {most}, mean {costs.mean:.2f}")
    if domain.vouched:
        show(f"The labels rest on your word: you vouched for {domain.vouched}.")
    if summary.disagreements is not None:
        show(f"expected costs: {plural(summary.disagreements, 'disagreement')}")
    for row in summary.examples:
        say(f"warning: {_disagreement(row)}")
    if summary.has_solutions:
        say(f"To replay the solutions that came with them, run: {command('check', name)}")
    for number, reason in summary.reasons.items():
        say(f"number {number} is unsolvable: {reason}")
    if goal := summary.goal_that_fits:
        say(f"warning: no {domain.noun} can reach this goal, but --goal {goal} would fit")
    if "limit" in summary.statuses:
        say("Run it again with higher limits, or none, to continue from the proven bounds.")
    quoted = name.replace("'", "''")
    query = f"SELECT state, optimal_cost, solution FROM labels WHERE dataset = '{quoted}' LIMIT 5"
    steps = command("report", name), command("check", name), command("sql", query)
    say("\nTry next:" + "".join(f"\n  {step}" for step in steps))


def _disagreement(row: "Run") -> str:
    own_id = f" (id {row.source_id!r})" if row.source_id else ""
    found = "it is unsolvable" if row.status == "unsolvable" else "a proven bound rules that out"
    if row.cost is not None:
        found = f"the optimum is {cost_text(row.cost)}"
    expected = cost_text(row.expected_cost or 0)
    return f"number {row.number}{own_id}: the file expects {expected}, but {found}"
