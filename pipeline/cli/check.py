"""`hstar check`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from pipeline.cli import options
from pipeline.cli.output import plural, print_json, print_titled, say, show
from pipeline.cli.problems import with_puzzle
from pipeline.cli.reading import OF_TABLES, say_what_was_read, with_reading
from pipeline.cli.splits import split_option
from pipeline.errors import HstarError, InputError
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import visible

if TYPE_CHECKING:
    from pipeline.checks.audit import Audit
    from pipeline.checks.submit import Submitted
    from pipeline.files.reading import Reading

VIOLATION_FOUND = 1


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
@with_puzzle(required=False)
@click.option("--all", "everything", is_flag=True, help="Every state of --puzzle, with no dataset.")
@split_option
@options.groups
@click.option(
    "--paths",
    type=options.Count(0),
    help="Also check along the optimal paths of this many instances. "
    "Default: 25,000 of a puzzle, or 1,000 of another domain.",
)
@click.option("--fresh", is_flag=True, help="Check again, even if the answer is stored.")
@with_reading(OF_TABLES)
@options.as_json
@options.workers
@options.detach
@options.with_settings()
def check(
    settings: Settings,
    name: str | None,
    heuristics: tuple[str, ...],
    problem: ProblemOptions,
    everything: bool,
    splits: tuple[str, ...],
    groups: tuple[str, ...],
    paths: int | None,
    fresh: bool,
    reading: "Reading",
    as_json: bool,
    workers: int,
    detach: bool,
) -> int:
    """Check admissibility, consistency and dominance on the dataset NAME, or on a complete space.

    The exit status is 1 if there is a violation. Results are stored under the views `estimates`,
    `verdicts` and `dominance`.
    """
    if (problem.given or everything) if name is not None else not (problem.puzzle and everything):
        raise InputError("give either a dataset's name, or --puzzle with --all")

    from pipeline.checks.submit import CheckRequest, check_dataset, check_space
    from pipeline.cli import running
    from pipeline.search.domains.registry import make_domain

    running.prepare(settings, detach)
    request = CheckRequest(heuristics, groups, paths, fresh, workers, reading, splits)
    with redirect_stdout(sys.stderr):  # a user's file may print
        if name is not None:
            submitted = check_dataset(settings, name, request)
        else:
            submitted = check_space(settings, make_domain(problem), request)
    say_what_was_read(reading)
    if submitted.was_stored:
        say("This answer was stored by an earlier check; --fresh computes it again.")
    elif not running.see_through(submitted.submission, [name] if name else [], workers, detach):
        return 0
    return _conclude(submitted, as_json)


def _conclude(submitted: "Submitted", as_json: bool) -> int:
    from db import checks
    from pipeline.checks import document
    from pipeline.checks.audit import read_audit
    from pipeline.checks.contradictions import contradictions

    with submitted.submission.database.read() as connection:
        audit = read_audit(connection, submitted.check, submitted.domain)
        # Asked last, so that a check which was removed meanwhile cannot pass for a clean one.
        stored = checks.by_id(connection, submitted.check.id)
        if stored is None:
            raise HstarError("the check was removed or replaced while it ran")
        if stored.error:
            raise InputError(stored.error)
        clash = stored.dataset_id and contradictions(connection, stored.dataset_id, audit.domain)
    _require_predictions(audit)
    if as_json:
        print_json(document.as_json(audit) | {"contradictions": clash.instances if clash else 0})
    else:
        _print(audit)
    if clash:
        if not as_json:
            print_titled(clash.table)
        say(clash.table.title)
    return VIOLATION_FOUND if clash or audit.has_violations else 0


def _require_predictions(audit: "Audit") -> None:
    if not audit.states():
        raise InputError(
            f"no {audit.domain.noun} here can reach the goal, so there is nothing to check"
        )
    for verdict in audit.verdicts:
        missing = verdict.total("missing")
        if missing == audit.states():
            raise InputError(f"{verdict.name} has a prediction for none of the states")
        if missing:
            say(f"warning: {verdict.name} has no prediction for {plural(missing, 'state')}")


def _print(audit: "Audit") -> None:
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
