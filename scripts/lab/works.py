"""The commands that the fault run repeats, and what no fault may change in their results."""

from collections.abc import Mapping
from typing import NamedTuple

MAIN = "main"
"""The store that is audited. Any other is a SQLite file of its own name, with no broker."""


class Step(NamedTuple):
    line: str
    after: tuple[str, ...] = ()
    store: str = MAIN
    status: int = 0


class Work(NamedTuple):
    steps: Mapping[str, Step]
    """A step named "wide" labels a dataset of that name, and is killed while it stores it."""
    queries: tuple[str, ...]
    tables: tuple[str, ...] = ()
    """The options of `pdb build` for all that the steps use."""
    given: tuple[str, ...] = ()
    """Commands that make the store `{given}` once, undisturbed."""
    hard_nodes: int | None = None
    """Few enough that the general solver's iterations become pieces."""


def labelling(deep: str, deep_options: str, wide: str, queries: tuple[str, ...]) -> Work:
    """Two datasets, by their puzzles and tables: one of few hard states, and one of many."""
    steps = {
        "deep": Step(f"label deep {deep} {deep_options} --workers 2"),
        "wide": Step(f"label wide {wide} --sample 60000 --workers 2"),
    }
    return Work(steps, queries, tuple(each for each in (deep, wide) if "--tiles" in each))


def _labels(columns: str) -> str:
    exact = "dataset, number, state, split, status, optimal_cost"
    return f"SELECT {exact}, {columns} FROM labels"


# Pieces race to a solution, so only where there are none are paths and counts the same.
COSTS, PATHS = _labels("optimal_moves"), _labels("solution, generated")
_RESULTS = "SELECT number, experiment, solution, generated FROM results"
_CHECKS = (
    "SELECT puzzle, heuristic, verdict, states, overestimates, inconsistent_edges, "
    "violations_beyond FROM verdicts",
    "SELECT puzzle, a, b, greater, equal, less FROM dominance",
    "SELECT number, heuristic, estimate FROM estimates",
)
_HEURISTICS = "--heuristic manhattan --heuristic linear-conflict --heuristic 1.5*manhattan"
_WEAK_FIFTEEN = "--puzzle 4x4 --tiles 1-4 --tiles 5-8 --tiles 9-15"
_SHARD = f"label deep {_WEAK_FIFTEEN} --sample 1500 --workers 1 --shard"

WORKS = {
    "tiles": labelling(_WEAK_FIFTEEN, "--sample 500", "--puzzle 3x3", (PATHS,)),
    "puzzles": labelling(
        "--puzzle topspin-13-4 --tiles 1-3",
        "--sample 3 --optimal-moves --max-seconds 1000",
        "--puzzle hanoi-11 --tiles 1-11",
        (COSTS,),
    )._replace(hard_nodes=100_000),
    "checks": Work(
        {
            "wide": Step("label wide --puzzle 3x3 --sample 60000 --workers 2"),
            "dataset": Step(f"check wide {_HEURISTICS} --workers 2", after=("wide",), status=1),
            "space": Step(f"check --puzzle 2x5 --all {_HEURISTICS} --workers 2", status=1),
            "stacks": Step("check --puzzle pancake-10 --all --heuristic gap --workers 2"),
        },
        (PATHS, *_CHECKS),
    ),
    "shards": Work(
        {
            "first": Step(f"{_SHARD} 1/3"),
            "second": Step(f"{_SHARD} 2/3", store="second.db"),
            "third": Step(f"{_SHARD} 3/3", store="third.db"),
            "merge": Step("merge third.db second.db", after=("first", "second", "third")),
        },
        (PATHS,),
        (_WEAK_FIFTEEN,),
    ),
    "merges": Work(
        {"merge": Step("merge {given}")},
        (PATHS, _RESULTS, *_CHECKS),
        given=(
            "label wide --puzzle 2x5 --sample 300000",
            "run wide --algorithm greedy --heuristic manhattan --split test",
            "check wide --heuristic manhattan --heuristic misplaced --split test",
        ),
    ),
}
