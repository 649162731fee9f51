"""The inputs of users' code: all that a stored result depends on, beyond the code's own digest."""

import hashlib
import json
import math
import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace

from pipeline.search.plugins.outline import Outline

_TRIAL_TOLERANCE = 1e-3
"""A model's values differ about this much between one kind of processor and another."""


@dataclass(frozen=True)
class Inputs:
    files: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """By plug-in and name, each file's SHA-256, or None for one that was looked for in vain."""
    blind_spot: str | None = None
    """Why `files` may not be all. Results are then never used by a later command."""
    trials: dict[str, float] = field(default_factory=dict)
    """A few estimates. They prove nothing, but expose a worker that has another model."""
    at_load: Sequence[str] = ()
    """The digests of the files that were read before any search, in ascending order."""
    loaded_at: float = 0.0
    """When the command loaded the code, by the database's clock."""
    token: str | None = None
    """New whenever a command replaces the inputs, so that workers load the code again."""
    outline: Outline | None = None
    """The outline of a domain's file, by which to know its rules after an edit."""
    is_outdated: bool = False
    """Whether some of the results came from a heuristic that has since been edited."""

    @property
    def tag(self) -> str | None:
        """A short name for the data, if there is any."""
        return (
            hashlib.sha256("".join(self.at_load).encode()).hexdigest()[:8] if self.at_load else None
        )

    @property
    def is_self_contained(self) -> bool:
        return not (self.blind_spot or any(self.files.values()))

    def difference(self, other: "Inputs") -> str | None:
        """Something that is known to differ between the two."""
        for plugin, files in self.files.items():
            for name, digest in files.items():
                if other.files.get(plugin, {}).get(name, digest) != digest:
                    return f"{name}, which {plugin.rpartition('@')[0]} reads,"
        for name, value in self.trials.items():
            theirs = other.trials.get(name, value)
            if not math.isclose(value, theirs, rel_tol=_TRIAL_TOLERANCE, abs_tol=_TRIAL_TOLERANCE):
                return f"the estimate of {name}"
        return None

    def including(self, other: "Inputs") -> "Inputs":
        plugins = self.files | other.files
        files = {name: self.files.get(name, {}) | other.files.get(name, {}) for name in plugins}
        return replace(self, files=files, blind_spot=self.blind_spot or other.blind_spot)

    def carried_to(
        self, version: str, outline: Outline | None, edited: Collection[str]
    ) -> "Inputs":
        """The same data, as read by another version of a domain's file."""
        trials = {key: h for key, h in self.trials.items() if key.split()[0] not in edited}
        files = {version: {name: d for read in self.files.values() for name, d in read.items()}}
        return replace(
            self, files=files, trials=trials, outline=outline, token=secrets.token_hex(8)
        )

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str | None) -> "Inputs":
        """Release 0.1.0 recorded nothing. Its results are good for code that reads nothing."""
        stored = cls(**json.loads(text or "{}"))
        return replace(stored, outline=stored.outline and Outline(*stored.outline))
