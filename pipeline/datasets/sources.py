"""A dataset's instances, as a sequence that can be read from any position without holding it."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from pipeline.datasets.formats.text import Case
from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import to_states
from pipeline.search.domains.tiles.space import enumerate_boards
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.world import World

MOST_INSTANCES = 1_000_000_000


@dataclass(frozen=True)
class Source:
    kind: str
    size: int
    states: Callable[[int, int], list[str]]
    """The instances from one position, counted from 0, up to another. Calls only move forward."""
    seed: int | None = None
    sha256: str | None = None


def every_state(world: World) -> Source:
    if not isinstance(world, TileWorld):
        raise InputError(
            f"--all is for tiles; for the domain {world.domain}, use --sample or --from"
        )
    puzzle = world.tiles
    if puzzle.states > MOST_INSTANCES:
        raise InputError(
            f"the {puzzle.shape} puzzle has {puzzle.states:,} states, and a dataset holds at most "
            f"{MOST_INSTANCES:,}; use --sample"
        )
    return Source("all", puzzle.states, lambda a, b: to_states(enumerate_boards(puzzle, a, b)))


def sample(world: World, size: int, seed: int) -> Source:
    if isinstance(world, TileWorld) and size > world.tiles.states:
        raise InputError(
            f"the {world.puzzle} puzzle has only {world.tiles.states:,} states, so {size:,} would "
            "repeat; use --all"
        )
    if size > MOST_INSTANCES:
        raise InputError(f"a dataset holds at most {MOST_INSTANCES:,} instances, not {size:,}")
    world.sample(seed, 0, 1)  # a plug-in that cannot sample fails here, before anything is stored
    return Source("sample", size, lambda start, stop: world.sample(seed, start, stop), seed)


@contextmanager
def spooled(cases: Iterable[Case]) -> Iterator[Source]:
    """Read all of `cases` to disk first, so that an error in the last leaves nothing stored."""
    digest, size, position = hashlib.sha256(), 0, 0
    with tempfile.TemporaryFile() as spool:
        for state, _ in cases:
            line = f"{state}\n".encode()
            spool.write(line)
            digest.update(line)
            size += 1
        if not size:
            raise InputError("the files hold no instances")
        spool.seek(0)

        def states(start: int, stop: int) -> list[str]:
            nonlocal position
            lines, position = islice(spool, start - position, stop - position), stop
            return [line[:-1].decode() for line in lines]

        yield Source("file", size, states, sha256=digest.hexdigest())
