"""A puzzle, whose states are rows of bytes."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.datasets import sources
from pipeline.datasets.sampling import Sampling
from pipeline.datasets.walks import walk_states
from pipeline.errors import InputError
from pipeline.library import heuristics, values
from pipeline.library.display import Display
from pipeline.library.estimating import Estimator
from pipeline.library.keywords import Heuristic, Span, Tiles
from pipeline.library.problems import Instances, Problem
from pipeline.library.public import public
from pipeline.library.states import StatesLike, states_in
from pipeline.library.stopping import run_stoppably
from pipeline.library.tables import Tables
from pipeline.search.arrays import Array, States
from pipeline.search.depths import Depths, count_depths
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.formulas import built_ins

_ROWS_AT_ONCE = 1 << 16


class Successors(NamedTuple):
    """Each has an item for every legal move, in the order of the parents."""

    parent: Array
    """The row of the state that the move leaves."""
    move: Array
    """Its place in `Puzzle.moves`."""
    states: States


class Puzzle(Problem):
    """What `hstar.puzzle` returns. It keeps the tables that it has used in memory."""

    def __init__(self, options: ProblemOptions, tables: Path, display: Display) -> None:
        super().__init__(options, tables, display)
        self.domain = make_domain(self.options)
        self._space = sources.space_of(self.domain, "`hstar.puzzle`")
        self._estimator = Estimator(self.domain, self._folder, display)
        self.tables = Tables(self.domain, tables, display)
        """Its pattern databases."""

    @property
    def name(self) -> str:
        return self.domain.puzzle

    @property
    def goal(self) -> States:
        return self._space.goal.copy()

    @property
    def moves(self) -> list[str]:
        """Their names, as solutions spell them."""
        return list(self._space.moves)

    @property
    def heuristics(self) -> list[str]:
        """The built-in ones, all of which are admissible."""
        return built_ins(self.domain)

    @property
    def size(self) -> int | None:
        """How many states can reach the goal, or None if they cannot be counted."""
        return self._space.size

    @public
    def sample(
        self, sample: int, /, *, seed: int = 0, walk: Span | None = None, backtrack: bool = False
    ) -> States:
        """So many states, uniformly and with no repeats, or by walks of `walk` moves from the goal.

        They are the ones that `label` stores for the same seed.
        """
        asked: Any = {"sample": sample, "walk": walk, "backtrack": backtrack or None}
        if lengths := Sampling(**asked).walk:
            sources.require_storable(sample)
        else:
            sources.sample(self.domain, sample, seed)  # refuses more than there are
        states = np.empty((sample, len(self._space.goal)), np.uint8)
        for start in range(0, sample, _ROWS_AT_ONCE):
            rows = start, min(start + _ROWS_AT_ONCE, sample)
            if lengths:
                states[slice(*rows)] = walk_states(self._space, lengths, backtrack, seed, *rows)[0]
            else:
                states[slice(*rows)] = self._space.sample(seed, *rows)
        return states

    @public
    def states(self, states: StatesLike) -> States:
        """As an array of bytes: from text, lists, a tensor, or a table that `load` returned."""
        given = states_in(self.domain, states)
        return given.one_or_all(given.states)

    @public
    def text(self, states: StatesLike) -> Any:
        """As the store spells them: a list, or a string for one state by itself."""
        given = states_in(self.domain, states)
        return given.one_or_all(self._space.write(given.states) if len(given.states) else [])

    @public
    def draw(self, state: StatesLike) -> str:
        if not isinstance(text := self.text(state), str):
            raise InputError("give one state by itself")
        return self.domain.draw(text)

    @public
    def is_solvable(self, states: StatesLike) -> Array:
        given = states_in(self.domain, states)
        return given.one_or_all(given.solvable)

    @public
    def is_goal(self, states: StatesLike) -> Array:
        given = states_in(self.domain, states)
        return given.one_or_all(self._space.are_goals(given.states))

    @public
    def successors(self, states: StatesLike) -> Successors:
        """What every legal move makes of each state. Each move costs 1."""
        return Successors(*self._space.successors(states_in(self.domain, states).states))

    @public
    def estimate(
        self,
        states: StatesLike,
        heuristic: Heuristic,
        *,
        per_table: bool = False,
        tiles: Tiles = (),
        workers: int | None = None,
    ) -> Array:
        """The heuristic's value for each state.

        With `per_table`, a row for each state holds what each of the heuristic's tables has for
        it, under no symmetry, in the order of `tables.plan`.
        """
        given = states_in(self.domain, states)
        with heuristics.as_text(heuristic) as text:
            found = self._estimator(given, text, values.groups(tiles), per_table, workers)
        return given.one_or_all(found)

    @public
    def depths(self, max_depth: int | None = None) -> Depths:
        """How many states lie at each distance from the goal."""
        return run_stoppably(partial(count_depths, self._space, max_depth))

    def _instances(self, given: StatesLike) -> Instances:
        if given is None:
            raise InputError("give the states to solve")
        is_one = isinstance(texts := self.text(given), str)
        return Instances(self.domain, [texts] if is_one else texts, is_one)
