"""The generic algorithms on tiles. Times are this thread's processor time, after compiling."""

import importlib
import importlib.util
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome
from pipeline.search.solver import Searcher

FIFTEEN, EIGHT = TileDomain("4x4"), TileDomain("3x3")
HARD = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0"
ASTAR, IDASTAR = Method("astar", "manhattan"), Method("idastar", "manhattan")


def run(folder: Path) -> None:
    _idastar()
    _astar()
    _against_slidingpuzzle()


def _idastar() -> None:
    outcomes, seconds = _timed(FIFTEEN, IDASTAR, FIFTEEN.sample(0, 0, 10), Limits(50_000_000))
    rate = sum(outcome.generated for outcome in outcomes) / seconds
    print(f"IDA*, Manhattan, ten 15-puzzles: {rate / 1e6:.0f} M nodes/s")


def _astar() -> None:
    limits = Limits(max_nodes=15_000_000, max_bytes=2 << 30)
    _timed(FIFTEEN, ASTAR, [], limits)
    process, stop = psutil.Process(), StopFlag()
    before = process.memory_info().rss
    # While the generator is suspended, the search's memory is still there to be measured.
    search = Searcher(FIFTEEN, ASTAR).outcomes([HARD], [0], limits, stop)
    outcome = next(search)
    states = outcome.expanded + (outcome.peak_frontier or 0)
    each = (process.memory_info().rss - before) / states
    print(
        f"A*, Manhattan, a hard 15-puzzle, to {states / 1e6:.1f} M states: "
        f"{outcome.expanded / outcome.seconds / 1e6:.2f} M expansions/s, "
        f"{each:.0f} bytes a state"
    )


def _against_slidingpuzzle() -> None:
    states = EIGHT.sample(0, 0, 200)
    outcomes, ours = _timed(EIGHT, ASTAR, states, Limits())
    print(f"A*, Manhattan, {len(states)} 8-puzzles: {len(states) / ours:.0f} boards/s")
    if not importlib.util.find_spec("slidingpuzzle"):
        print("  to compare: .venv/bin/pip install --no-deps slidingpuzzle==0.1.5")
        return
    rival = importlib.import_module("slidingpuzzle")
    boards = [rival.from_iter(3, 3, map(int, state.split())) for state in states]
    started = time.thread_time()
    results = [rival.search(board, "a*", heuristic=rival.manhattan_distance) for board in boards]
    theirs = time.thread_time() - started
    agree = sum(len(r.solution) == o.cost for r, o in zip(results, outcomes, strict=True))
    print(
        f"  slidingpuzzle: {len(states) / theirs:.1f} boards/s, the same cost on {agree}; "
        f"{theirs / ours:.0f} times as fast"
    )


def _timed(
    domain: TileDomain, method: Method, states: Sequence[str], limits: Limits
) -> tuple[list[Outcome], float]:
    """From text to replayed solutions."""
    searcher, stop = Searcher(domain, method), StopFlag()
    searcher.solve(domain.goal, limits, stop)
    started = time.thread_time()
    outcomes = list(searcher.outcomes(states, [0] * len(states), limits, stop))
    return outcomes, time.thread_time() - started
