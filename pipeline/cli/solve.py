"""`hstar solve`."""

from concurrent.futures import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.output import print_json, say, show
from pipeline.cli.problems import INPUT, with_problem
from pipeline.cli.reading import say_what_was_read
from pipeline.errors import InputError
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings
from pipeline.text import duration, visible

if TYPE_CHECKING:
    from pipeline.search.control import Limits
    from pipeline.search.domain import Domain
    from pipeline.search.engines import Step
    from pipeline.search.outcome import Outcome
    from pipeline.search.plugins import Plugins

_MOST_STEPS = 200
_FRONTIER_SHOWN = 12
_POLL_SECONDS = 0.2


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
    workers: int,
    as_json: bool,
    **asked: Any,
) -> None:
    """Solve one BOARD, or an instance of any domain. Needs no database.

    \b
      hstar solve 867254301 --algorithm astar --heuristic manhattan
      hstar solve "Gd -> Op" --graph roads.csv --trace
      hstar solve --domain tsp --from berlin52.tsp --algorithm annealing
    """
    from pipeline.cli.bars import Bars
    from pipeline.cli.reminder import LimitReminder
    from pipeline.interrupts import in_background
    from pipeline.jobs.single import Single
    from pipeline.search.formulas import files_to_run, parse
    from pipeline.search.methods import Method, resolve
    from pipeline.search.plugins import Plugins, file_of
    from pipeline.tables.folder import TableFolder

    settings = settings.allowing(filter(None, [file_of(problem.domain or "")]))
    domain, state = _instance(" ".join(board), file, problem, Plugins(settings.plugins))
    plugins = Plugins(files_to_run([parse(domain, asked["heuristic"])]))
    method = resolve(domain, Method(**asked), limits)
    say_what_was_read(problem.reading)
    with Bars() as bars:
        single = Single(
            domain, method, groups, plugins, TableFolder(settings.tables, workers), bars.show_build
        )
        search = in_background(lambda: single.solve(state, limits, _MOST_STEPS * trace))
        reminder = LimitReminder(bars.note, is_needed=not limits.caps_effort)
        while wait([search], _POLL_SECONDS).not_done:
            reminder.observe(finished=0, is_searching=bars.is_empty)
        outcome, steps = search.result()

    if as_json:
        frontiers = [[entry._asdict() for entry in step.frontier] for step in steps]
        whole = {key: _whole(value) for key, value in outcome._asdict().items()}
        del whole["optimal_moves"]  # only `label` looks for them
        if outcome.status == "unsolvable" and (reason := domain.why_unsolvable(state)):
            whole["reason"] = reason
        print_json(whole | vars(method) | ({"trace": frontiers} if trace else {}))
        return
    _print_steps(steps)
    show(domain.draw(state, outcome.solution))
    _print_outcome(domain, state, outcome)


def _instance(
    text: str, file: Path | None, problem: "ProblemOptions", plugins: "Plugins"
) -> "tuple[Domain, str]":
    from itertools import islice

    from pipeline.search.domains.registry import read_instances, typed_instance

    if (text and file) or not (text or file or problem.map):
        raise InputError("give one instance, such as 867254301, or --from FILE")
    if file:
        with read_instances(problem, [file], plugins) as (domain, entries):
            states = [entry.state for entry in islice(entries, 2)]
        if len(states) != 1:
            raise InputError(
                f"{file} does not hold exactly one instance; for many, use `hstar label`"
            )
        return domain, states[0]
    return typed_instance(problem, text, plugins)


def _print_steps(steps: "list[Step]") -> None:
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
