"""Compile and run `textbook.c`, the published method in tuned C."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.measuring import ONE_CORE


class Line(NamedTuple):
    is_solved: bool
    cost: int
    """Or the bound of the last whole iteration."""
    generated: int
    seconds: float


def search(
    side: int, states: Sequence[str], folder: Path, nodes: float | None = None
) -> list[Line]:
    """`states` have the blank-first goal. With `nodes`, stop after the iteration that passes it."""
    program, source = folder / f"textbook{side}", Path(__file__).with_name("textbook.c")
    subprocess.run(["cc", "-O3", f"-DW={side}", source, "-o", program], check=True)
    command = [*ONE_CORE, str(program), *([str(nodes)] if nodes else [])]
    lines = subprocess.check_output(command, input="\n".join(states), text=True).splitlines()
    return [
        Line(a == "solved", int(b), int(c), float(d)) for a, b, c, d in map(str.split, lines[:-1])
    ]
