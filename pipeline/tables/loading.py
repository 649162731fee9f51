"""From a table's file to a read-only array that has been checked where it lies."""

import math
from pathlib import Path
from typing import NamedTuple

from pipeline import host
from pipeline.errors import UnfitHostError
from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.tables import TableSpec
from pipeline.tables import capacity, file, shared


class SoundTable(NamedTuple):
    array: Array
    sha256: str


def load(path: Path, spec: TableSpec, patience: float, stop: StopFlag) -> SoundTable:
    try:
        is_shared = capacity.is_shared(spec)
        table = _shared(path, spec, patience, stop) if is_shared else _private(path, spec, stop)
    except (OSError, MemoryError) as error:
        reason = getattr(error, "strerror", "out of memory")
        raise UnfitHostError(f"cannot load table {spec.name} on {host.name()}: {reason}") from None
    table.array.flags.writeable = False  # also a private one, or kernels would be compiled for both
    return table


def _private(path: Path, spec: TableSpec, stop: StopFlag) -> SoundTable:
    capacity.require_memory(spec.needs().disk, f"table {spec.name}")
    array = spec.empty()
    return SoundTable(array, file.read(path, spec, [array], stop)[1])


def _shared(path: Path, spec: TableSpec, patience: float, stop: StopFlag) -> SoundTable:
    """A copy is named for the table and for the checksum in its file, which it was found to have.

    It holds the entries, and then the SHA-256 of the whole file.
    """
    checksum = file.stated_checksum(path, spec)
    shape, dtype = (model := spec.empty()).shape, model.dtype
    del model  # under `ulimit -v` there may be no room for both
    size, name = math.prod(shape) * dtype.itemsize, f"{file.identity(spec)}:{checksum.hex()}"
    copy = shared.find_or_claim(name, size + file.DIGEST_BYTES, patience, stop)
    if not copy.is_sealed:
        try:
            capacity.require_shared_memory(size, f"table {spec.name}")
            sha256 = file.fill(path, spec, copy.content[:size], checksum, copy.prepare, stop)
            copy.content[size:].data[: file.DIGEST_BYTES] = bytes.fromhex(sha256)
            copy.seal()
        except BaseException:
            copy.abandon()
            raise
    entries, digest = copy.content[:size], copy.content[size:][: file.DIGEST_BYTES]
    return SoundTable(entries.view(dtype).reshape(shape), digest.tobytes().hex())
