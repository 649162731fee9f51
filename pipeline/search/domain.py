"""A domain as the pipeline sees it, in text, and as the algorithms see it, in arrays."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.arrays import Array
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.outcome import Solver
from pipeline.search.plugins import Plugins
from pipeline.search.plugins.outline import Outline
from pipeline.search.problem import Heuristic, Landscape, Problem
from pipeline.search.space import Space
from pipeline.search.tables import PatternDatabases, TableSpec
from pipeline.text import cost_text


class Neighbourhood(NamedTuple):
    """For local search: a landscape whose points are whole solutions."""

    landscape: Landscape
    point: Array
    effort: int
    """How many neighbours a local search looks at, if no limit says."""


class Instance(ABC):
    """One state, made ready to search."""

    problem: Problem
    start: Array
    goal: Array | None
    """A goal state, if one is known."""
    solvable = True
    """False only if that is certain without a search."""
    scale = 1
    """The problem and its heuristics count in this many units to a cost of 1.

    That makes decimals whole, and so their sums exact.
    """

    @abstractmethod
    def heuristic(self, name: str) -> Heuristic: ...

    @abstractmethod
    def describe(self, state: Array) -> str:
        """A state that the search met, for a trace."""

    @abstractmethod
    def write(self, moves: list[int]) -> str:
        """The solution's text."""

    @abstractmethod
    def read(self, solution: str) -> list[int]:
        """The moves that `write` gave this text for."""

    def as_start(self, state: Array) -> str | None:
        """The instance that starts at a state of this one, if the domain can write it."""
        return None

    @abstractmethod
    def replay(self, solution: str) -> float | None:
        """The solution's cost or profit by the rules alone, or None if it is no solution."""

    def knows_moves(self, solution: str) -> bool:
        """For a solution that does not replay: False if its moves may just have other names."""
        return True

    def backward(self) -> Problem:
        """The problem with every move reversed, where the domain is `reversible`."""
        return self.problem

    def other_goals(self) -> Iterable[Array]:
        """The goals besides `goal`, where the domain is `reversible`."""
        return ()

    def limit_memory(self, max_bytes: int) -> None:
        """Raise MemoryError past this, if the problem keeps states of its own."""
        return

    def neighbourhood(self) -> Neighbourhood | None:
        """None if local searches are to walk the problem's own states."""
        return None

    def moves_to(self, point: Array) -> list[int]:
        """The moves that build a point of the neighbourhood."""
        raise NotImplementedError

    def approximate(self) -> list[int] | None:
        """The moves of a good solution, always the same one, if that can be had with no search."""
        return None

    def beyond_rounding(self, moves: list[int]) -> list[int]:
        """An optimal solution, given one that a search proved optimal by adding floats."""
        return moves

    def stake(self, state: Array) -> float:
        """The profit still to be won or given up, where the domain `maximises`."""
        raise NotImplementedError


class Moves(NamedTuple):
    """How to count the moves in a solution's text."""

    separator: str = " "
    """Empty if each move is one character."""
    lists_states: bool = False
    """Whether the text names the states between the moves, and so has one item more."""


Labeller = Callable[[Any, bool], Solver]
"""Makes an exact solver from any loaded tables, and from whether it may hand over iterations."""


class Domain(ABC):
    """What all the instances of a dataset share.

    The rest of hstar never asks which domain it has, only what that offers: a `space`,
    `pattern_databases` and `labellers`.
    """

    kinds: ClassVar[dict[str, type["Domain"]]] = {}
    """Every subclass that has a name."""

    name: ClassVar[str]
    spelling: ClassVar[str | None] = None
    """How --domain names it, if not by `name`."""
    options: ClassVar[frozenset[str]] = frozenset()
    """The fields of ProblemOptions that apply to it."""
    noun: ClassVar[str] = "instance"
    state_headings: ClassVar[tuple[str, ...]] = ("state",)
    """Patterns for the column of its states in a table, with the likeliest first."""
    solution_title: ClassVar[str] = "solution"
    moves: ClassVar[Moves] = Moves()
    maximises: ClassVar[bool] = False
    reversible: ClassVar[bool] = False
    """Whether the goals are known, and can be searched back from."""
    has_neighbourhood: ClassVar[bool] = False
    own_algorithms: ClassVar[tuple[str, ...]] = ()
    """The algorithms that it takes besides the general ones."""
    compiled: ClassVar[bool] = True
    plugins: Plugins | None = None
    """Where its rules come from, if they are a user's."""
    vouched: str | None = None
    """What its labels take on the user's word, such as that this heuristic is admissible."""
    space: Space | None = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            Domain.kinds[cls.name] = cls

    @classmethod
    def is_named_by(cls, text: str) -> bool:
        return text == cls.name

    @classmethod
    def is_implied(cls, options: ProblemOptions) -> bool:
        """Whether these options mean this domain, where --domain is not given."""
        return False

    @classmethod
    @abstractmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> "Domain":
        """`seed` is for whatever is generated and shared by all instances."""

    @classmethod
    def typed(cls, options: ProblemOptions, text: str, plugins: Plugins) -> "tuple[Domain, str]":
        """The domain of an instance that a user typed, and that instance."""
        domain = cls.make(options, 0, plugins)
        options.reading.require_hints_used()
        return domain, domain.accept(text)

    @classmethod
    def read(
        cls, options: ProblemOptions, paths: Sequence[Path], plugins: Plugins
    ) -> "tuple[Domain, Iterator[NewInstance]]":
        """The domain of the instances in some files, and those instances."""
        from pipeline.files.instances import read_states

        domain = cls.make(options, 0, plugins)
        return domain, read_states(options.reading.files(paths), domain)

    @classmethod
    def as_exported(cls, options: ProblemOptions, puzzle: str, export: Path) -> ProblemOptions:
        """`options`, completed from the `puzzle` that an export of this domain states."""
        return options

    @classmethod
    def from_settings(cls, settings: dict[str, Any], plugins: Plugins) -> "Domain":
        return cls(**settings)

    @classmethod
    def table_named(cls, name: str, header: Mapping[str, Any]) -> TableSpec | None:
        """Its table of that name. `header` is the table's stored header, or empty if lost."""
        return None

    def loaded_from(self, plugins: Plugins) -> "Domain":
        """The same domain, with any code of a user's run now, as part of `plugins`."""
        return self

    @property
    def outline(self) -> Outline | None:
        """Digests of the rules and heuristics in the user's file, if there is one."""
        return None

    def edited_versions(self, wanted: "Domain | None") -> "list[Domain]":
        """This domain from edited files that were given in place of its own, like any `wanted`."""
        return []

    def edits_since(self, earlier: Outline, inputs: Iterable[str]) -> set[str] | None:
        """The heuristics that differ from a version that read `inputs`. None if the rules may."""
        return None

    @property
    @abstractmethod
    def puzzle(self) -> str:
        """A short label."""

    @property
    def goal(self) -> str | None:
        """The goal, if all instances have the same."""
        return None

    @property
    def size(self) -> int | None:
        """How many instances make up a whole space, where a dataset could hold them all."""
        return None

    @property
    def unit_costs(self) -> bool:
        return False

    @property
    @abstractmethod
    def heuristics(self) -> dict[str, bool]:
        """Each name, and whether it is known to be admissible. The default comes last."""

    @property
    def exact(self) -> tuple[str, str | None]:
        """The algorithm and the heuristic that label this domain's instances."""
        return "astar", [name for name, admissible in self.heuristics.items() if admissible][-1]

    @property
    def exact_for_many(self) -> tuple[str, str | None]:
        """`exact` for a dataset, which may repay more preparation than one instance."""
        return self.exact

    @property
    def labellers(self) -> Mapping[tuple[str, str | None], Labeller]:
        """By algorithm and heuristic, solvers that are faster than the generic search."""
        return {}

    def pattern_databases(self) -> PatternDatabases:
        raise InputError(f"the domain {self.name} has no pattern databases")

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""

    def dumps(self) -> str:
        return json.dumps({"domain": self.name, **self.settings()}, ensure_ascii=False)

    @abstractmethod
    def parse_state(self, text: str) -> str:
        """The canonical text of what a user typed. Raises InputError."""

    def parse_step(self, text: str) -> str:
        """A state on a path that someone typed, as an instance would `describe` it."""
        raise InputError(f"a solution in the domain {self.name} is no list of states")

    def accept(self, text: str) -> str:
        """`parse_state`, which also refuses a state whose search might never end."""
        return self.parse_state(text)

    @abstractmethod
    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        """States `start` to `stop` of the seed's sequence."""

    def every_state(self) -> list[str] | None:
        """The states that can reach a goal, if the domain can list them without a `space`."""
        return None

    @abstractmethod
    def instance(self, state: str) -> Instance: ...

    def draw(self, state: str, solution: str | None = None) -> str:
        return state

    def cells(self, state: str) -> list[list[str]] | None:
        """For a page: the rows of the state, if it is best shown as a table."""
        return None

    def amount(self, cost: float) -> str:
        return f"{self.measure} {cost_text(cost)}"

    @property
    def measure(self) -> str:
        return "profit" if self.maximises else "cost"

    def why_unsolvable(self, state: str) -> str | None:
        """Such as "it has a flipped edge", if the domain can tell."""
        return None

    def goal_that_fits(self, states: Sequence[str]) -> str | None:
        """Another value of --goal, which all of these unsolvable states can reach."""
        return None

    def state_column(self) -> Any:
        """The `Role` by which to find its states in a table, if that is not just `state`."""
        return None
