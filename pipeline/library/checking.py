"""What `Store.check` returns."""

import json
from typing import Any

from pipeline.checks.outcome import CheckOutcome
from pipeline.errors import HstarError


class Check(dict[str, Any]):
    """What `hstar check --json` prints. It is empty if the check was left to workers."""

    def __init__(self, outcome: CheckOutcome | None) -> None:
        super().__init__(json.loads(json.dumps(outcome.as_json(), default=str)) if outcome else {})
        self._outcome = outcome

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    @property
    def outcome(self) -> CheckOutcome:
        if not self._outcome:
            raise HstarError("the check was detached; call again for its answer")
        return self._outcome

    @property
    def has_violations(self) -> bool:
        """Whether `hstar check` would exit with 1."""
        return self.outcome.has_violations
