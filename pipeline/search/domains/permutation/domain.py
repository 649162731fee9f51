"""Permutation puzzles as a domain."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pipeline.errors import InputError
from pipeline.search.domain import Labeller
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation.cosets.databases import CosetDatabases
from pipeline.search.domains.permutation.cosets.solver import CosetSolver
from pipeline.search.domains.permutation.cosets.table import CosetTable
from pipeline.search.domains.permutation.cosets.views import LoadedCosets
from pipeline.search.domains.permutation.definition import QUARTER_TURN, Definition
from pipeline.search.domains.permutation.group import UNDECIDED
from pipeline.search.domains.permutation.pancakes import GAP, Gaps, GapSolver
from pipeline.search.domains.permutation.patterns.pattern import Pattern
from pipeline.search.domains.permutation.patterns.pieces import parse_pieces
from pipeline.search.domains.permutation.puzzles import (
    ANY_ROTATION,
    Puzzle,
    is_puzzle,
    puzzle_from_settings,
    puzzle_named,
)
from pipeline.search.domains.permutation.scrambles import as_one_move
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.stacks import BurntStack, Stack
from pipeline.search.domains.permutation.tuned.solver import PermutationSolver
from pipeline.search.outcome import Solver
from pipeline.search.plugins import Plugins
from pipeline.search.space_domain import SpaceDomain
from pipeline.search.tables import PDB, PatternDatabases, TableSpec
from pipeline.text import listed, shortened

_LONGEST_FILE_NAME = 255


class PermutationDomain(SpaceDomain):
    name = "permutation"
    options = frozenset({"puzzle", "goal", "metric"})
    noun = "state"
    space: PermutationSpace

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle.name)
        self.definition, self.notation = puzzle.definition, puzzle.notation
        self.space, self._settings = PermutationSpace(puzzle.notation), puzzle.settings()
        self._is_burnt = isinstance(self.notation, BurntStack)
        if isinstance(self.notation, Stack):
            self.estimators = {**self.estimators, GAP: Gaps(self._is_burnt)}

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        return is_puzzle(options.puzzle or "")

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Self:
        if not options.puzzle:
            raise InputError("give a --puzzle, such as pancake-8 or a .json or .tws file")
        return cls(puzzle_named(options.puzzle, options.goal, options.metric))

    @classmethod
    def as_exported(cls, options: ProblemOptions, puzzle: str, export: Path) -> ProblemOptions:
        """A definition's file is sought beside the export, and here. Its digest must then fit."""
        plain, _, variant = puzzle.rpartition("+")
        if variant == ANY_ROTATION:
            puzzle, options = plain, replace(options, goal=options.goal or variant)
        elif variant == QUARTER_TURN:
            puzzle, options = plain, replace(options, metric=options.metric or variant)
        if name := Path(puzzle.rpartition("@")[0]).name[-_LONGEST_FILE_NAME:]:
            found = [path for path in (export.parent / name, Path(name)) if path.is_file()]
            if not found:
                raise InputError(
                    f"{export} is for {shortened(name, 80)}; give that file as --puzzle"
                )
            puzzle = str(found[0])
        return replace(options, puzzle=puzzle)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], plugins: Plugins) -> Self:
        return cls(puzzle_from_settings(settings))

    @classmethod
    def table_named(cls, name: str, header: Mapping[str, Any]) -> TableSpec | None:
        table: TableSpec
        try:
            puzzle, definition = header["puzzle"], Definition.from_json(header["definition"])
            if "pieces" in header:
                table = Pattern(puzzle, definition, parse_pieces(definition, header["pieces"]))
            else:
                table = CosetTable.parse(puzzle, definition, header["colourings"])
        except (LookupError, TypeError, ValueError, ArithmeticError, InputError):
            return None  # another domain's, or damaged
        return table if table.name == name else None

    @property
    def heuristics(self) -> dict[str, bool]:
        """Counting gaps beats any table, where there are gaps to count."""
        return dict.fromkeys(["zero", PDB], True) | super().heuristics

    @property
    def exact(self) -> tuple[str, str | None]:
        return "idastar", list(self.heuristics)[-1]

    @property
    def labellers(self) -> Mapping[tuple[str, str | None], Labeller]:
        def by_gaps(tables: Any, hands_over: bool) -> GapSolver:
            return GapSolver(self.space, self._is_burnt, hands_over)

        def by_tables(tables: Any, hands_over: bool) -> Solver:
            solver = CosetSolver if isinstance(tables, LoadedCosets) else PermutationSolver
            return solver(self.space, tables, hands_over)

        return {("idastar", PDB): by_tables, ("idastar", GAP): by_gaps}

    def pattern_databases(self) -> PatternDatabases:
        return CosetDatabases(self.puzzle, self.definition, self.space)

    def settings(self) -> dict[str, Any]:
        return self._settings

    def parse_state(self, text: str) -> str:
        return self.space.write(self.notation.parse(text)[None])[0]

    def accept(self, text: str) -> str:
        state = self.parse_state(text)
        if self.definition.are_pieces_distinct:
            return state
        [answer] = self.space.decide(self.space.read([state]))
        if answer == UNDECIDED and state != self._after(text):
            raise InputError(
                f"the identical pieces or ignored twists of {self.puzzle} leave it undecided "
                "whether this state is solvable, and a search might never end; label samples, "
                "walks or scrambles, which are solvable by construction"
            )
        return state

    def _after(self, scramble: str) -> str | None:
        """The goal after a scramble of legal moves, or None if the text is not one."""
        definition = self.definition
        with suppress(InputError):
            move = as_one_move("", scramble, {m.name: m for m in definition.moves}, definition)
            return self.space.write(definition.play(definition.goals[:1], move))[0]
        return None

    def why_unsolvable(self, state: str) -> str | None:
        faults = self.notation.faults(self.space.read([state])[0])
        return f"it has {listed(faults, 'and')}" if faults else None

    def draw(self, state: str, solution: str | None = None) -> str:
        return self.notation.draw(self.space.read([state])[0])
