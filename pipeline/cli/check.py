"""`hstar check`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, print_titled, say, show
from pipeline.cli.problems import problem_option
from pipeline.cli.reading import OF_PROBLEMS, OF_TABLES, say_what_was_read, with_reading
from pipeline.cli.splits import split_option
from pipeline.errors import InputError
from pipeline.search.domains.options import (
    MOVE_CONVENTIONS,
    MOVE_CONVENTIONS_HELP,
    OF_WHOLE_SPACES,
    ProblemOptions,
)
from pipeline.settings import Settings
from pipeline.text import visible

if TYPE_CHECKING:
    from pipeline.checks.audit import Audit
    from pipeline.checks.outcome import CheckOutcome

VIOLATION_FOUND = 1

_MOST_WRONG_ANSWERS = 100
_OF_GRAPHS = {name: OF_PROBLEMS[name] for name in (*OF_TABLES, "format", "name-case", "no-edge")}

moves_option = click.option(
    "--moves",
    type=click.Choice(MOVE_CONVENTIONS),
    help=f"Of the solutions in the dataset's files. {MOVE_CONVENTIONS_HELP}",
)


@click.command()
@click.argument("name", required=False)
@click.option(
    "--heuristic",
    "heuristics",
    multiple=True,
    metavar="H",
    help="A built-in, FILE.py:FUNCTION, a CSV, Parquet or NPZ file of predictions, or max(a,b), "
    "sum(a,b) or 2*a of these; repeat it. NAME=H names it. Default: every built-in.",
)
@options.together(*map(problem_option, OF_WHOLE_SPACES))
@click.option(
    "--all", "everything", is_flag=True, help="Every state of --puzzle or --graph, with no dataset."
)
@split_option
@options.groups
@click.option(
    "--paths",
    type=options.Count(0),
    help="Also check along the optimal paths of this many instances. "
    "Default: 25,000 of a puzzle, or 1,000 of another domain.",
)
@click.option("--fresh", is_flag=True, help="Check again, even if the answer is stored.")
@moves_option
@with_reading(_OF_GRAPHS)
@options.as_json
@options.workers
@options.detach
@options.with_settings()
def check(
    settings: Settings,
    name: str | None,
    heuristics: tuple[str, ...],
    everything: bool,
    splits: tuple[str, ...],
    groups: tuple[str, ...],
    paths: int | None,
    fresh: bool,
    moves: str | None,
    as_json: bool,
    workers: int,
    detach: bool,
    **described: Any,
) -> int:
    """Check admissibility, consistency and dominance on the dataset NAME, or on a complete space.

    Any solutions or lengths that the dataset's files brought are judged too. The exit status is 1
    if there is a violation or a wrong answer. Results are stored under the views `estimates`,
    `verdicts` and `dominance`.
    """
    problem = ProblemOptions(**described)
    is_space = problem.graph or (problem.puzzle and everything)
    if (problem.given or everything) if name is not None else not is_space:
        raise InputError("give either a dataset's name, or --puzzle with --all, or --graph")

    from pipeline.checks.outcome import conclude
    from pipeline.checks.submit import CheckRequest, check_dataset, check_space
    from pipeline.cli import running
    from pipeline.search.domains.registry import make_domain

    running.prepare(settings, detach)
    request = CheckRequest(
        heuristics, groups, paths, fresh, workers, problem.reading, splits, moves
    )
    with redirect_stdout(sys.stderr):  # a user's file may print
        if name is not None:
            submitted = check_dataset(settings, name, request)
        else:
            submitted = check_space(settings, make_domain(problem, more_to_read=True), request)
    say_what_was_read(problem.reading)
    if submitted.was_stored:
        say("This answer was stored by an earlier check; --fresh computes it again.")
    elif not running.see_through(submitted.submission, [name] if name else [], workers, detach):
        return 0
    outcome = conclude(submitted)
    for warning in outcome.warnings:
        say(f"warning: {warning}")
    if as_json:
        print_json(outcome.as_json())
    else:
        _print(outcome)
    if outcome.contradictions:
        say(outcome.contradictions.table.title)
    return VIOLATION_FOUND if outcome.has_violations else 0


def _print(outcome: "CheckOutcome") -> None:
    from pipeline.checks.answers import answer_tables

    if outcome.audit.states():
        _print_audit(outcome.audit)
    for table in answer_tables(outcome.answers, outcome.audit.domain, _MOST_WRONG_ANSWERS):
        print_titled(table)
    if outcome.contradictions:
        print_titled(outcome.contradictions.table)


def _print_audit(audit: "Audit") -> None:
    from pipeline.checks import wording

    prefix = f"{audit.check.dataset}: " if audit.check.dataset else ""
    show(prefix + "\n".join(wording.scope(audit)))
    for table in (
        wording.verdict_table,
        wording.beyond_table,
        wording.quality_table,
        wording.split_table,
        wording.dominance_table,
    ):
        print_titled(table([audit]))
    for example in wording.counterexamples(audit):
        show(f"\n{example.heuristic}: {example.headline}. The shallowest:")
        for line in (example.state, *(example.picture or "").splitlines(), *example.lines):
            show(f"  {visible(line)}")
