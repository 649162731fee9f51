"""What the user says about how to read the files, and what hstar says that it read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.files.text import Line, fault, numbered_lines
from pipeline.text import plural, visible

_MOST_REPORTS = 6


class Hint(NamedTuple):
    """An option as on the command line, for the file of that name or else for every file."""

    option: str
    value: str
    file: str | None = None


class Reading:
    """One command's reading of all its files."""

    def __init__(self, hints: Sequence[Hint] = ()) -> None:
        self.hints, self.unused = hints, list(hints)
        self.reports: dict[Path, str] = {}

    def require_hints_used(self) -> None:
        for option, value, _ in self.unused:
            raise InputError(f"--{option} {value} applies to none of the files that were read")

    def summary(self) -> list[str]:
        """A line for each file."""
        lines = [visible(f"read {path.name}: {report}") for path, report in self.reports.items()]
        if len(lines) > _MOST_REPORTS:
            lines[_MOST_REPORTS - 1 :] = [f"read {len(lines) - _MOST_REPORTS + 1:,} more files"]
        return lines


class InputFile:
    def __init__(self, path: Path, reading: Reading | None = None) -> None:
        self.path, self.reading = path, reading or Reading()
        self.reading.reports.setdefault(path, "")  # in the order of opening
        self.passed_over = Counter[str]()
        """How many lines of each kind were not data."""
        self.facts: dict[str, str] = {}
        """Anything else that the report should say, by topic."""

    def hint(self, option: str, prefix: str = "") -> str | None:
        """What follows `prefix` in the option's value. One for this very file wins."""
        hints = [
            hint
            for file in (None, self.path.name)
            for hint in self.reading.hints
            if (hint.option, hint.file) == (option, file) and hint.value.startswith(prefix)
        ]
        self.reading.unused = [hint for hint in self.reading.unused if hint not in hints]
        return hints[-1].value.removeprefix(prefix) if hints else None

    def lines(self) -> Iterator[Line]:
        """Those that --lines leaves."""
        if not (span := self.hint("lines")):
            return numbered_lines(self.path)
        first, _, last = span.partition("-")
        after = (line for line in numbered_lines(self.path) if line[0] >= int(first))
        return (line for line in after if not last or line[0] <= int(last))

    def fault(self, line: int | None, reason: object) -> InputError:
        return fault(self.path, line, reason)

    def report(self, *facts: str) -> None:
        others = " and ".join(plural(n, kind) for kind, n in self.passed_over.items() if n)
        facts += (*self.facts.values(), others and f"passed over {others}")
        self.reading.reports[self.path] = "; ".join(filter(None, facts))
