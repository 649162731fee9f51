"""The four-peg Towers of Hanoi as a domain."""

import re
from collections.abc import Mapping
from typing import Any

from pipeline.errors import InputError
from pipeline.search.domain import Labeller
from pipeline.search.domains.hanoi.databases import DiscDatabases
from pipeline.search.domains.hanoi.problem import GOAL_PEG, MOST_DISCS, Misplaced
from pipeline.search.domains.hanoi.solver import DiscSolver
from pipeline.search.domains.hanoi.space import HanoiSpace
from pipeline.search.domains.hanoi.table import DiscTable
from pipeline.search.problem import Zero
from pipeline.search.space_domain import SpaceDomain
from pipeline.search.tables import PDB, PatternDatabases, TableSpec


class HanoiDomain(SpaceDomain):
    name = "hanoi"
    puzzles = r"hanoi(-[^.]*)?"
    noun = "state"
    space: HanoiSpace

    def __init__(self, puzzle: str) -> None:
        found = re.fullmatch("hanoi-([0-9]{1,9})", puzzle)
        if not (found and 1 <= (discs := int(found[1])) <= MOST_DISCS):
            raise InputError(f"give hanoi-N with 1 to {MOST_DISCS} discs, not {puzzle[:80]!r}")
        super().__init__(f"hanoi-{discs}")
        self.space, self.estimators = HanoiSpace(discs), {"zero": Zero(), "misplaced": Misplaced()}

    @classmethod
    def table_named(cls, name: str, header: Mapping[str, Any]) -> TableSpec | None:
        return DiscTable.named(name)

    @property
    def heuristics(self) -> dict[str, bool]:
        return super().heuristics | {PDB: True}

    @property
    def exact(self) -> tuple[str, str]:
        """So many paths lead to each state that a depth-first search is hopeless."""
        return "astar", PDB

    @property
    def labellers(self) -> Mapping[tuple[str, str | None], Labeller]:
        return {self.exact: lambda tables, hands_over: DiscSolver(self.space, tables)}

    def pattern_databases(self) -> PatternDatabases:
        return DiscDatabases(self.space.discs)

    def parse_state(self, text: str) -> str:
        """A peg is one digit, so the pegs need nothing between them."""
        pegs, discs = re.sub(r"[\s,]", "", text.strip().strip("[]()")), self.space.discs
        if len(pegs) != discs or not re.fullmatch("[1-4]+", pegs):
            raise InputError(
                f"{text[:80]!r} is not a state of {self.puzzle}; give the peg, 1 to {GOAL_PEG}, "
                f"of each disc, smallest first, as in {self.goal}"
            )
        return " ".join(pegs)

    def draw(self, state: str, solution: str | None = None) -> str:
        rows = self.cells(state)
        width = len(str(self.space.discs))
        lines = ["  ".join((disc or "|").rjust(width) for disc in row) for row in rows]
        return "\n".join([*lines, "=" * len(lines[0])])

    def cells(self, state: str) -> list[list[str]]:
        """A column for each peg, with its discs by number."""
        pegs = list(map(int, state.split()))
        towers = [
            [str(disc) for disc, own in enumerate(pegs, 1) if own == peg]
            for peg in range(1, GOAL_PEG + 1)
        ]
        height = max(map(len, towers))
        columns = [[""] * (height - len(tower)) + tower for tower in towers]
        return list(map(list, zip(*columns, strict=True)))
