"""What `solve` returns, for one instance or for several."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domain import Domain
from pipeline.search.engines import Step
from pipeline.search.methods import Method
from pipeline.search.outcome import Outcome

if TYPE_CHECKING:
    import pyarrow as pa


class Solution(Outcome):
    """One instance's `status`, `cost`, `solution`, bounds and counters."""

    domain: Domain
    state: str
    method: Method
    trace: Sequence[Step] = ()
    """The first expansions, if they were asked for."""

    def draw(self) -> str:
        """The instance, with the solution where a picture can show it."""
        return self.domain.draw(self.state, self.solution)


def _column(name: str, kind: Any, description: str) -> "cached_property[Array]":
    def gather(self: "Solutions") -> Array:
        return np.array([getattr(outcome, name) for outcome in self._outcomes], kind)

    gather.__doc__ = description
    return cached_property(gather)


class Solutions(Sequence[Solution]):
    """Each attribute is an array with an item for each instance. Indexing gives one `Solution`."""

    status = _column("status", np.str_, "optimal, solved (but not proven so), unsolvable or limit.")
    cost = _column("cost", np.float64, "NaN unless the status is optimal or solved.")
    solution = _column("solution", object, "The moves as text, or None.")
    lower_bound = _column("lower_bound", np.float64, "Proven: the optimum is no less. Or NaN.")
    upper_bound = _column("upper_bound", np.float64, "Proven: the optimum is no more. Or NaN.")
    expanded = _column("expanded", np.int64, "Nodes.")
    generated = _column("generated", np.int64, "Nodes.")
    seconds = _column("seconds", np.float64, "Of processor time.")

    def __init__(
        self, domain: Domain, method: Method, states: Sequence[str], outcomes: Sequence[Outcome]
    ) -> None:
        self._domain, self.method, self._states, self._outcomes = domain, method, states, outcomes

    def __len__(self) -> int:
        return len(self._states)

    @overload
    def __getitem__(self, row: int) -> Solution: ...
    @overload
    def __getitem__(self, row: slice) -> "Solutions": ...
    def __getitem__(self, row: int | slice) -> "Solution | Solutions":
        if isinstance(row, slice):
            return Solutions(self._domain, self.method, self._states[row], self._outcomes[row])
        found = Solution(*self._outcomes[row])
        found.domain, found.state, found.method = self._domain, self._states[row], self.method
        return found

    def __repr__(self) -> str:
        counts = zip(*np.unique(self.status, return_counts=True), strict=True)
        return f"<Solutions: {', '.join(f'{n:,} {status}' for status, n in counts) or 'none'}>"

    def to_arrow(self) -> "pa.Table":
        """With the states as text, and null for what is missing."""
        import pyarrow as pa

        names = (
            name
            for name in Outcome._fields
            if isinstance(vars(Solutions).get(name), cached_property)
        )
        columns = {name: pa.array(getattr(self, name), from_pandas=True) for name in names}
        columns["solution"] = columns["solution"].cast(pa.string())
        return pa.table({"state": pa.array(self._states, pa.string()), **columns})
