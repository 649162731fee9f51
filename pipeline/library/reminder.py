"""Tell someone who waits on a search with no limit that there are limits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from pipeline.search.kernel_cache import is_compiling

# Longer than a job goes without saving results, so that steady work never looks stuck.
_PATIENCE_SECONDS = 7


@dataclass
class LimitReminder:
    say: Callable[[str], None]
    is_needed: bool
    _finished: int | None = field(default=None, init=False)
    _since: float = field(default=0.0, init=False)

    def observe(self, finished: int, *, is_searching: bool) -> None:
        """Speaks once, when searching has gone on for a while and no instance has finished."""
        if not self.is_needed:
            return
        if finished != self._finished or not is_searching or is_compiling():
            self._finished, self._since = finished, monotonic()
        elif monotonic() - self._since > _PATIENCE_SECONDS:
            self.is_needed = False
            self.say(
                "note: this search has no limit, however long an instance takes. To give up on one "
                "in time, press Ctrl-C and ask again with --max-seconds or --max-nodes."
            )
