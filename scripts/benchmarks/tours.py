"""Tours under each bound. Times are the search's processor time, after compiling."""

import statistics
from pathlib import Path

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher
from scripts.benchmarks.measuring import show
from scripts.benchmarks.reference import REFERENCE, rows_of

LIMITS = Limits(max_seconds=10)
SAMPLES = {"held-karp": (20, 30, 40, 50, 60), "spanning-tree": (20,)}
SAMPLE_SIZE = 20


def run(folder: Path) -> None:
    for row in rows_of("tsplib/optima.csv"):
        _published(row["file"], int(row["optimum"]))
    for heuristic, sizes in SAMPLES.items():
        for cities in sizes:
            _sampled(heuristic, cities)


def _published(name: str, optimum: int) -> None:
    domain, entries = TspDomain.read(ProblemOptions(), [REFERENCE / "tsplib" / name], Plugins())
    state = next(entries).state
    for heuristic in SAMPLES:
        found = _solve(domain, state, heuristic, LIMITS)
        assert found.cost in (None, optimum)
        reached = f"{found.seconds:.3f} s" if found.cost else f"at least {found.lower_bound:.0f}"
        show(f"{name} ({optimum}), {heuristic}", f"{reached}, {found.expanded:,} expanded")
    kept = _solve(domain, state, "held-karp", Limits(max_nodes=1)).upper_bound
    show(f"{name} ({optimum}), the tour of a limit row", f"{kept:.0f}")


def _sampled(heuristic: str, cities: int) -> None:
    domain = TspDomain(cities)
    found = [_solve(domain, state, heuristic, LIMITS) for state in domain.sample(0, 0, SAMPLE_SIZE)]
    proven = sum(each.status == "optimal" for each in found)
    median = statistics.median(each.seconds for each in found)
    show(
        f"{SAMPLE_SIZE} random tours of {cities} cities, {heuristic}",
        f"{proven} proven, median {1000 * median:.1f} ms",
    )


def _solve(domain: Domain, state: str, heuristic: str, limits: Limits) -> Outcome:
    return Searcher(domain, Method("astar", heuristic)).solve(state, limits, StopFlag())
