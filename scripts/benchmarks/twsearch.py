"""Run twsearch from the built checkout that TWSEARCH names, and write puzzles in its format."""

import os
import resource
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from pipeline.search.domains.permutation.definition import Definition
from scripts.benchmarks.measuring import ONE_CORE, Measured

CHECKOUT = Path(path) if (path := os.environ.get("TWSEARCH")) else None
MEGABYTES = 1024


def run(puzzle: Path, option: str, lines: Sequence[str] = ()) -> tuple[str, Measured]:
    """Its output, on one core. The memory is the most that any child of this process has held."""
    assert CHECKOUT
    program = [f"{CHECKOUT}/build/bin/twsearch", "-t", "1", "-M", str(MEGABYTES)]
    started = time.perf_counter()
    out = subprocess.check_output(
        [*ONE_CORE, *program, "--nowrite", "--quiet", option, puzzle],
        input="".join(f"{line}\n" for line in lines),
        text=True,
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return out, Measured(time.perf_counter() - started, peak * 1024 / 1e6)


def name_of(move: int) -> str:
    """Digits would be read as a power."""
    return "M" + "".join(chr(ord("A") + int(digit)) for digit in str(move))


def write_puzzle(path: Path, definition: Definition, moves: Sequence[int]) -> Path:
    """For one set of distinct pieces, with the goal in order. Powers of the moves are implied."""
    [pieces] = definition.sets
    lines = [f"Set P {pieces.size} {pieces.twists}", "Solved", "P"]
    lines += [" ".join(map(str, range(1, pieces.size + 1))), "End"]
    for number in moves:
        _, sources, twists = definition.moves[number]
        lines += [f"Move {name_of(number)}", "P", " ".join(str(each + 1) for each in sources)]
        lines += [" ".join(str(twists[sources.index(each)]) for each in range(pieces.size)), "End"]
    path.write_text("\n".join(["Name puzzle", *lines, ""]))
    return path
