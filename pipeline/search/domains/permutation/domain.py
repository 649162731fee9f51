"""Permutation puzzles as a domain."""

from typing import Any, Self

from pipeline.errors import InputError
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation.puzzles import (
    Puzzle,
    is_puzzle,
    puzzle_from_settings,
    puzzle_named,
)
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.plugins import Plugins
from pipeline.search.space_domain import SpaceDomain
from pipeline.text import plural


class PermutationDomain(SpaceDomain):
    name = "permutation"
    options = frozenset({"puzzle", "goal", "metric"})
    noun = "state"
    space: PermutationSpace

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle.name)
        self.definition, self.notation = puzzle.definition, puzzle.notation
        self.space, self._settings = PermutationSpace(puzzle.notation), puzzle.settings()

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        return is_puzzle(options.puzzle or "")

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Self:
        if not options.puzzle:
            raise InputError("give a --puzzle, such as pancake-8 or a .json or .tws file")
        return cls(puzzle_named(options.puzzle, options.goal, options.metric))

    @classmethod
    def from_settings(cls, settings: dict[str, Any], plugins: Plugins) -> Self:
        return cls(puzzle_from_settings(settings))

    @property
    def exact(self) -> tuple[str, str | None]:
        return "bidirectional", None

    def settings(self) -> dict[str, Any]:
        return self._settings

    def parse_state(self, text: str) -> str:
        return self.space.write(self.notation.parse(text)[None])[0]

    def draw(self, state: str, solution: str | None = None) -> str:
        return self.notation.draw(self.space.read([state])[0])

    def amount(self, cost: float) -> str:
        return plural(int(cost), "move")
