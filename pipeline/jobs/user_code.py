"""Keep results with the code and data that made them.

A command loads the users' code afresh, and keeps stored results only if it can show that this
load made them. A worker loads the code for each experiment or check, and stores results only
while all that it has read agrees with the inputs on record.
"""

import logging
import math
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, Table, select

from db import catalog, checks, evidence, inputs
from db.clock import now
from db.records import Check, Experiment, Run
from pipeline.errors import ChangedInputsError, InputError, UnfitHostError
from pipeline.jobs.context import Context
from pipeline.jobs.inputs import Inputs
from pipeline.search.domain import Domain
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import BUILT_IN, FUNCTION, Formula
from pipeline.search.plugins import Plugins, live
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
            self._labels = evidence.first_labels(connection, dataset_id, "optimal", _TRIALS)
        leaves = (leaf for formula in formulas for leaf in formula.leaves())
        self._leaves = list(filter(self.runs, dict.fromkeys(leaves)))
        self._replays, self._at_first = self._do_labels_replay(), Inputs(trials=self._trials())
        if self:
            read = (d for files in self.inputs().files.values() for d in files.values() if d)
            self._at_first = replace(
                self._at_first,
                at_load=sorted(read),
                loaded_at=connection.execute(select(now())).scalar_one().timestamp(),
                token=secrets.token_hex(8),
                outline=self.domain.outline,
            )

    def __bool__(self) -> bool:
        return bool(self.plugins.watches)

    @property
    def live_functions(self) -> list[str]:
        """The identities of the functions that exist only in this process."""
        return [leaf.identity for leaf in self._leaves if leaf.identity.startswith(live.PREFIX)]

    def runs(self, leaf: Formula) -> bool:
        """Whether that heuristic runs a user's code."""
        return leaf.kind == FUNCTION or (leaf.kind == BUILT_IN and bool(self.domain.plugins))

    def inputs(self) -> Inputs:
        """What it has read so far. Raises ChangedInputsError if a file has changed since."""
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
        if stored.is_outdated or stored.blind_spot or self.inputs().blind_spot:
            return False
        for plugin, watch in self.plugins.watches.items():
            for name in stored.files.get(plugin, {}):
                watch.include(name)
        return stored.files == self.inputs().files and not stored.difference(self.inputs())

    def explain(self, recorded: str | None, consequence: str) -> None:
        """Tell the user why results that are not `made` cannot be kept."""
        stored, current = Inputs.loads(recorded), self.inputs()
        if self.live_functions:
            return  # no one expects a second call to be skipped
        if stored.is_outdated:
            log.warning("note: a heuristic was edited, so %s", consequence)
        elif difference := stored.difference(current):
            log.warning("note: %s has changed, so %s", difference, consequence)
        elif blind_spot := current.blind_spot or stored.blind_spot:
            log.warning(
                "note: %s, and hstar cannot see what that depends on, so %s. To spare that, "
                "list the file's inputs in %s",
                *(blind_spot, consequence, DECLARATION),
            )
        else:
            log.warning("note: the files that it reads are not those on record, so %s", consequence)

    def join(self, recorded: str | None, context: Context) -> "UserCode":
        """Make this a worker's load, for work that began with the `recorded` inputs."""
        stored, own = Inputs.loads(recorded), self._at_first
        if any(watch.reaches_out for watch in self.plugins.watches.values()):
            context.require_imports_since(stored.loaded_at, own.loaded_at)
        if self.domain.plugins and recorded and stored.files.keys() != self.plugins.watches.keys():
            raise ChangedInputsError(f"the file of {self.domain.puzzle}")
        if not self._replays:
            raise ChangedInputsError(f"the problem of {self.domain.puzzle}")
        # A function may find its model under another name here, as by a variable.
        mine, theirs = set(own.at_load), set(stored.at_load)
        if not self.domain.plugins and mine - theirs and theirs - mine:
            raise ChangedInputsError("the data that the plug-in loads")
        self._at_first = replace(own, token=stored.token)
        _joined(recorded, self.inputs())
        return self

    def require_steady(self) -> None:
        """After a job's searches: code with a blind spot may have read new data during them."""
        if self.inputs().blind_spot:
            if not self._do_labels_replay():
                raise ChangedInputsError(f"the problem of {self.domain.puzzle}")
            if difference := self._at_first.difference(Inputs(trials=self._trials())):
                raise ChangedInputsError(difference)

    def retire_outdated(self, connection: Connection, dataset_id: int | None) -> None:
        """Once its data is known to have changed, nothing that the old data gave stays in view."""
        if not self:
            return
        current = self.inputs()
        for other in catalog.experiments_of(connection, dataset_id) if dataset_id else ():
            has_changed = Inputs.loads(other.inputs).difference(current)
            if not other.makes_labels and (has_changed or self._succeeds(other.heuristic or "")):
                retire(connection, other)
        for check in checks.of_subject(
            connection, dataset_id, self.domain.puzzle, self.domain.goal
        ):
            has_changed = Inputs.loads(check.inputs).difference(current)
            for each in checks.heuristics_of(connection, check.id):
                is_ours = self.domain.plugins or any(
                    version.partition("@")[2] in each.identity for version in current.files
                )
                if (has_changed and is_ours) or self._succeeds(each.identity):
                    checks.retire(connection, check.id, each.position)

    def record(self, connection: Connection, owner: Table, owner_id: int) -> None:
        """Record what a job has read, as its results are stored. Raises if that has changed."""
        if not self:
            return
        current, recorded = self.inputs(), inputs.of(connection, owner, owner_id)
        if _joined(recorded, current) != Inputs.loads(recorded) and recorded:
            recorded = inputs.of(connection, owner, owner_id, lock=True)
            inputs.store(connection, owner, owner_id, _joined(recorded, current).dumps())

    def _succeeds(self, identity: str) -> bool:
        """Whether one of its live functions has taken the name of that other one."""
        name = identity.rpartition("@")[0]
        return any(
            own != identity and own.rpartition("@")[0] == name for own in self.live_functions
        )

    def _do_labels_replay(self) -> bool:
        with suppress(InputError):
            costs = [self.domain.instance(x.state).replay(x.solution or "") for x in self._labels]
            pairs = zip(costs, self._labels, strict=True)
            return all(cost is not None and math.isclose(cost, x.cost or 0) for cost, x in pairs)
        return False

    def _trials(self) -> dict[str, float]:
        return {key: value for leaf in self._leaves for key, value in self._try(leaf).items()}

    def _try(self, leaf: Formula) -> dict[str, float]:
        """Its estimates that are repeatable. If it fails here, a job will say how."""
        estimates = Estimates(self.domain, [leaf], None, self.plugins)
        states = [label.state for label in self._labels]
        if space := self.domain.space:
            states = self.domain.sample(_TRIAL_SEED, 0, min(_TRIALS, space.size or _TRIALS))

        def values() -> list[float]:
            if space:
                return list(estimates(self.domain.instance(states[0]), space.read(states), leaf))
            instances = map(self.domain.instance, states)
            return [estimates(each, each.start[None], leaf)[0] for each in instances]

        if space and leaf.identity in self.live_functions:
            # One that cannot work at all is refused before it takes the name of one that did.
            estimates(self.domain.instance(states[0]), space.goal[None].repeat(2, axis=0), leaf)
        name = leaf.identity.partition("@")[0]
        with suppress(InputError):
            if (found := values()) == values():
                return {f"{name} for {s}": float(h) for s, h in zip(states, found, strict=True)}
        return {}


def retire(connection: Connection, experiment: Experiment) -> None:
    log.warning("note: the runs of %s are out of date, and are set aside", experiment.shown)
    catalog.retire_experiment(connection, experiment.id)


def _joined(recorded: str | None, current: Inputs) -> Inputs:
    """The inputs on record, with what a worker has read besides."""
    stored = Inputs.loads(recorded)
    if recorded is None and not current.is_self_contained:
        raise UnfitHostError(
            "this work began before hstar recorded what plug-ins read; "
            "run `hstar resume` with its --plugin FILE"
        )
    if stored.token != current.token:
        raise ChangedInputsError("the plug-in's data")
    if difference := stored.difference(current):
        raise ChangedInputsError(difference)
    return stored.including(current)
