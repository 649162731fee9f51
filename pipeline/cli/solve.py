"""`hstar solve`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, say, show
from pipeline.cli.problems import INPUT, with_problem
from pipeline.cli.running import at_work, problem_of
from pipeline.library.keywords import keywords_for
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import duration, visible

if TYPE_CHECKING:
    from pipeline.search.control import Limits
    from pipeline.search.domain import Domain
    from pipeline.search.engines import Step
    from pipeline.search.outcome import Outcome

_MOST_STEPS = 200
_FRONTIER_SHOWN = 12


@click.command()
@click.argument("board", nargs=-1)
@click.option("--from", "file", type=INPUT, help="Read the instance from a file.")
@with_problem
@options.method(multiple=False)
@options.groups
@options.with_limits
@click.option("--trace", is_flag=True, help="Show each step's frontier and choice.")
@options.workers
@options.as_json
@options.with_settings("tables")
def solve(
    settings: Settings,
    board: tuple[str, ...],
    file: Path | None,
    problem: "ProblemOptions",
    groups: tuple[str, ...],
    limits: "Limits",
    trace: bool,
    as_json: bool,
    **asked: Any,
) -> None:
    """Solve one BOARD, or an instance of any domain. Needs no database.

    \b
      hstar solve 867254301 --algorithm astar --heuristic manhattan
      hstar solve "Gd -> Op" --graph roads.csv --trace
      hstar solve --domain tsp --from berlin52.tsp --algorithm annealing
    """
    asked |= {"file": file, "trace": _MOST_STEPS * trace, **keywords_for(limits)}
    with at_work(settings, "Stopped."):
        outcome = problem_of(problem, settings).solve(
            " ".join(board) or None, tiles=groups, **asked
        )
    domain, state, method, steps = outcome.domain, outcome.state, outcome.method, outcome.trace

    if as_json:
        frontiers = [[entry._asdict() for entry in step.frontier] for step in steps]
        whole = {key: _whole(value) for key, value in outcome._asdict().items()}
        del whole["optimal_moves"]  # only `label` looks for them
        if outcome.status == "unsolvable" and (reason := domain.why_unsolvable(state)):
            whole["reason"] = reason
        print_json(whole | vars(method) | ({"trace": frontiers} if trace else {}))
        return
    _print_steps(steps)
    show(outcome.draw())
    _print_outcome(domain, state, outcome)


def _print_steps(steps: "Sequence[Step]") -> None:
    for count, step in enumerate(steps, 1):
        entries = [f"{visible(e.state)}  g={e.g:g} h={e.h:g} f={e.f:g}" for e in step.frontier]
        show(f"{count:>3}. expand {entries[0]}")
        for entry in entries[1 : 1 + _FRONTIER_SHOWN]:
            show(f"            {entry}")
        if (more := len(entries) - 1 - _FRONTIER_SHOWN) > 0:
            show(f"            and {more:,} more")
    if len(steps) == _MOST_STEPS:
        say(f"The trace ends after {_MOST_STEPS} steps.")


def _print_outcome(domain: "Domain", state: str, outcome: "Outcome") -> None:
    if outcome.status == "unsolvable":
        fits = domain.goal_that_fits([state])
        reason = domain.why_unsolvable(state) or "no moves lead to the goal"
        show(f"unsolvable: {reason}." + (f" It can reach --goal {fits}." if fits else ""))
        return
    if outcome.cost is None:
        bounds = {"least": outcome.lower_bound, "most": outcome.upper_bound}
        proven = [
            f"at {word} {domain.amount(bound)}"
            for word, bound in bounds.items()
            if bound is not None
        ]
        show(f"limit: {', '.join(proven) or 'no solution'} (stopped by {outcome.limit})")
        if outcome.solution is not None:
            show(f"best found, not proven optimal: {visible(outcome.solution)}")
    else:
        caveat = "" if outcome.status == "optimal" else ", not proven optimal"
        show(f"{outcome.status}: {domain.amount(outcome.cost)}{caveat}")
        show(f"{domain.solution_title}: {visible(outcome.solution or '(none needed)')}")
    counters = ("expanded", "generated", "reopened", "peak_frontier", "below_optimal")
    counts = [
        f"{n:,} {name.replace('_', ' ')}"
        for name in counters
        if (n := getattr(outcome, name)) is not None
    ]
    show(", ".join([*counts, duration(outcome.seconds)]))


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
