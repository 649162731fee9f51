"""A dataset's instances, as a sequence that can be read from any position without holding it."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from db.bulk import transposed
from pipeline.errors import InputError
from pipeline.files.new_instance import MOST_INSTANCES, NewInstance
from pipeline.search.domain import Domain
from pipeline.search.space import Space
from pipeline.tables.capacity import require_disk

_CHUNK = 200
_FEW = 7
_LONGEST_SPELLED = 10**15

Columns = list[list[Any]]
"""A list for each field of a NewInstance."""


@dataclass(frozen=True)
class Source:
    domain: Domain
    kind: str
    """With the settings that an extension must keep."""
    size: int
    columns: Callable[[int, int], Columns]
    """The instances from one position, counted from 0, up to another."""
    seed: int | None = None
    sha256: str | None = None
    """Of the instances, where the settings alone do not determine them."""
    notes: tuple[str, ...] = ()
    """What a user of the data should know about how it was drawn."""

    def few(self) -> list[str]:
        """States from all along the sequence."""
        places = sorted({(self.size - 1) * n // _FEW for n in range(_FEW + 1)})
        return [self.columns(place, place + 1)[0][0] for place in places]


def space_of(domain: Domain, option: str) -> Space:
    if not domain.space:
        raise InputError(f"{option} is for puzzles, which the domain {domain.name} is not")
    return domain.space


def size_of(domain: Domain, option: str) -> int:
    if (size := space_of(domain, option).size) is None:
        raise InputError(
            f"{option} needs the number of states, and the identical pieces or ignored twists of "
            f"{domain.puzzle} put that out of reach; label a sample"
        )
    return size


def require_storable(size: int) -> None:
    if size > MOST_INSTANCES:
        raise InputError(f"a dataset holds at most {MOST_INSTANCES:,} instances, not {size:,}")


def every_state(domain: Domain) -> Source:
    if states := domain.every_state():
        return Source(domain, "all", len(states), lambda start, stop: _bare(states[start:stop]))
    space, size = space_of(domain, "--all"), size_of(domain, "--all")
    if size > MOST_INSTANCES:
        count = f"{size:,}" if size < _LONGEST_SPELLED else f"about {Decimal(size):.2g}"
        raise InputError(
            f"the {domain.puzzle} puzzle has {count} states, and a dataset holds at most "
            f"{MOST_INSTANCES:,}; use --sample"
        )

    def columns(start: int, stop: int) -> Columns:
        return _bare(space.write(space.numbered(start, stop)))

    return Source(domain, "all", size, columns)


def sample(domain: Domain, size: int, seed: int) -> Source:
    if domain.space and size > (domain.size or size):
        raise InputError(
            f"the {domain.puzzle} puzzle has only {domain.size:,} states, so {size:,} "
            "would repeat; use --all"
        )
    require_storable(size)
    domain.sample(seed, 0, 1)  # a plug-in that cannot sample fails here, before anything is stored
    return Source(domain, "sample", size, lambda a, b: _bare(domain.sample(seed, a, b)), seed)


def without(source: Source, *fields: str) -> Source:
    """As if its files gave none of those."""

    def columns(start: int, stop: int) -> Columns:
        named = zip(NewInstance._fields, source.columns(start, stop), strict=True)
        return [[None] * len(values) if name in fields else values for name, values in named]

    return replace(source, columns=columns, sha256=digest_of_first(source.size, columns))


def digest_of_first(size: int, columns: Callable[[int, int], Columns]) -> str:
    digest = hashlib.sha256()
    for start in range(0, size, _CHUNK):
        rows = zip(*columns(start, min(start + _CHUNK, size)), strict=True)
        digest.update(_digested(map(NewInstance._make, rows)))
    return digest.hexdigest()


def _digested(chunk: Iterable[NewInstance]) -> bytes:
    """Stored digests are of four fields, unless there is a solution. A file may be renamed."""
    return _line([each[:6] if each.given_solution else each[:4] for each in chunk])


def _line(chunk: Sequence[Sequence[Any]]) -> bytes:
    return f"{json.dumps(chunk)}\n".encode()


def _bare(states: list[str]) -> Columns:
    return [states, *([None] * len(states) for _ in NewInstance._fields[1:])]


@contextmanager
def spooled(
    domain: Domain, kind: str, entries: Iterable[NewInstance], expected: int = 0
) -> Iterator[Source]:
    """Read all of `entries` to disk first, so that an error in the last leaves nothing stored."""
    entries = iter(entries)
    first = list(islice(entries, _CHUNK))
    size = expected * len(json.dumps(first)) // max(len(first), 1)
    require_disk(size, Path(tempfile.gettempdir()), f"drawing {expected:,} instances")
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file, chain(first, entries))
        if not spool.size:
            raise InputError("there are no instances to store")
        yield Source(domain, kind, spool.size, spool.columns, sha256=spool.sha256)


class _Spool:
    """A line of JSON for each _CHUNK entries."""

    _position: int
    _rows: Iterator[list[Any]]

    def __init__(self, file: IO[bytes], entries: Iterator[NewInstance]) -> None:
        self._file, self.size, digest = file, 0, hashlib.sha256()
        while chunk := list(islice(entries, _CHUNK)):
            file.write(_line(chunk))
            digest.update(_digested(chunk))
            self.size += len(chunk)
            require_storable(self.size)
        self.sha256 = digest.hexdigest()
        self._rewind()

    def columns(self, start: int, stop: int) -> Columns:
        if start < self._position:
            self._rewind()
        rows = islice(self._rows, start - self._position, stop - self._position)
        self._position = stop
        return transposed(list(rows))

    def _rewind(self) -> None:
        self._file.seek(0)
        self._position = 0
        self._rows = (row for line in self._file for row in json.loads(line))
