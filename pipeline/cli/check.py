"""`hstar check`."""

from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import command, print_json, print_titled, say, show
from pipeline.cli.problems import problem_option, with_reading
from pipeline.cli.running import at_work, problem_of
from pipeline.errors import InputError
from pipeline.library.hints import GRAPH_HINTS
from pipeline.search.domains.options import OF_WHOLE_SPACES, ProblemOptions
from pipeline.settings import Settings
from pipeline.text import visible

if TYPE_CHECKING:
    from pipeline.checks.audit import Audit
    from pipeline.checks.outcome import CheckOutcome

VIOLATION_FOUND = 1


@click.command()
@click.argument("name", required=False)
@click.option(
    "--heuristic",
    multiple=True,
    metavar="H",
    help="A built-in, FILE.py:FUNCTION, a CSV, Parquet or NPZ file of predictions, or max(a,b), "
    "sum(a,b) or 2*a of these; repeat it. NAME=H names it. Default: every built-in.",
)
@options.together(*map(problem_option, OF_WHOLE_SPACES))
@click.option(
    "--all", "everything", is_flag=True, help="Every state of --puzzle or --graph, with no dataset."
)
@options.split
@options.tiles
@click.option(
    "--paths",
    type=options.Count(0),
    help="Also check along the optimal paths of this many instances. "
    "Default: 25,000 of a puzzle, or 1,000 of another domain.",
)
@click.option("--fresh", is_flag=True, help="Check again, even if the answer is stored.")
@options.given_moves
@with_reading(GRAPH_HINTS)
@options.as_json
@options.workers
@options.detach
@options.with_settings()
def check(
    settings: Settings, name: str | None, everything: bool, as_json: bool, **keywords: Any
) -> int:
    """Check admissibility, consistency and dominance on the dataset NAME, or on a complete space.

    Any solutions or lengths that the dataset's files brought are judged too. The exit status is 1
    if there is a violation, or an answer that is wrong or unreadable. Results are stored under the
    views `estimates`, `verdicts` and `dominance`.
    """
    problem = ProblemOptions(**{option: keywords.pop(option) for option in OF_WHOLE_SPACES})
    names_dataset = name is not None and not (problem.given or everything)
    names_space = name is None and (problem.graph or (problem.puzzle and everything))
    if not (names_dataset or names_space):
        raise InputError("give either a dataset's name, or --puzzle with --all, or --graph")
    subject = problem_of(problem, settings) if name is None else name
    with at_work(settings) as store:
        found = store.check(subject, **keywords)
    if not found:
        return 0
    if as_json:
        print_json(found)
    else:
        _print(found.outcome, asks_for_heuristics=bool(keywords["heuristic"]))
    if contradictions := found.outcome.contradictions:
        say(contradictions.table.title)
    return VIOLATION_FOUND if found.has_violations else 0


def _print(outcome: "CheckOutcome", *, asks_for_heuristics: bool) -> None:
    from pipeline.checks.answer_tables import answer_tables
    from pipeline.checks.answers import MOST_LISTED

    audit = outcome.audit
    is_wanted = asks_for_heuristics or audit.has_violations or not outcome.answers
    if audit.states() and is_wanted:
        _print_audit(audit)
    for table in answer_tables(outcome.answers, audit.domain, MOST_LISTED):
        print_titled(table)
    if audit.states() and not is_wanted:
        report = command("report", str(audit.check.dataset))
        say(f"\nThe built-in heuristics showed no violation. For their figures, run: {report}")
    if outcome.contradictions:
        print_titled(outcome.contradictions.table)


def _print_audit(audit: "Audit") -> None:
    from pipeline.checks import wording
    from pipeline.checks.counterexamples import counterexamples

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
    for example in counterexamples(audit):
        show(f"\n{example.heuristic}: {example.headline}. The shallowest:")
        for line in (example.state, *(example.picture or "").splitlines(), *example.lines):
            show(f"  {visible(line)}")
