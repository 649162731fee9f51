"""Run twsearch from the built checkout that TWSEARCH names, and write puzzles in its format."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from pipeline.search.domains.permutation.definition import Definition
from scripts.benchmarks.measuring import ONE_CORE, Measured

CHECKOUT = Path(path) if (path := os.environ.get("TWSEARCH")) else None
MEGABYTES = 1024


def run(puzzle: Path, option: str, lines: Sequence[str] = ()) -> tuple[str, Measured]:
    """Its output, on one core."""
    assert CHECKOUT
    program = [f"{CHECKOUT}/build/bin/twsearch", "-t", "1", "-M", str(MEGABYTES)]
    started = time.perf_counter()
    command = [*ONE_CORE, *program, "--nowrite", "--quiet", option, str(puzzle)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        assert own.stdin
        assert own.stdout
        own.stdin.writelines(f"{line}\n" for line in lines)
        own.stdin.close()
        out, (_, status, usage) = own.stdout.read(), os.wait4(own.pid, 0)
    assert status == 0, out
    return out, Measured(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)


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
