"""The options that describe a problem. Unlike the domains, they are quick to import."""

# ruff: noqa: RUF009
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.files.reading import Reading

MOVE_CONVENTIONS = ("blank", "tile", "number")
MOVE_CONVENTIONS_HELP = (
    "A move is the blank's direction (default), the tile's, or the tile's number."
)
OF_WHOLE_SPACES = "puzzle", "goal", "metric", "graph", "directed", "estimates", "coordinates"
"""The options of the problems whose every state can be checked with no dataset."""


def _option(description: str, default: Any = None, **details: Any) -> Any:
    return field(default=default, metadata={"help": description, **details})


@dataclass(frozen=True)
class ProblemOptions:
    """Each is named as on the command line."""

    puzzle: str | None = _option(
        "RxC tiles, pancake-N, burnt-pancake-N, topspin-N-K, hanoi-N, cube2, cube3, "
        "FILE.json or FILE.tws.",
        metavar="P",
    )
    goal: str | None = _option(
        "Of tiles: blank-last (default), blank-first, spiral or a board. Of TopSpin: any-rotation.",
        metavar="G",
    )
    metric: str | None = _option(
        "Of a cube or a .tws file. Default: half-turn", type=("half-turn", "quarter-turn")
    )
    domain: str | None = _option(
        "grid, graph, knapsack, tsp or FILE.py:CLASS. "
        "A --puzzle implies tiles, permutation or hanoi.",
        metavar="D",
    )
    map: Path | None = _option("A grid: MovingAI .map, rows of 0 and 1, or a maze.", type=Path)
    connectivity: int | None = _option("Of a grid.", type=(4, 8))
    graph: Path | None = _option("A graph: edge list, matrix or DIMACS .gr.", type=Path)
    directed: bool | None = _option("Of a graph.", opposite="undirected")
    estimates: tuple[Path, ...] = _option(
        "A graph heuristic, to the --goal.", (), type=Path, multiple=True
    )
    coordinates: Path | None = _option("A graph's places, for straight-line.", type=Path)
    size: str | None = _option("Generated: a grid, or places, items or cities.", metavar="N|RxC")
    param: tuple[str, ...] = _option(
        "An argument for FILE.py:CLASS; repeat it.", (), metavar="NAME=VALUE", multiple=True
    )
    vouch: str | None = _option(
        "Take your word that this heuristic of the class is admissible.", metavar="H"
    )
    reading: Reading = field(default_factory=Reading, compare=False)
    """How to read the files, and afterwards what was read."""

    @property
    def given(self) -> set[str]:
        return {f.name for f in fields(self) if f.metadata and getattr(self, f.name) != f.default}

    def sizes(self, default: str) -> list[int]:
        """The numbers of --size, which must be as many as those of `default`."""
        parts = (self.size or default).lower().split("x")
        is_whole = all(re.fullmatch("[0-9]{1,9}", part) for part in parts)
        if len(parts) != len(default.split("x")) or not is_whole:
            raise InputError(f"--size {self.size} does not fit this domain; try --size {default}")
        return list(map(int, parts))
