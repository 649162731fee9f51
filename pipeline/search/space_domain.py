"""All that a domain with a space has in common with the others that have one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.plugins import Plugins
from pipeline.search.problem import ILLEGAL, Heuristic, Problem, Zero
from pipeline.search.space import Space
from pipeline.text import plural


class SpaceDomain(Domain):
    """A subclass is made from the text of --puzzle, and sets `space` and any `estimators`."""

    options = frozenset({"puzzle"})
    reversible = True
    state_headings = ("state", "board", "stack|ring|cube|facelets|position", "scramble")
    puzzles: ClassVar[str]
    """A pattern for the values of --puzzle that mean this domain."""
    space: Space
    estimators: Mapping[str, Heuristic] = {"zero": Zero()}
    """Admissible heuristics, with the best last."""

    def __init__(self, puzzle: str) -> None:
        self._puzzle = puzzle

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        return bool(re.fullmatch(cls.puzzles, options.puzzle or ""))

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Self:
        if not cls.is_implied(options):
            raise InputError(f"give a --puzzle of the domain {cls.name}")
        return cls(str(options.puzzle))

    @classmethod
    def as_exported(cls, options: ProblemOptions, puzzle: str, export: Path) -> ProblemOptions:
        return replace(options, puzzle=puzzle)

    @property
    def puzzle(self) -> str:
        return self._puzzle

    @property
    def goal(self) -> str:
        return self.space.write(self.space.goal[None])[0]

    @property
    def size(self) -> int | None:
        return self.space.size

    @property
    def unit_costs(self) -> bool:
        return True

    @property
    def heuristics(self) -> dict[str, bool]:
        return dict.fromkeys(self.estimators, True)

    def settings(self) -> dict[str, Any]:
        return {"puzzle": self._puzzle}

    def parse_state(self, text: str) -> str:
        words, space = text.replace(",", " ").split(), self.space
        numbers = [int(word) for word in words if re.fullmatch("[0-9]{1,3}", word)]
        if not len(words) == len(numbers) == len(space.goal) or max(numbers) >= space.values:
            raise InputError(f"{text[:80]!r} is not a state; give numbers as in {self.goal}")
        return " ".join(map(str, numbers))

    def parse_step(self, text: str) -> str:
        """A scramble stands for a state elsewhere, but within a solution it is moves."""
        words, space = re.findall(r"\w+", text), self.space
        are_moves = all(w[0].isalpha() and (len(w) <= 3 or w in space.moves) for w in words)
        if are_moves or sum(map(len, words)) < len(space.goal):
            raise InputError(f"{text[:80]!r} is not a state")
        return self.parse_state(text)

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        return self.space.write(self.space.sample(seed, start, stop))

    def amount(self, cost: float) -> str:
        return plural(int(cost), "move")

    def instance(self, state: str) -> Instance:
        return SpaceInstance(self, self.space.read([state])[0])


class SpaceInstance(Instance):
    def __init__(self, domain: SpaceDomain, state: Array) -> None:
        self._domain, self._space = domain, domain.space
        self.problem, self.start, self.goal = self._space.problem, state, self._space.goal
        self.solvable = bool(self._space.solvable(state[None])[0])

    def heuristic(self, name: str) -> Heuristic:
        return self._domain.estimators[name]

    def backward(self) -> Problem:
        return self._space.reverse.problem

    def other_goals(self) -> Array:
        return self._space.goals[1:]

    def describe(self, state: Array) -> str:
        return self._space.write(state[None, : len(self._space.goal)])[0]

    def as_start(self, state: Array) -> str:
        return self.describe(state)

    def write(self, moves: list[int]) -> str:
        return self._space.write_moves(moves)

    def read(self, solution: str) -> list[int]:
        return self._space.read_moves(solution)

    def replay(self, solution: str) -> float | None:
        state, moves = np.array(self.start), self.read(solution)
        for move in moves:
            if self.problem.cost(state, move) == ILLEGAL:
                return None
            self.problem.play(state, move)
        return len(moves) if self.problem.is_goal(state) else None
