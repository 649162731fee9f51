"""The 24-puzzle on one core: whole iterations beside the baseline."""

from pathlib import Path

from pipeline.search.control import Limits
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import solve_each
from scripts.benchmarks import baseline
from scripts.benchmarks.measuring import show
from scripts.benchmarks.reference import rows_of
from scripts.benchmarks.solving import default_heuristic

BOARDS = 24
TUNING_SEED, OTHER_SEED = 77, 24
NODES = 5e7
"""Each board is searched to the end of the baseline's first iteration that passes this."""


def run(folder: Path) -> None:
    domain = TileDomain("5x5", "blank-first")
    sets = {
        f"{BOARDS} of the boards that chose the layouts": domain.sample(TUNING_SEED, 0, BOARDS),
        f"{BOARDS} other random boards": domain.sample(OTHER_SEED, 0, BOARDS),
        "Korf and Felner's first 8": [row["board"] for row in rows_of("korf_felner50.csv")[:8]],
    }
    solver = PatternSolver(default_heuristic(domain.tiles))
    for state in domain.sample(0, 0, 3):
        solve_each(solver, [state], Limits(max_cost=90))  # compiles
    for name, states in sets.items():
        if states:
            theirs = baseline.search(5, states, folder, NODES)
            ours = [
                solve_each(solver, [s], Limits(max_cost=line.cost))[0]
                for s, line in zip(states, theirs, strict=True)
            ]
            assert [line.is_solved for line in theirs] == [
                each.status == "optimal" for each in ours
            ]
            seconds = [sum(each.seconds for each in side) for side in (theirs, ours)]
            nodes = [sum(each.generated for each in side) / 1e6 for side in (theirs, ours)]
            sides = (f"{took:.1f} s, {n:,.0f} M" for took, n in zip(seconds, nodes, strict=True))
            show(name, f"baseline {'; hstar '.join(sides)}: {seconds[0] / seconds[1]:.2f}x")
