"""How a call tells its user what is happening. The command line has a subclass."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.settings import Settings
from pipeline.text import visible_lines

if TYPE_CHECKING:
    from pipeline.library.bars import Bars


@dataclass(frozen=True)
class Display:
    shows_progress: bool = True

    def note(self, *messages: str) -> None:
        for message in messages:
            print(visible_lines(message), file=sys.stderr)

    def warn(self, warnings: Iterable[str]) -> None:
        self.note(*(f"warning: {warning}" for warning in warnings))

    def bars(self) -> "Bars":
        from pipeline.library.bars import Bars

        return Bars(are_shown=self.shows_progress)

    def will_wait(self, settings: Settings, names: Sequence[str]) -> None:
        """Jobs are queued for these datasets or tables, and Ctrl-C may come at any time."""

    def how_to(self, verb: str, settings: Settings, names: Sequence[str]) -> str:
        """What the user would type to `resume` or `retry` them, or to see their `status`."""
        return f"store.{verb}({repr(names[0]) if len(names) == 1 else ''})"
