"""A user's class as a domain. The store keeps the file's name and digest, never its code."""

import math
import random
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array
from pipeline.search.domain import Domain, Instance
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.plugin.problem import Numbered, UserMethod
from pipeline.search.domains.plugin.rules import Rules, hashable
from pipeline.search.plugins import Plugins, file_of, pin
from pipeline.search.problem import Heuristic, Zero

_LARGEST_EXACT_SUM = 2.0**53


class PluginDomain(Domain):
    name = "plugin"
    spelling = "FILE.py:CLASS"
    compiled = False

    def __init__(self, source: str, plugins: Plugins) -> None:
        """`source` is `FILE.py:CLASS`. The file runs only when its rules are needed."""
        reference = pin(source)
        if reference is None:
            raise InputError(f"{source!r} does not name a class; give FILE.py:CLASS")
        self.reference, self.plugins = reference, plugins

    @classmethod
    def is_named_by(cls, text: str) -> bool:
        return bool(file_of(text))

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
        return cls(str(options.domain), plugins)

    @classmethod
    def from_settings(cls, settings: dict[str, Any], plugins: Plugins) -> Domain:
        return cls(settings["source"], plugins)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.reference, self.plugins or Plugins())

    def loaded_from(self, plugins: Plugins) -> Domain:
        loaded = self if plugins is self.plugins else PluginDomain(str(self.reference), plugins)
        loaded.rules.require()
        return loaded

    @property
    def puzzle(self) -> str:
        return f"{self.reference.file}:{self.reference.name}"

    @property
    def heuristics(self) -> dict[str, bool]:
        return {"zero": True} | {name: False for name in self.rules.heuristics if name != "zero"}

    @property
    def exact(self) -> tuple[str, None]:
        return "uniform-cost", None

    def settings(self) -> dict[str, Any]:
        return {"source": str(self.reference)}

    def parse_state(self, text: str) -> str:
        return self._text(self.rules.parse(text))

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        self.rules.require("sample")
        generators = (random.Random(f"{seed}:{index}") for index in range(start, stop))
        return [self._text(self.rules.call("sample", each, hashable)) for each in generators]

    def draw(self, state: str, solution: str | None = None) -> str:
        if not self.rules.has("draw"):
            return state
        return self.rules.call("draw", self.rules.parse(state), str)

    def instance(self, state: str) -> Instance:
        return _Start(self.rules, self.rules.parse(state))

    def _text(self, state: Hashable) -> str:
        """A label is stored with this text, so the text must mean that very state."""
        text = self.rules.format(state)
        if self.rules.parse(text) != state:
            raise InputError(f"{self.puzzle}.parse does not undo format for {state!r:.200}")
        return text


class _Start(Instance):
    def __init__(self, rules: Rules, state: Hashable) -> None:
        self._rules, self._state = rules, state
        self.problem = self._numbered = Numbered(rules)
        self.start, self.goal = self._row(state), None
        if rules.has("goal"):
            self.goal = self._row(rules.call("goal", state, hashable))

    def _row(self, state: Hashable) -> Array:
        return np.array([self._numbered.number(state)], np.int32)

    def heuristic(self, name: str) -> Heuristic:
        return Zero() if name == "zero" else UserMethod(name)

    def limit_memory(self, max_bytes: int) -> None:
        self._numbered.limit_memory(max_bytes)

    def describe(self, state: Array) -> str:
        return self._rules.format(self._numbered.states[state.item()])

    def write(self, moves: list[int]) -> str:
        state, names = self.start.copy(), []
        for move in moves:
            names.append(self._numbered.arcs(state)[move].move)
            self.problem.play(state, move)
        return " ".join(names)

    def read(self, solution: str) -> list[int]:
        state, moves = self.start.copy(), []
        for name in solution.split():
            moves.append([arc.move for arc in self._numbered.arcs(state)].index(name))
            self.problem.play(state, moves[-1])
        return moves

    def as_start(self, state: Array) -> str:
        return self.describe(state)

    def replay(self, solution: str) -> float | None:
        state, costs = self._state, []
        for move in solution.split():
            successors = {each.move: each for each in self._rules.successors(state)}
            if move not in successors:
                return None
            state = successors[move].state
            costs.append(successors[move].cost)
        if (total := math.fsum(costs)) >= _LARGEST_EXACT_SUM:
            raise InputError(f"a path costs {total:g}, and sums are exact only below 2^53")
        return total if self._rules.is_goal(state) else None
