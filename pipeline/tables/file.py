"""The table file: a line of JSON, the bytes of an array, then the SHA-256 of both.

A checkpoint has the same form, with several arrays. A file is written under a temporary name and
renamed. It is never mapped, but copied into memory and checked there, so no later change to it can
reach a search. All of this goes a part at a time, and one part is hashed while the next is moved.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.tables import TableSpec

FORMAT_VERSION = 1
DIGEST_BYTES = hashlib.sha256().digest_size

_LONGEST_HEADER = 4 << 20
_PART_BYTES = 4 << 20
"""A whole number of huge pages."""


class DamagedFileError(Exception):
    """Its message completes the sentence "The file ..."."""


class _Opened(NamedTuple):
    """A file that stands at its first entry."""

    file: BufferedReader
    line: bytes
    size: int
    """The bytes of its entries, between the header and the checksum."""
    checksum: bytes


def write(path: Path, spec: TableSpec, arrays: Sequence[Array], **extra: Any) -> str:
    """Returns the SHA-256 of the whole file."""
    line = json.dumps(_header(spec) | extra).encode() + b"\n"
    digest = hashlib.sha256(line)

    def trailer() -> Iterator[bytes]:
        yield digest.digest()

    entries = (part.data for part in _hashed(_parts_of(arrays), digest))
    write_atomically(path, chain([line], entries, trailer()))
    digest.update(digest.digest())
    return digest.hexdigest()


def read(
    path: Path, spec: TableSpec, arrays: Sequence[Array], stop: StopFlag | None = None
) -> tuple[dict[str, Any], str]:
    """Fill as many of `arrays` as the file holds. Returns its header and its SHA-256."""
    with _opened(path) as opened:
        arrays = arrays[: max(1, opened.size // arrays[0].nbytes)]
        _require_size(opened, sum(array.nbytes for array in arrays))
        sha256 = _read_into(_parts_of(arrays), opened, stop or StopFlag())
        return _require_header(opened, spec), sha256


def fill(
    path: Path,
    spec: TableSpec,
    entries: Array,
    checksum: bytes,
    prepare: Callable[[Array], None],
    stop: StopFlag,
) -> str:
    """Read entries that must have that checksum, and `prepare` each part of their memory first."""

    def prepared() -> Iterator[Array]:
        for part in _parts_of([entries]):
            prepare(part)
            yield part

    with _opened(path) as opened:
        _require_size(opened, entries.nbytes)
        _require_header(opened, spec)
        return _read_into(prepared(), opened._replace(checksum=checksum), stop)


def check(path: Path, spec: TableSpec, stop: StopFlag) -> str:
    """Read a file of any size, and keep nothing. Returns its SHA-256."""
    with _opened(path) as opened:
        buffers, starts = np.empty((2, _PART_BYTES), np.uint8), range(0, opened.size, _PART_BYTES)
        by_turns = (buffers[n % 2, : opened.size - start] for n, start in enumerate(starts))
        sha256 = _read_into(by_turns, opened, stop)
        _require_header(opened, spec)
        return sha256


def stated_checksum(path: Path, spec: TableSpec) -> bytes:
    """The trailer, which the entries have yet to be checked against."""
    with _opened(path) as opened:
        _require_header(opened, spec)
        return opened.checksum


def identity(spec: TableSpec) -> str:
    """Equal for tables whose files have the same header."""
    return hashlib.sha256(json.dumps(_header(spec)).encode()).hexdigest()


def header_of(path: Path) -> str | None:
    """A file's first line, unchecked, or None if that is no JSON object."""
    with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
        return json.dumps({**json.loads(file.readline(_LONGEST_HEADER))})
    return None


def write_atomically(path: Path, pieces: Iterable[bytes | memoryview]) -> None:
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_in_parts(path: Path, size: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(size), b"")


@contextmanager
def _opened(path: Path) -> Iterator[_Opened]:
    try:
        with path.open("rb") as file:
            line = file.readline(_LONGEST_HEADER)
            if (size := os.fstat(file.fileno()).st_size - len(line) - DIGEST_BYTES) < 0:
                raise DamagedFileError("has the wrong size")
            yield _Opened(file, line, size, os.pread(file.fileno(), DIGEST_BYTES, len(line) + size))
    except OSError as error:
        raise DamagedFileError(f"cannot be read: {error.strerror}") from None


def _read_into(parts: Iterable[Array], opened: _Opened, stop: StopFlag) -> str:
    def filled() -> Iterator[Array]:
        for part in parts:
            if opened.file.readinto(part.data) != part.nbytes:
                raise DamagedFileError("has the wrong size")
            yield part
            stop.raise_if_set()

    digest = hashlib.sha256(opened.line)
    for _ in _hashed(filled(), digest):
        pass
    if digest.digest() != opened.checksum:
        raise DamagedFileError("does not match its checksum")
    digest.update(opened.checksum)
    return digest.hexdigest()


def _hashed(parts: Iterable[Array], digest: "hashlib._Hash") -> Iterator[Array]:
    """Each part is hashed on a second thread, and is done with before the next is yielded."""
    with ThreadPoolExecutor(1) as hasher:
        hashing = hasher.submit(digest.update, b"")
        for part in parts:
            hashing.result()
            hashing = hasher.submit(digest.update, part.data)
            yield part
        hashing.result()


def _parts_of(arrays: Sequence[Array]) -> Iterator[Array]:
    for array in arrays:
        flat = np.frombuffer(array.data, np.uint8)
        yield from (flat[start:][:_PART_BYTES] for start in range(0, len(flat), _PART_BYTES))


def _require_size(opened: _Opened, size: int) -> None:
    if opened.size != size:
        raise DamagedFileError("has the wrong size")


def _require_header(opened: _Opened, spec: TableSpec) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        header = {**json.loads(opened.line)}
        if all(header.get(key) == value for key, value in _header(spec).items()):
            return header
    raise DamagedFileError("holds another table, or another version of the format")


def _header(spec: TableSpec) -> dict[str, Any]:
    return {"format": "hstar pattern database", "version": FORMAT_VERSION, **spec.header()}
