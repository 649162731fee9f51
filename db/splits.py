"""The default splits, which the views show, and the instances in a choice of them.

A choice is stored as its names, divided by spaces. None is the whole dataset.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from sqlalchemy import ColumnElement, Connection, func, or_, select, true

from db.errors import StoreError
from db.records import Dataset
from db.schema.data import instances

SPLITS = ("train", "validation", "test")
PERCENTAGES = (80, 10, 10)

_BUCKETS = {
    split: (end - size, end - 1)
    for split, size, end in zip(SPLITS, PERCENTAGES, accumulate(PERCENTAGES), strict=True)
}


def choose(connection: Connection, dataset: Dataset, names: Iterable[str]) -> str | None:
    """One spelling for each choice. With no names, it is the whole dataset."""
    for unknown in sorted((asked := set(names)) - set(SPLITS)):
        raise StoreError(f"there is no split {unknown!r}; there are {', '.join(SPLITS)}")
    if asked in (set(), set(SPLITS)):
        return None
    splits = " ".join(sorted(asked, key=SPLITS.index))
    if not numbers(connection, dataset.id, splits, most=1):
        raise StoreError(f"no row of {dataset.name!r} is in {in_words(splits)}")
    return splits


def in_words(splits: str) -> str:
    return f"the {' and '.join(splits.split())} split{'s' * (' ' in splits)}"


def members(splits: str | None) -> Sequence[str]:
    return SPLITS if splits is None else splits.split()


def common(a: str | None, b: str | None) -> str | None:
    """The choice of the splits that are in both. It is empty if they share none."""
    return " ".join(split for split in members(a) if split in members(b)) if a or b else None


def holds(splits: str | None) -> ColumnElement[bool]:
    """The condition on `instances` that keeps those splits."""
    if splits is None:
        return true()
    return or_(*(instances.c.bucket.between(*_BUCKETS[split]) for split in splits.split()))


def numbers(
    connection: Connection, dataset_id: int, splits: str | None, most: int | None = None
) -> list[int]:
    query = select(instances.c.number).where(instances.c.dataset_id == dataset_id, holds(splits))
    return list(connection.scalars(query.order_by(instances.c.number).limit(most)))


def nth_number(connection: Connection, dataset_id: int, splits: str | None, n: int) -> int:
    """The number of the `n`th instance in those splits."""
    return n if splits is None else max(numbers(connection, dataset_id, splits, n), default=0)


def count(connection: Connection, dataset_id: int, splits: str | None, last: int) -> int:
    """How many of the instances up to the number `last` are in those splits."""
    if splits is None:
        return last
    chosen = instances.c.dataset_id == dataset_id, instances.c.number <= last, holds(splits)
    return connection.execute(select(func.count()).where(*chosen)).scalar_one()
