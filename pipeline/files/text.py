"""A file's bytes and lines, gzipped or not, and errors that say where."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from pipeline.errors import InputError

LONGEST_LINE = 1 << 20
MOST_BYTES = 64 << 20
MOST_TITLE_ROWS = 20
CONTENT = re.compile(r'[^\s,;"]')
_GZIP_SIGNATURE = b"\x1f\x8b"
_CODE_FENCE = re.compile(r"```\w*\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL)!)")

Line = tuple[int, str]
Case = tuple[str, float | None]
"""A state, and the cost or profit that its file expects."""


class Row(NamedTuple):
    line: int
    cells: list[str]


@contextmanager
def located(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise fault(path, line, str(error)) from None


def fault(path: Path, line: int | None, reason: object, unit: str = "line") -> InputError:
    return InputError(f"{path}, {unit} {line}: {reason}" if line else f"{path}: {reason}")


def plain_name(path: Path) -> Path:
    """The name that the file had before it was compressed."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


@contextmanager
def opened_bytes(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            is_gzipped = file.peek().startswith(_GZIP_SIGNATURE)
            yield gzip.GzipFile(fileobj=file) if is_gzipped else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise fault(path, None, f"not a sound gzip file: {error}") from None
    except OSError as error:
        raise fault(path, None, error.strerror) from None


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        with opened_bytes(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
            yield text
    except UnicodeDecodeError:
        raise fault(path, None, "not UTF-8 text; save it as UTF-8") from None


def numbered_lines(path: Path) -> Iterator[Line]:
    """A stream, which never holds more of a line than the limit."""
    with opened(path) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise fault(path, number, f"longer than the limit of {LONGEST_LINE:,} characters")
            if "\0" in line:
                raise fault(path, number, "holds a NUL, so it is not UTF-8 text; save it as UTF-8")
            if line[0] == "`" and _CODE_FENCE.fullmatch(line):
                continue
            if line[0] == "#" and (error := _SPREADSHEET_ERROR.match(line)):
                raise fault(path, number, f"{error[0]} is a spreadsheet's error, not a comment")
            yield number, line


def held(path: Path, stream: Iterator[Line]) -> list[Line]:
    """The lines of a file that must be in memory all at once, without their ends."""
    found, size = [], 0
    for number, line in stream:
        if (size := size + len(line)) > MOST_BYTES:
            raise fault(path, None, f"larger than the limit of {MOST_BYTES >> 20} MB")
        found.append((number, line.removesuffix("\n")))
    if not any(CONTENT.search(line) for _, line in found):
        raise fault(path, None, "the file is empty")
    return found


def lines(path: Path) -> list[Line]:
    """Those that are neither empty nor comments, for formats in which no data begins with #."""
    filled = (each for each in numbered_lines(path) if CONTENT.search(each[1]))
    return held(path, (each for each in filled if not each[1].lstrip().startswith("#")))
