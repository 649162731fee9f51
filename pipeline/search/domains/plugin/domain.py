"""A user's class as a domain. The store keeps the file's name and digest, never its code."""

import random
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.search.domain import Domain, Instance, Labeller
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.plugin import parameters
from pipeline.search.domains.plugin.instance import PluginInstance
from pipeline.search.domains.plugin.labeller import BackwardLabeller
from pipeline.search.domains.plugin.listing import solvable_states
from pipeline.search.domains.plugin.problem import UserHeuristic
from pipeline.search.domains.plugin.rules import Rules, hashable
from pipeline.search.domains.plugin.vouched import VouchedHeuristic, VouchedSearcher
from pipeline.search.outcome import Solver
from pipeline.search.plugins import Plugins, Reference, file_of, pin
from pipeline.search.plugins.outline import Outline, may_call, outline
from pipeline.text import listed, shortened

_PREDECESSORS = "predecessors"


class PluginDomain(Domain):
    name = "plugin"
    spelling = "FILE.py:CLASS"
    options = frozenset({"param", "vouch"})
    compiled = False
    plugins: Plugins

    def __init__(
        self,
        source: str,
        plugins: Plugins,
        parameters: Mapping[str, str] | None = None,
        vouched: str | None = None,
    ) -> None:
        """`source` is `FILE.py:CLASS`. The file runs only when its rules are needed."""
        reference = pin(source)
        if reference is None:
            raise InputError(f"{source!r} does not name a class; give FILE.py:CLASS")
        self.reference, self.plugins = reference, plugins
        self.parameters, self.vouched = dict(parameters or {}), vouched

    @classmethod
    def is_named_by(cls, text: str) -> bool:
        return bool(file_of(text))

    @classmethod
    def as_exported(cls, options: ProblemOptions, puzzle: str, export: Path) -> ProblemOptions:
        raise InputError(
            f"{export} is for the plug-in {shortened(puzzle, 80)}, and no file makes hstar run "
            "code; give it as --domain FILE.py:CLASS, with any --param"
        )

    @classmethod
    def make(cls, options: ProblemOptions, seed: int, plugins: Plugins) -> Domain:
        domain = cls(str(options.domain), plugins, parameters.read(options.param), options.vouch)
        if options.vouch is not None:
            choices = [name for name, is_known in domain.heuristics.items() if not is_known]
            choices += [_PREDECESSORS] * domain._searches_backward
            if options.vouch not in choices:
                advice = f"; use {listed(choices)}" if choices else ""
                raise InputError(f"{domain.puzzle} has no {options.vouch!r} to vouch for{advice}")
        return domain

    @classmethod
    def from_settings(cls, settings: dict[str, Any], plugins: Plugins) -> Domain:
        return cls(plugins=plugins, **settings)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.puzzle, self.reference, parameters.values(self.parameters), self.plugins)

    def loaded_from(self, plugins: Plugins) -> Domain:
        loaded = self if plugins is self.plugins else self._from(self.reference, plugins)
        loaded.rules.require()
        return loaded

    @cached_property
    def outline(self) -> Outline | None:
        try:
            return outline(self.plugins.source(self.reference), self.vouched)
        except (SyntaxError, ValueError, RecursionError):
            return None

    def edited_versions(self, wanted: Domain | None) -> list[Domain]:
        references = self.plugins.versions(self.reference)
        versions = [self._from(each, Plugins(self.plugins.paths)) for each in references]
        if wanted:
            versions = [each for each in versions if each.dumps() == wanted.dumps()]
        return [] if any(each.reference == self.reference for each in versions) else [*versions]

    def edits_since(self, earlier: Outline, inputs: Iterable[str]) -> set[str] | None:
        if not self.outline or self.outline.rules != earlier.rules:
            return None
        edited = {name for name, _ in self.outline.heuristics.items() ^ earlier.heuristics.items()}
        self.rules.require()
        watch = self.plugins.watches[self.reference.version]
        for name in inputs:
            watch.include(name)
        is_in_doubt = watch.reads_itself or any(may_call(each, edited) for each in watch.modules())
        return None if is_in_doubt else edited

    @property
    def puzzle(self) -> str:
        arguments = ", ".join(map("=".join, self.parameters.items()))
        return f"{self.reference.file}:{self.reference.name}" + f"({arguments})" * bool(arguments)

    @property
    def heuristics(self) -> dict[str, bool]:
        return {"zero": True} | {name: False for name in self.rules.heuristics if name != "zero"}

    @property
    def exact(self) -> tuple[str, str | None]:
        return ("astar", self.vouched) if self._is_informed else ("uniform-cost", None)

    @property
    def exact_for_many(self) -> tuple[str, str | None]:
        if self._is_informed or not self._searches_backward:
            return self.exact
        return "vouched-backward" if self.vouched else "backward", None

    @property
    def labellers(self) -> Mapping[tuple[str, str | None], Labeller]:
        if self._is_informed or self._searches_backward:
            return {self.exact_for_many: lambda _tables, _may_hand_over: self._labeller()}
        return {}

    def settings(self) -> dict[str, Any]:
        optional = {"parameters": self.parameters, "vouched": self.vouched}
        return {"source": str(self.reference)} | {k: v for k, v in optional.items() if v}

    def every_state(self) -> list[str]:
        if self.vouched:
            raise InputError("--all proves every label by itself, so leave out --vouch")
        return sorted(map(self._text, solvable_states(self.rules)))

    def parse_state(self, text: str) -> str:
        return self._text(self.rules.parse(text))

    def parse_step(self, text: str) -> str:
        return self.rules.format(self.rules.parse(text))

    def sample(self, seed: int, start: int, stop: int) -> list[str]:
        self.rules.require("sample")
        generators = (random.Random(f"{seed}:{index}") for index in range(start, stop))
        return [self._text(self.rules.call("sample", each, hashable)) for each in generators]

    def draw(self, state: str, solution: str | None = None) -> str:
        if not self.rules.has("draw"):
            return state
        return self.rules.call("draw", self.rules.parse(state), str)

    def instance(self, state: str) -> Instance:
        return PluginInstance(self.rules, self.rules.parse(state), UserHeuristic)

    @property
    def _searches_backward(self) -> bool:
        return self.rules.has(_PREDECESSORS) and any(map(self.rules.has, ("goal", "goals")))

    @property
    def _is_informed(self) -> bool:
        return self.vouched not in (None, _PREDECESSORS)

    def _labeller(self) -> Solver:
        if self._is_informed:
            return VouchedSearcher(_VouchedDomain(self), self.rules, str(self.vouched))
        return BackwardLabeller(self, self.rules, is_vouched=bool(self.vouched))

    def _from(self, reference: Reference, plugins: Plugins) -> "PluginDomain":
        return PluginDomain(str(reference), plugins, self.parameters, self.vouched)

    def _text(self, state: Hashable) -> str:
        """A label is stored with this text, so the text must mean that very state."""
        text = self.rules.format(state)
        if self.rules.parse(text) != state:
            raise InputError(f"{self.puzzle}.parse does not undo format for {state!r:.200}")
        return text


class _VouchedDomain(PluginDomain):
    """The domain as its labeller sees it. No other search takes the user's word."""

    def __init__(self, domain: PluginDomain) -> None:
        vars(self).update(vars(domain), rules=domain.rules)

    @property
    def heuristics(self) -> dict[str, bool]:
        return super().heuristics | {str(self.vouched): True}

    def instance(self, state: str) -> Instance:
        return PluginInstance(self.rules, self.rules.parse(state), VouchedHeuristic)
