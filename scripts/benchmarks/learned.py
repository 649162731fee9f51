"""Searches with a model that costs nothing. Times are processor time, after compiling."""

from pathlib import Path

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.methods import Method
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from scripts.benchmarks.measuring import show

MODEL = "def h(states):\n    return states[:, 0]\n"
NODES, INTERPRETED_NODES = 3_000_000, 50_000
CASES = [
    ("4x4", "batched-astar", 100),
    ("4x4", "batched-astar", 1000),
    ("4x4", "batched-astar", 10_000),
    ("4x4", "beam", 1000),
    ("pancake-30", "batched-astar", 100),
    ("hanoi-16", "batched-astar", 100),
    ("4x4", "astar", None),
    ("4x4", "idastar", None),
]


def run(folder: Path) -> None:
    (path := folder / "model.py").write_text(MODEL)
    for puzzle, algorithm, batch_size in CASES:
        domain = make_domain(ProblemOptions(puzzle=puzzle))
        method = Method(algorithm, f"{path}:h", batch_size=batch_size)
        searcher, [state] = Searcher(domain, method, None, Plugins([path])), domain.sample(0, 0, 1)
        found = searcher.solve(
            state, Limits(NODES if batch_size else INTERPRETED_NODES), StopFlag()
        )
        what = f"{puzzle}, {algorithm}" + f", batches of {batch_size}" * bool(batch_size)
        show(what, f"{found.generated / found.seconds / 1e6:.2f} M nodes/s")
