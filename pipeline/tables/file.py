"""The table file: a line of JSON, the bytes of an array, then the SHA-256 of both.

A checkpoint has the same form, with several arrays. A file is written under a temporary name and
renamed, and read into private memory before it is checked, so no later change to it can reach a
search.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.search.arrays import Array
from pipeline.search.tables import TableSpec

FORMAT_VERSION = 1

_LONGEST_HEADER = 4 << 20
_DIGEST_BYTES = hashlib.sha256().digest_size


class DamagedFileError(Exception):
    """Its message completes the sentence "The file ..."."""


def write(path: Path, spec: TableSpec, arrays: Sequence[Array], **extra: Any) -> str:
    """Returns the SHA-256 of the whole file."""
    header = json.dumps(_header(spec) | extra).encode() + b"\n"
    digest = _digest(header, arrays)
    trailer = digest.digest()
    write_atomically(path, [header, *(array.data for array in arrays), trailer])
    digest.update(trailer)
    return digest.hexdigest()


def read(path: Path, spec: TableSpec, arrays: Sequence[Array]) -> tuple[dict[str, Any], str]:
    """Fill as many of `arrays` as the file holds. Returns its header and its SHA-256."""
    try:
        with path.open("rb") as file:
            line = file.readline(_LONGEST_HEADER)
            room = os.fstat(file.fileno()).st_size - len(line) - _DIGEST_BYTES
            arrays = arrays[: max(1, room // arrays[0].nbytes)]
            are_full = all(file.readinto(array.data) == array.nbytes for array in arrays)
            trailer = file.read(_DIGEST_BYTES + 1)
    except OSError as error:
        raise DamagedFileError(f"cannot be read: {error.strerror}") from None
    if not are_full or len(trailer) != _DIGEST_BYTES:
        raise DamagedFileError("has the wrong size")
    digest = _digest(line, arrays)
    if digest.digest() != trailer:
        raise DamagedFileError("does not match its checksum")
    header = json.loads(line)
    if any(header.get(key) != value for key, value in _header(spec).items()):
        raise DamagedFileError("holds another table, or another version of the format")
    digest.update(trailer)
    return header, digest.hexdigest()


def header_of(path: Path) -> str | None:
    """Unchecked, and None if it is not JSON."""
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


def _digest(header: bytes, arrays: Sequence[Array]) -> "hashlib._Hash":
    digest = hashlib.sha256(header)
    for array in arrays:
        digest.update(array.data)
    return digest


def _header(spec: TableSpec) -> dict[str, Any]:
    return {"format": "hstar pattern database", "version": FORMAT_VERSION, **spec.header()}
