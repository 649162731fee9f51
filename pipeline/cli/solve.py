"""`hstar solve`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, say, show
from pipeline.cli.problems import with_problem
from pipeline.cli.running import at_work, problem_of
from pipeline.library.cells import plain
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import duration, visible

if TYPE_CHECKING:
    from pipeline.library.solutions import Solution
    from pipeline.search.engines import Step

_MOST_STEPS = 200
_FRONTIER_SHOWN = 12


@click.command()
@click.argument("board", nargs=-1)
@click.option("--from", "file", type=options.FILE_OR_DASH, help="Read the instance from a file.")
@with_problem
@options.method(multiple=False)
@options.tiles
@options.limits
@click.option("--trace", is_flag=True, help="Show each step's frontier and choice.")
@options.workers
@options.as_json
@options.with_settings("tables")
def solve(
    settings: Settings,
    board: tuple[str, ...],
    problem: ProblemOptions,
    trace: bool,
    as_json: bool,
    **keywords: Any,
) -> None:
    """Solve one BOARD, or an instance of any domain. Needs no database.

    \b
      hstar solve 867254301 --algorithm astar --heuristic manhattan
      hstar solve "Gd -> Op" --graph roads.csv --trace
      hstar solve --domain tsp --from berlin52.tsp --algorithm annealing
    """
    state, most_steps = " ".join(board) or None, _MOST_STEPS if trace else 0
    with at_work(settings, "Stopped."):
        found = problem_of(problem, settings).solve(state, trace=most_steps, **keywords)
    if as_json:
        print_json(_as_json(found, with_trace=trace))
    else:
        _print_steps(found.trace)
        show(found.draw())
        _print_outcome(found)


def _as_json(found: "Solution", *, with_trace: bool) -> dict[str, Any]:
    fields = {key: plain(value) for key, value in found._asdict().items()}
    del fields["optimal_moves"]  # only `label` looks for them
    if found.status == "unsolvable" and (reason := found.domain.why_unsolvable(found.state)):
        fields["reason"] = reason
    fields |= vars(found.method)
    if with_trace:
        fields["trace"] = [[entry._asdict() for entry in step.frontier] for step in found.trace]
    return fields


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


def _print_outcome(outcome: "Solution") -> None:
    domain, state = outcome.domain, outcome.state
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
