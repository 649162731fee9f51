"""Keep results with the code and data that made them.

A command loads the users' code afresh, and keeps stored results only if it can show that this
load made them. A worker loads the code for each experiment or check, and stores results only
while all that it has read agrees with the inputs on record.
"""

import hashlib
import json
import logging
import math
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, Table

from db import evidence, inputs
from db.records import Check, Experiment, Run
from pipeline.errors import ChangedInputsError, InputError, UnfitHostError
from pipeline.jobs.inputs import Inputs
from pipeline.search.domain import Domain
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import BUILT_IN, FUNCTION, Formula
from pipeline.search.plugins import Plugins
from pipeline.search.plugins.loading import DECLARATION

log = logging.getLogger("hstar")

_TRIALS = 16
_TRIAL_SEED = 0x7121A1


class UserCode:
    """One load of whatever users' code a domain and some heuristics need. There may be none."""

    def __init__(
        self,
        connection: Connection,
        dataset_id: int | None,
        domain: Domain,
        formulas: Sequence[Formula],
        plugins: Plugins,
    ) -> None:
        self.plugins, self.domain = plugins, domain.loaded_from(plugins)
        self._labels: Sequence[Run] = ()
        if plugins.watches and dataset_id is not None:
            self._labels = evidence.first_optimal_labels(connection, dataset_id, _TRIALS)
        self._replays = all(map(self._replays_at_its_cost, self._labels))
        leaves = filter(self.runs, (leaf for formula in formulas for leaf in formula.leaves()))
        trials = {
            key: value for leaf in dict.fromkeys(leaves) for key, value in self._try(leaf).items()
        }
        self._at_first = Inputs(trials=trials, token=secrets.token_hex(8))
        self._at_first = replace(self._at_first, tag=_tag(self.inputs()))

    def __bool__(self) -> bool:
        return bool(self.plugins.watches)

    def runs(self, leaf: Formula) -> bool:
        """Whether a user wrote it."""
        return leaf.kind == FUNCTION or (leaf.kind == BUILT_IN and bool(self.domain.plugins))

    def inputs(self) -> Inputs:
        """So far. Raises ChangedInputsError if a file has changed since it was read."""
        watches = self.plugins.watches
        files = {plugin: watch.digests() for plugin, watch in watches.items()}
        blind_spot = next(filter(None, (watch.blind_spot for watch in watches.values())), None)
        return replace(self._at_first, files=files, blind_spot=blind_spot)

    def dumps(self) -> str | None:
        return self.inputs().dumps() if self else None

    def made(self, connection: Connection, owner: Table, result: Experiment | Check) -> bool:
        """Whether an experiment or a check is sure to hold what this load would give."""
        if not self:
            return True
        if result.inputs is None:
            if is_same := self.inputs().is_self_contained:
                inputs.store(connection, owner, result.id, self.dumps())
            return is_same
        stored = Inputs.loads(result.inputs)
        if stored.token == self._at_first.token:
            return True
        if stored.blind_spot or self.inputs().blind_spot:
            return False
        for plugin, watch in self.plugins.watches.items():
            for name in stored.files.get(plugin, {}):
                watch.include(name)
        return stored.files == self.inputs().files and not stored.difference(self.inputs())

    def explain(self, recorded: str | None, consequence: str) -> None:
        """Tell the user why results that are not `made` cannot be kept."""
        stored, now = Inputs.loads(recorded), self.inputs()
        if difference := stored.difference(now):
            log.warning("note: %s has changed, so %s", difference, consequence)
        elif blind_spot := now.blind_spot or stored.blind_spot:
            log.warning(
                "note: %s, and hstar cannot see what that depends on, so %s. To spare that, "
                "list the file's inputs in %s",
                *(blind_spot, consequence, DECLARATION),
            )
        else:
            log.warning("note: the files that it reads are not those on record, so %s", consequence)

    def join(self, recorded: str | None) -> "UserCode":
        """Make this a worker's load, for work that began with the `recorded` inputs."""
        if not self._replays:
            raise ChangedInputsError(f"the problem of {self.domain.puzzle}")
        self._at_first = replace(self._at_first, token=Inputs.loads(recorded).token)
        _joined(recorded, self.inputs())
        return self

    def record(self, connection: Connection, owner: Table, owner_id: int) -> None:
        """In the transaction that stores a job's results, which this may refuse."""
        if not self:
            return
        now, recorded = self.inputs(), inputs.of(connection, owner, owner_id)
        if _joined(recorded, now) != Inputs.loads(recorded) and recorded:
            recorded = inputs.of(connection, owner, owner_id, lock=True)
            inputs.store(connection, owner, owner_id, _joined(recorded, now).dumps())

    def _replays_at_its_cost(self, label: Run) -> bool:
        with suppress(InputError):
            cost = self.domain.instance(label.state).replay(label.solution or "")
            return cost is not None and math.isclose(cost, label.cost or 0)
        return False

    def _try(self, leaf: Formula) -> dict[str, float]:
        """Its estimates that are repeatable. If it fails here, a job will say how."""
        estimates = Estimates(self.domain, [leaf], None, self.plugins)
        states = [label.state for label in self._labels]
        if space := self.domain.space:
            states = self.domain.sample(_TRIAL_SEED, 0, min(_TRIALS, space.size))

        def values() -> list[float]:
            if space:
                return list(estimates(self.domain.instance(states[0]), space.read(states), leaf))
            instances = map(self.domain.instance, states)
            return [estimates(each, each.start[None], leaf)[0] for each in instances]

        name = leaf.identity.partition("@")[0]
        with suppress(InputError):
            if (found := values()) == values():
                return {f"{name} for {s}": float(h) for s, h in zip(states, found, strict=True)}
        return {}


def _joined(recorded: str | None, now: Inputs) -> Inputs:
    """The inputs on record, with what a worker has read besides."""
    stored = Inputs.loads(recorded)
    if recorded is None and not now.is_self_contained:
        raise UnfitHostError(
            "this work began before hstar recorded what plug-ins read; "
            "run `hstar resume` with its --plugin FILE"
        )
    if stored.token != now.token:
        raise ChangedInputsError("the plug-in's data")
    if difference := stored.difference(now):
        raise ChangedInputsError(difference)
    return stored.including(now)


def _tag(read: Inputs) -> str | None:
    digests = sorted(filter(None, (d for files in read.files.values() for d in files.values())))
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:8] if digests else None
