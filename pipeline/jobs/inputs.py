"""The inputs of users' code: all that a stored result depends on, beyond the code's own digest."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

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

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str | None) -> "Inputs":
        """Release 0.1.0 recorded nothing. Its results are good for code that reads nothing."""
        return cls(**json.loads(text or "{}"))
