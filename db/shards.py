"""Which numbers a shard has, and which shards a store has.

Numbers are dealt in rounds, each of which gives every shard one range of consecutive numbers.
Each round begins with a random shard, or a source that cycles through its depths would give one
shard all the deep states. Ranges begin as single numbers, so that small shards are equally big.
They grow as the rounds go by, because a range is drawn and stored almost as fast as one number.

    shard 1/3   1 . . . 5 . 7 . .
    shard 2/3   . 2 . . . 6 . 8 .
    shard 3/3   . . 3 4 . . . . 9

The deal does not depend on the dataset's size, so an extension only adds to each shard. Shards
from different releases must fit together, so it can never change.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update

from db.bulk import insert_if_absent
from db.ranges import consecutive, spell
from db.records import Dataset, fetch
from db.schema.shards import shards

_ROUNDS_TO_DOUBLE = 256
_LONGEST_RANGE = 1024
_MOST_NAMED = 50


class Shard(NamedTuple):
    part: int
    """From 1."""
    parts: int

    def __str__(self) -> str:
        return f"{self.part}/{self.parts}"

    def ranges(self, start: int, stop: int) -> Iterator[range]:
        """The shard's places from `start` up to `stop`. A place is an instance's number less 1."""
        if self.parts == 1:
            yield from filter(None, [range(start, stop)])
            return
        begin, length = 0, 1
        while begin < stop:
            width = length * self.parts
            end = stop if length == _LONGEST_RANGE else min(stop, begin + _ROUNDS_TO_DOUBLE * width)
            for round_start in range(max(begin, start - (start - begin) % width), end, width):
                first = round_start + (self.part - 1 + _rotation(round_start)) % self.parts * length
                if own := range(max(first, start), min(first + length, stop)):
                    yield own
            begin, length = end, 2 * length

    def size(self, total: int) -> int:
        """How many of a dataset's `total` instances the shard has."""
        return sum(map(len, self.ranges(0, total)))


WHOLE = Shard(1, 1)


def _rotation(round_start: int) -> int:
    return round_start and int.from_bytes(hashlib.sha256(b"%d" % round_start).digest()[:8])


class StoredShard(NamedTuple):
    """How much of one shard a store has. It is a row of `shards`."""

    part: int
    parts: int
    reached: int
    """The shard's instances up to this number are all stored."""
    wanted: int
    """The number up to which `label` was to store them here, or 0 if they came by a merge."""

    @property
    def shard(self) -> Shard:
        return Shard(self.part, self.parts)


def recorded(connection: Connection, dataset_id: int) -> list[StoredShard]:
    query = select(shards).where(shards.c.dataset_id == dataset_id)
    return fetch(connection, StoredShard, query.order_by(shards.c.parts, shards.c.part))


def as_one_shard(dataset: Dataset) -> StoredShard:
    """A dataset with no shard on record has every number up to `stored`, as if it were one."""
    return StoredShard(*WHOLE, dataset.stored, dataset.size)


def unfinished(connection: Connection, dataset: Dataset) -> list[StoredShard]:
    """The shards that a `label` has begun to store here, and has not finished storing."""
    stored_shards = recorded(connection, dataset.id) or [as_one_shard(dataset)]
    return [each for each in stored_shards if each.reached < each.wanted]


def reached(connection: Connection, dataset: Dataset, shard: Shard) -> int:
    """The number up to which the shard's instances are all stored."""
    if not dataset.lacks:
        return dataset.stored
    found = connection.scalar(select(shards.c.reached).where(*_row(dataset, shard)))
    return max(found or 0, dataset.shown)


def record(
    connection: Connection, dataset: Dataset, shard: Shard, reached: int = 0, wanted: int = 0
) -> None:
    """Note the shard's progress, which never falls. The caller has locked the dataset."""
    if dataset.is_whole:
        return
    stored_shards = [StoredShard(*shard, reached, wanted)]
    if not dataset.lacks and dataset.stored > dataset.shown:
        # It was cut off, and `resume` is still to complete it.
        stored_shards.append(as_one_shard(dataset))
    for each in stored_shards:
        insert_if_absent(connection, shards, dataset_id=dataset.id, **each._asdict())
        own = update(shards).where(*_row(dataset, each.shard))
        for column, value in ((shards.c.reached, each.reached), (shards.c.wanted, each.wanted)):
            connection.execute(own.where(column < value).values({column: value}))


def forget(connection: Connection, dataset_id: int) -> None:
    connection.execute(delete(shards).where(shards.c.dataset_id == dataset_id))


def lacking(stored_shards: Sequence[StoredShard], size: int) -> str:
    """Such as "shards 2,5-7 of 8". Shards of any one number will do, so it names each choice."""
    choices = []
    for parts in sorted({each.parts for each in stored_shards} - {1}):
        held = {each.part for each in stored_shards if each.parts == parts and each.reached >= size}
        # With more shards than instances, the last ones are empty.
        if missing := [part for part in range(1, min(parts, size) + 1) if part not in held]:
            choices.append(f"shard{'s' * (len(missing) > 1)} {_spelled(missing)} of {parts}")
    return ", or else ".join(choices) or "the rest of the store that it came from"


def _spelled(numbers: Sequence[int]) -> str:
    words = list(map(spell, consecutive(numbers)))
    return ",".join(words[:_MOST_NAMED]) + " and others" * (len(words) > _MOST_NAMED)


def _row(dataset: Dataset, shard: Shard) -> list[ColumnElement[bool]]:
    own = shards.c.dataset_id == dataset.id
    return [own, shards.c.part == shard.part, shards.c.parts == shard.parts]
