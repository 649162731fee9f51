"""A dataset's instances, as a sequence that can be read from any position without holding it."""

from collections.abc import Callable
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import to_states
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.space import enumerate_boards, sample_boards

MOST_INSTANCES = 1_000_000_000


@dataclass(frozen=True)
class Source:
    kind: str
    size: int
    states: Callable[[int, int], list[str]]
    """The instances from one position, counted from 0, up to another."""
    seed: int | None = None
    sha256: str | None = None


def every_state(puzzle: Puzzle) -> Source:
    if puzzle.states > MOST_INSTANCES:
        raise InputError(
            f"the {puzzle.shape} puzzle has {puzzle.states:,} states, and a dataset holds at most "
            f"{MOST_INSTANCES:,}; use --sample"
        )
    return Source("all", puzzle.states, lambda a, b: to_states(enumerate_boards(puzzle, a, b)))


def uniform_sample(puzzle: Puzzle, size: int, seed: int) -> Source:
    if size > puzzle.states:
        raise InputError(
            f"the {puzzle.shape} puzzle has only {puzzle.states:,} states, so {size:,} would "
            "repeat; use --all"
        )
    if size > MOST_INSTANCES:
        raise InputError(f"a dataset holds at most {MOST_INSTANCES:,} instances, not {size:,}")
    return Source("sample", size, lambda a, b: to_states(sample_boards(puzzle, seed, a, b)), seed)
