"""Instances that were read or drawn once, as compressed blocks that can be read in any order."""

import json
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import IO, Any

from db.bulk import transposed
from db.storing import Columns
from pipeline.files.new_instance import NewInstance

BLOCK = 200
"""Instances in each block but the last. Stored blocks and stored digests both depend on it."""

Blocks = Callable[[int], bytes]
"""Gives a block by its place."""


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ends = file, array("Q", [0])

    def add(self, entries: Sequence[NewInstance]) -> None:
        self._ends.append(self._ends[-1] + self._file.write(packed(entries)))

    def block(self, place: int) -> bytes:
        self._file.seek(self._ends[place])
        return self._file.read(self._ends[place + 1] - self._ends[place])


def packed(entries: Sequence[NewInstance]) -> bytes:
    return zlib.compress(json.dumps(entries).encode(), 1)


def reader(blocks: Blocks) -> Callable[[Sequence[range]], Columns]:
    @lru_cache(1)
    def rows(block: int) -> Any:
        return json.loads(zlib.decompress(blocks(block)))

    def read(ranges: Sequence[range]) -> Columns:
        chosen = [rows(place // BLOCK)[place % BLOCK] for place in chain(*ranges)]
        return dict(zip(NewInstance._fields, transposed(chosen), strict=True))

    return read


def blocks_under(ranges: Iterable[range]) -> Iterator[int]:
    blocks = (range(each[0] // BLOCK, each[-1] // BLOCK + 1) for each in ranges)
    return (block for block, _ in groupby(chain.from_iterable(blocks)))
