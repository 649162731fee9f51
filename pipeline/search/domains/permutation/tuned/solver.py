"""The tuned solver: IDA* over pattern databases."""

from pipeline.search.deepening import DeepeningSolver
from pipeline.search.domains.permutation.patterns.lookups import Tables
from pipeline.search.domains.permutation.tuned.iteration import workspace_for
from pipeline.search.space import Space

LONGEST_PATH = 1000


class PermutationSolver(DeepeningSolver):
    hard_nodes = 20_000_000

    def __init__(self, space: Space, tables: Tables, hands_over: bool = False) -> None:
        super().__init__(space, workspace_for(tables, LONGEST_PATH), LONGEST_PATH, hands_over)
        self._tables = tables  # the workspace knows them only by address
