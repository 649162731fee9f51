"""Merges that have begun to bring a dataset's runs and checks, and have not ended."""

from sqlalchemy import Connection, delete, select

from db.bulk import insert_if_absent
from db.records import Dataset
from db.schema.data import datasets
from db.schema.shards import unfinished_merges as merges


def begin(connection: Connection, dataset_id: int, theirs: Dataset, origin: str) -> None:
    made_at = theirs.created_at.isoformat()
    insert_if_absent(connection, merges, dataset_id=dataset_id, made_at=made_at, origin=origin)


def end(connection: Connection, dataset_id: int, theirs: Dataset) -> None:
    own = merges.c.dataset_id == dataset_id, merges.c.made_at == theirs.created_at.isoformat()
    connection.execute(delete(merges).where(*own))


def warnings(connection: Connection, name: str | None = None) -> list[str]:
    query = select(datasets.c.name, merges.c.origin).join_from(datasets, merges)
    return [
        f"the merge of {dataset!r} from {origin} has not ended, so runs and checks may be missing; "
        "if it was stopped, repeat it"
        for dataset, origin in connection.execute(query.order_by(*query.selected_columns))
        if name in (None, dataset)
    ]
