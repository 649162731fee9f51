"""Add instances to a dataset. Any number of commands may do so at once, and be killed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Select,
    any_,
    bindparam,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)
from sqlalchemy.types import NullType

from db import catalog, shards
from db.bulk import insert_columns
from db.errors import StoreError
from db.ranges import consecutive
from db.records import Dataset
from db.schema.data import datasets, instances
from db.schema.shards import spooled_blocks
from db.shards import WHOLE, Shard

Columns = Mapping[str, Sequence[Any]]
"""Some rows, as a sequence of values for each column."""

_SHORTEST_RANGE = 200
"""A query for each range of numbers pays only if they are this long on average."""


def lock(connection: Connection, dataset_id: int) -> Dataset:
    """The dataset as it is now. No other command can add to it until the transaction ends."""
    own = select(datasets.c.id).where(datasets.c.id == dataset_id)
    if not connection.scalar(own.with_for_update(key_share=True)):
        raise StoreError("the dataset was removed while it was being stored")
    return catalog.dataset_by_id(connection, dataset_id)


def append(
    connection: Connection, dataset_id: int, shard: Shard, places: range, columns: Columns
) -> int:
    """Add the shard's instances at `places`, if they are its next. Returns how far it has got.

    Two producers of one shard can therefore take turns, and either can finish the other's work.
    """
    dataset = lock(connection, dataset_id)
    if (reached := shards.reached(connection, dataset, shard)) != places.start:
        return reached
    if dataset.lacks or shard != WHOLE:
        shards.record(connection, dataset, shard, reached=places.stop)
        held = {row[0] for row in held_among(connection, dataset_id, columns["number"])}
        columns = where(columns, [number not in held for number in columns["number"]])
        # They may fall within the ranges of jobs that exist.
        labelling = catalog.labelling_of(connection, dataset_id)
        catalog.change_experiment(connection, labelling.id, planned=0)
    add(connection, dataset, columns)
    if not shards.unfinished(connection, catalog.dataset_by_id(connection, dataset_id)):
        _drop_blocks(connection, dataset_id)
    return places.stop


def add(connection: Connection, dataset: Dataset, columns: Columns) -> None:
    """Add instances that the locked dataset lacks. Once it is whole, the views show it."""
    if not (count := len(columns["number"])):
        return
    insert_columns(connection, instances, columns, dataset_id=dataset.id)
    own = update(datasets).where(datasets.c.id == dataset.id)
    connection.execute(own.values(stored=dataset.stored + count))
    if dataset.stored + count == dataset.size:
        catalog.show_instances(connection, dataset.id, dataset.size)
        shards.forget(connection, dataset.id)
        _drop_blocks(connection, dataset.id)


def held_among(
    connection: Connection, dataset_id: int, numbers: Sequence[int], *names: str
) -> Sequence[Sequence[Any]]:
    """The number and the columns `names` of each of these instances that is stored."""
    query = select(*instances.c["number", *names]).where(instances.c.dataset_id == dataset_id)
    return rows_among(connection, query, instances.c.number, numbers)


def rows_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    key: Column[int],
    numbers: Sequence[int],
) -> Sequence[Sequence[Any]]:
    """The query's rows whose `key` is one of the ascending `numbers`."""
    ranges = consecutive(numbers)
    if len(ranges) * _SHORTEST_RANGE >= len(numbers):
        return connection.execute(query.where(among(connection, key, numbers))).all()
    in_range = query.where(key.between(bindparam("first"), bindparam("last")))
    spans = ({"first": each[0], "last": each[-1]} for each in ranges)
    return [row for span in spans for row in connection.execute(in_range, span)]


def among(
    connection: Connection, column: ColumnElement[int], numbers: Iterable[int]
) -> ColumnElement[bool]:
    """`in_` with one parameter for all the numbers, which is several times quicker."""
    listed = json.dumps(list(numbers))
    if connection.dialect.name == "sqlite":
        return column.in_(select(func.json_each(listed).table_valued("value").c.value))
    from sqlalchemy.dialects.postgresql import ARRAY, BIGINT

    # With no type of its own it is a constant. As text, it would be parsed again for every row.
    return column == any_(literal(f"{{{listed[1:-1]}}}", NullType()).cast(ARRAY(BIGINT)))


def where(columns: Columns, chosen: Sequence[bool]) -> Columns:
    """Only the chosen rows."""
    if all(chosen):
        return columns
    return {name: list(compress(values, chosen)) for name, values in columns.items()}


def kept_blocks(connection: Connection, dataset_id: int) -> set[int]:
    """Instances that cannot be drawn again are kept in blocks, until all of them are stored."""
    query = select(spooled_blocks.c.block).where(spooled_blocks.c.dataset_id == dataset_id)
    return set(connection.scalars(query))


def keep_blocks(
    connection: Connection, dataset_id: int, blocks: Sequence[tuple[int, bytes]]
) -> None:
    rows = [{"dataset_id": dataset_id, "block": block, "data": data} for block, data in blocks]
    connection.execute(insert(spooled_blocks), rows)


def kept_block(connection: Connection, dataset_id: int, block: int) -> bytes | None:
    own = spooled_blocks.c.dataset_id == dataset_id, spooled_blocks.c.block == block
    data: bytes | None = connection.scalar(select(spooled_blocks.c.data).where(*own))
    return data


def _drop_blocks(connection: Connection, dataset_id: int) -> None:
    connection.execute(delete(spooled_blocks).where(spooled_blocks.c.dataset_id == dataset_id))
