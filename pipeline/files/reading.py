"""A command's files: their text, what the user says about them, and what hstar says it read."""

import gzip
import io
import re
import shutil
import sys
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple, TextIO

from pipeline.errors import InputError
from pipeline.text import plural, visible

LONGEST_LINE = 1 << 20
MOST_BYTES = 64 << 20
MOST_TITLE_ROWS = 20
SAMPLE_ROWS = 100
_MOST_REPORTS = 6

CONTENT = re.compile(r'[^\s,;"]')
FILLER = re.compile(r'[\s,;|"]*+(sep=.?|(?=.*(---|===))[-=|:+ ]*+)?\s*')
"""An empty row, a ruled line, or a spreadsheet's note of its delimiter."""
REMARK = re.compile(r'\s*"?([#%]+(\s|$)|%%)')
"""Surely a comment, where `#2` may be a name."""
_CODE_FENCE = re.compile(r"```\w*\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL)!)")
_GZIP_SIGNATURE = b"\x1f\x8b"

Line = tuple[int, str]
Row = tuple[int, list[str]]
"""A line's number, and its cells."""


class FileError(InputError):
    """An error whose message already names its file and line."""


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
        self.has_several_sources = False
        """Whether the instances come from more than one file."""
        self.copies = ExitStack()
        """Temporary copies of pipes, since readers look ahead and some formats need to seek."""

    def files(self, paths: Iterable[Path]) -> Iterator["InputFile"]:
        return (InputFile(path, self) for path in paths)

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
    """A file, a pipe, or `-` for standard input. It may be gzipped."""

    def __init__(self, path: Path, reading: Reading | None = None) -> None:
        is_standard, self.reading = path == Path("-"), reading or Reading()
        self.path = Path("standard input") if is_standard else path
        self.name = "stdin" if is_standard else path.name
        self.suffix = plain_name(path).suffix.lower()
        self.is_plain_text = True
        """True until it is found to be JSON, NumPy or Parquet."""
        self.unit = "line"
        """What an error calls a position in it: a line, a row or an item."""
        self.passed_over = Counter[str]()
        """How many lines of each kind were not data."""
        self.facts: dict[str, str] = {}
        """Anything else that the report should say, by topic."""
        if is_standard and self.path in self.reading.reports:
            raise InputError("standard input can be read only once")
        self.reading.reports.setdefault(self.path, "")  # in the order of opening
        self._source = path
        if is_standard or (path.exists() and not path.is_file()):
            with nullcontext(sys.stdin.buffer) if is_standard else self.binary() as stream:
                self.read_from_copy(stream)

    def read_from_copy(self, stream: Any) -> None:
        copy = self.reading.copies.enter_context(NamedTemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        copy.flush()
        self._source = Path(copy.name)

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with self._source.open("rb") as file:
                is_gzipped = file.peek().startswith(_GZIP_SIGNATURE)
                yield gzip.GzipFile(fileobj=file) if is_gzipped else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.fault(None, f"not a sound gzip file: {error}") from None
        except OSError as error:
            raise self.fault(None, error.strerror) from None
        except UnicodeDecodeError:
            raise self.fault(None, "not UTF-8 text; save it as UTF-8") from None

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        with self.binary() as file, io.TextIOWrapper(file, "utf-8-sig") as text:
            yield text

    def lines(self) -> Iterator[Line]:
        """The numbered lines that --lines selects. One that is too long is refused unread."""
        first, _, last = (self.hint("lines") or "1-").partition("-")
        with self.text() as text:
            lines = enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1)
            for number, line in islice(lines, max(int(first) - 1, 0), int(last) if last else None):
                if len(line) > LONGEST_LINE:
                    raise self.fault(
                        number, f"longer than the limit of {LONGEST_LINE:,} characters"
                    )
                if "\0" in line:
                    raise self.fault(number, "a NUL is not UTF-8 text; save it as UTF-8")
                if line[0] == "#" and (error := _SPREADSHEET_ERROR.match(line)):
                    raise self.fault(number, f"{error[0]} is a spreadsheet's error, not a comment")
                if line[0] != "`" or not _CODE_FENCE.fullmatch(line):
                    yield number, line

    @cached_property
    def head(self) -> list[Line]:
        """The first lines that are not filler, with only the end of each long comment."""
        filled = (line for line in self.lines() if not FILLER.fullmatch(line[1]))
        runs = groupby(filled, lambda line: bool(REMARK.match(line[1])))
        kept = (deque(run, MOST_TITLE_ROWS) if is_remark else run for is_remark, run in runs)
        return list(islice(chain.from_iterable(kept), SAMPLE_ROWS))

    @cached_property
    def sample(self) -> dict[int, str]:
        """The head without its remarks, by line."""
        return {number: line for number, line in self.head if not REMARK.match(line)}

    def all_lines(self) -> list[Line]:
        """The lines without their newlines, for a format that must be in memory all at once."""
        found, size = [], 0
        for number, line in self.lines():
            if (size := size + len(line)) > MOST_BYTES:
                raise self.fault(None, f"larger than the limit of {MOST_BYTES >> 20} MB")
            found.append((number, line.removesuffix("\n")))
        if not any(CONTENT.search(line) for _, line in found):
            raise self.fault(None, "the file is empty")
        return found

    def matches(self, row: str, other: str, expected: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The lines that match `row`. Any that match `other` are skipped, and the rest refused."""
        match_row = re.compile(row).fullmatch
        for number, line in self.lines():
            if match := match_row(line):
                yield number, match
            elif CONTENT.search(line) and not re.match(other, line):
                raise self.fault(number, f"expected {expected}")

    def hint(self, option: str, prefix: str = "") -> str | None:
        """What follows `prefix` in the option's value. One for this very file wins."""
        hints = [
            hint
            for file in (None, self.name)
            for hint in self.reading.hints
            if (hint.option, hint.file) == (option, file) and hint.value.startswith(prefix)
        ]
        self.reading.unused = [hint for hint in self.reading.unused if hint not in hints]
        return hints[-1].value.removeprefix(prefix) if hints else None

    def fault(self, line: int | None, reason: object) -> InputError:
        if isinstance(reason, FileError):
            return reason
        return FileError(f"{self.path}{f', {self.unit} {line}' if line else ''}: {reason}")

    @contextmanager
    def at(self, line: int | None = None) -> Iterator[None]:
        """Makes any InputError say where it is."""
        try:
            yield
        except InputError as error:
            raise self.fault(line, error) from None

    def report(self, *facts: str) -> None:
        others = " and ".join(plural(n, kind) for kind, n in self.passed_over.items() if n)
        facts += (*self.facts.values(), others and f"passed over {others}")
        self.reading.reports[self.path] = "; ".join(filter(None, facts))


def plain_name(path: Path) -> Path:
    """The name that the file had before it was compressed."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)
