"""A map as a domain. An instance is `row,column -> row,column`, counted from 0."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance
from pipeline.search.domains.grid.problem import DIAGONAL, DIRECTIONS, NORMS, grid_of
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.draws import below, uniform
from pipeline.search.plugins import Plugins
from pipeline.search.problem import Heuristic
from pipeline.text import listed

OPEN, WALL, WATER = ".", "#", "~"
LONGEST_SIDE = 2048
_SHARE_OF_WALLS = 0.2

Cell = tuple[int, int]
_MARKED_ENDS = [("S", goal) for goal in "GEFT"] + [("A", "B"), ("P", "G")]
_CELL = r"[\s(\[]*([0-9]{1,9})[\s,;]+([0-9]{1,9})[\s)\]]*"
_ROUTE = re.compile(rf"{_CELL}(?:->|→|to|[\s,;]){_CELL}")


class GridDomain(Domain):
    name = "grid"
    options = frozenset({"map", "size", "connectivity"})
    reversible = True

    def __init__(
        self, rows: Sequence[str], connectivity: int = 4, marks: Mapping[str, Cell] | None = None
    ) -> None:
        """`rows` are equally long, and made of OPEN, WALL and WATER. No move crosses a shore.

        `marks` are the capital letters that a maze's file gives to cells. They are not stored.
        """
        if connectivity not in (4, 8):
            raise InputError(f"a grid is 4- or 8-connected, not {connectivity}")
        self.rows, self.connectivity, self.marks = list(rows), connectivity, dict(marks or {})
        self.shape = len(rows), len(rows[0])
        terrain = np.frombuffer("".join(rows).replace(WALL, "\0").encode(), np.uint8)
        self._open_cells = np.flatnonzero(terrain == ord(OPEN))
        if not terrain.any():
            raise InputError("the map has no open cell")
        self.grid = grid_of(terrain.reshape(self.shape), connectivity)

    @classmethod
    def generate(cls, rows: int, columns: int, seed: int, connectivity: int = 4) -> "GridDomain":
        if not (1 <= rows <= LONGEST_SIDE and 1 <= columns <= LONGEST_SIDE):
            raise InputError(f"sides are 1 to {LONGEST_SIDE}, not {rows}x{columns}")
        blocked = uniform(seed, "map", rows * columns).reshape(rows, columns) < _SHARE_OF_WALLS
        return cls(["".join(row) for row in np.where(blocked, WALL, OPEN)], connectivity)

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        return bool(options.map)

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
        return cls._with_water(options, seed).land()

    @classmethod
    def typed(cls, options: ProblemOptions, text: str, plugins: Plugins) -> tuple[Domain, str]:
        """With no text, it is the route whose ends a maze marks."""
        domain = cls._with_water(options, 0)
        options.reading.require_hints_used()
        domain.require_open_ends(state := domain.parse_state(text or domain.marked_route()))
        return domain, state

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> tuple[Domain, Iterator[NewInstance]]:
        from pipeline.search.domains.grid.files.routes import read_routes

        if not options.map:
            raise InputError("routes from a file need their --map FILE or --graph FILE")
        return read_routes(cls._with_water(options, 0), list(options.reading.files(paths)))

    @classmethod
    def _with_water(cls, options: ProblemOptions, seed: int) -> "GridDomain":
        from pipeline.search.domains.grid.files.maps import read_map

        if not options.map:
            rows, columns = options.sizes("64x64")
            return cls.generate(rows, columns, seed, options.connectivity or 4)
        if options.size:
            raise InputError("--size is for a generated map, not one from a file")
        return read_map(options.map, options.connectivity, options.reading)

    @property
    def puzzle(self) -> str:
        return f"{self.shape[0]}x{self.shape[1]}, {self.connectivity}-connected"

    @property
    def unit_costs(self) -> bool:
        return self.connectivity == 4

    @property
    def heuristics(self) -> dict[str, bool]:
        tightest = "manhattan" if self.unit_costs else "octile"
        # Manhattan charges 2 for a diagonal move.
        return {
            name: self.unit_costs or name != "manhattan"
            for name in sorted(NORMS, key=lambda name: name == tightest)
        }

    def settings(self) -> dict[str, Any]:
        return {"rows": self.rows, "connectivity": self.connectivity}

    def terrain_at(self, row: int, column: int) -> str:
        inside = 0 <= row < self.shape[0] and 0 <= column < self.shape[1]
        return self.rows[row][column] if inside else WALL

    def terrain_at_ends(self, state: str) -> set[str]:
        return {self.terrain_at(*cell) for cell in _ends(state)}

    def land(self) -> "GridDomain":
        """The map as a route on land meets it, with walls for its water."""
        return GridDomain(
            [row.replace(WATER, WALL) for row in self.rows], self.connectivity, self.marks
        )

    def marked_route(self) -> str:
        for start, goal in _MARKED_ENDS:
            if {start, goal} <= self.marks.keys():
                return _route(self.marks[start], self.marks[goal])
        raise InputError("the map marks no ends, such as S and G; give row,column -> row,column")

    def require_open_ends(self, state: str) -> None:
        for row, column in _ends(state):
            if self.terrain_at(row, column) == WALL:
                raise InputError(f"row {row}, column {column} is blocked")

    def parse_state(self, text: str) -> str:
        """An end may be on a wall, as in published scenarios. The route is then unsolvable."""
        for mark, (row, column) in self.marks.items():
            text = re.sub(rf"(?i)\b{mark}\b", f"{row},{column}", text)
        ends = _ends(text)
        for row, column in ends:
            if row >= self.shape[0] or column >= self.shape[1]:
                raise InputError(
                    f"row {row}, column {column} is outside the map, "
                    f"which ends at row {self.shape[0] - 1}, column {self.shape[1] - 1}"
                )
        return _route(*ends)

    def parse_step(self, text: str) -> str:
        if not (cell := re.fullmatch(_CELL, text)):
            raise InputError(f"{text[:40]!r} is not a cell; give row,column")
        return f"{int(cell[1])},{int(cell[2])}"

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        draws = (below(len(self._open_cells), seed, index, 2) for index in range(start, stop))
        pairs = (self._open_cells[draw].tolist() for draw in draws)
        return [_route(*(divmod(cell, self.shape[1]) for cell in pair)) for pair in pairs]

    def draw(self, state: str, solution: str | None = None) -> str:
        start, goal = _ends(state)
        picture, (row, column) = [list(line) for line in self.rows], start
        for direction in (solution or "").split():
            row, column = row + DIRECTIONS[direction][0], column + DIRECTIONS[direction][1]
            picture[row][column] = "*"
        picture[start[0]][start[1]], picture[goal[0]][goal[1]] = "S", "G"
        return "\n".join(map("".join, picture))

    def instance(self, state: str) -> Instance:
        return _GridInstance(self, *_ends(state))


class _GridInstance(Instance):
    def __init__(self, domain: GridDomain, start: Cell, goal: Cell) -> None:
        self._domain, self._ends = domain, (start, goal)
        first, last = (row * domain.shape[1] + column for row, column in self._ends)
        self._terrain = domain.terrain_at(*start)
        self.solvable = self._terrain == domain.terrain_at(*goal) != WALL
        self.problem = domain.grid._replace(goal=last)
        self.start, self.goal = np.array([first], np.int32), np.array([last], np.int32)

    def heuristic(self, name: str) -> Heuristic:
        return NORMS[name]

    def describe(self, state: Array) -> str:
        return "{},{}".format(*divmod(int(state[0]), self._domain.shape[1]))

    def write(self, moves: list[int]) -> str:
        names = list(DIRECTIONS)
        return " ".join(names[move] for move in moves)

    def read(self, solution: str) -> list[int]:
        return [list(DIRECTIONS).index(direction) for direction in solution.split()]

    def as_start(self, state: Array) -> str:
        return _route(divmod(int(state[0]), self._domain.shape[1]), self._ends[1])

    def replay(self, solution: str) -> float | None:
        (row, column), cost = self._ends[0], 0.0
        directions = solution.upper().split()
        for unknown in (each for each in directions if each not in DIRECTIONS):
            raise InputError(f"{unknown[:20]!r} is not a move; use {listed([*DIRECTIONS])}")
        for direction in directions:
            down, across = DIRECTIONS[direction]
            touched = (row + down, column), (row, column + across), (row + down, column + across)
            if any(self._domain.terrain_at(*cell) != self._terrain for cell in touched):
                return None
            if down and across and self._domain.connectivity == 4:
                return None
            row, column, cost = *touched[-1], cost + (DIAGONAL if down and across else 1)
        return cost if self.solvable and (row, column) == self._ends[1] else None


def _ends(text: str) -> tuple[Cell, Cell]:
    match = _ROUTE.fullmatch(" ".join(text.split())) if len(text) < 200 else None
    if not match:
        raise InputError(f"{text[:40]!r} is not a route; give row,column -> row,column")
    numbers = [int(group) for group in match.groups()]
    return (numbers[0], numbers[1]), (numbers[2], numbers[3])


def _route(*ends: Cell) -> str:
    return " -> ".join(f"{row},{column}" for row, column in ends)
