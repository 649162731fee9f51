"""A dataset's instances, as a sequence that can be read from any position without holding it."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path

from db.storing import Columns
from pipeline.datasets import spool
from pipeline.errors import InputError
from pipeline.files.new_instance import MOST_INSTANCES, NewInstance
from pipeline.search.domain import Domain
from pipeline.search.space import Space
from pipeline.tables.capacity import require_disk

_FEW = 7
_READ_AT_ONCE = 1000
_LONGEST_SPELLED = 10**15


@dataclass(frozen=True)
class Source:
    domain: Domain
    kind: str
    """How the instances were chosen, with any settings that an extension must keep."""
    size: int
    read: Callable[[Sequence[range]], Columns]
    """Gives the instances at some ranges of places, which count from 0, by field of NewInstance."""
    seed: int | None = None
    sha256: str | None = None
    """A digest of the instances, where the settings alone do not determine them."""
    notes: tuple[str, ...] = ()
    """What a user of the data should know about how it was drawn."""
    blocks: spool.Blocks | None = None
    """What `read` reads, where the settings alone do not determine the instances."""

    def states(self, start: int, stop: int) -> Sequence[str]:
        return self.read([range(start, stop)])["state"]

    def entries(self, start: int, stop: int) -> Iterator[NewInstance]:
        columns = self.read([range(start, stop)])
        absent = [None] * len(columns["state"])
        return map(NewInstance, *(columns.get(name, absent) for name in NewInstance._fields))

    def states_from(self, first: int) -> Iterator[str]:
        for start in range(first, self.size, _READ_AT_ONCE):
            yield from self.states(start, min(start + _READ_AT_ONCE, self.size))

    def few(self) -> list[str]:
        """States from all along the sequence."""
        places = sorted({(self.size - 1) * n // _FEW for n in range(_FEW + 1)})
        return [self.states(place, place + 1)[0] for place in places]

    def digest_of_first(self, count: int) -> str:
        digest = hashlib.sha256()
        for start in range(0, count, spool.BLOCK):
            digest.update(_digested(self.entries(start, min(start + spool.BLOCK, count))))
        return digest.hexdigest()

    def without(self, *fields: str) -> "Source":
        """As if its files gave none of those fields."""

        def read(ranges: Sequence[range]) -> Columns:
            return {name: each for name, each in self.read(ranges).items() if name not in fields}

        bare = replace(self, read=read, blocks=None)
        return replace(bare, sha256=bare.digest_of_first(self.size))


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
        return Source(domain, "all", len(states), _reader(lambda start, stop: states[start:stop]))
    space, size = space_of(domain, "--all"), size_of(domain, "--all")
    if size > MOST_INSTANCES:
        count = f"{size:,}" if size < _LONGEST_SPELLED else f"about {Decimal(size):.2g}"
        raise InputError(
            f"the {domain.puzzle} puzzle has {count} states, and a dataset holds at most "
            f"{MOST_INSTANCES:,}; use --sample"
        )
    return Source(domain, "all", size, _reader(lambda *span: space.write(space.numbered(*span))))


def sample(domain: Domain, size: int, seed: int) -> Source:
    if domain.space and size > (domain.size or size):
        raise InputError(
            f"the {domain.puzzle} puzzle has only {domain.size:,} states, so {size:,} "
            "would repeat; use --all"
        )
    require_storable(size)
    domain.sample(seed, 0, 1)  # a plug-in that cannot sample fails here, before anything is stored
    return Source(domain, "sample", size, _reader(partial(domain.sample, seed)), seed)


def _digested(chunk: Iterable[NewInstance]) -> bytes:
    """Stored digests are of four fields, unless there is a solution. A file may be renamed."""
    fields = [each[:6] if each.given_solution else each[:4] for each in chunk]
    return f"{json.dumps(fields)}\n".encode()


def _reader(states: Callable[[int, int], list[str]]) -> Callable[[Sequence[range]], Columns]:
    """For instances that are states and nothing more."""
    return lambda ranges: {"state": [s for each in ranges for s in states(each.start, each.stop)]}


@contextmanager
def spooled(
    domain: Domain, kind: str, entries: Iterable[NewInstance], expected: int = 0
) -> Iterator[Source]:
    """Read all of `entries` to disk first, so that an error in the last leaves nothing stored."""
    entries = iter(entries)
    first = list(islice(entries, spool.BLOCK))
    room = expected * len(spool.packed(first)) // max(len(first), 1)
    require_disk(room, Path(tempfile.gettempdir()), f"drawing {expected:,} instances")
    with tempfile.TemporaryFile() as file:
        written, size, digest, chunk = spool.Spool(file), 0, hashlib.sha256(), first
        while chunk:
            written.add(chunk)
            digest.update(_digested(chunk))
            require_storable(size := size + len(chunk))
            chunk = list(islice(entries, spool.BLOCK))
        if not size:
            raise InputError("there are no instances to store")
        read = spool.reader(written.block)
        yield Source(domain, kind, size, read, sha256=digest.hexdigest(), blocks=written.block)
