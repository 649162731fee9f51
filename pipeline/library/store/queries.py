"""Read-only SQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING, Any, overload

from db.errors import StoreError
from pipeline.library import values
from pipeline.library.errors import public_errors
from pipeline.library.keywords import File
from pipeline.library.public import public, read
from pipeline.library.store.base import Base

if TYPE_CHECKING:
    import pyarrow as pa


class Queries(Base):
    @overload
    def sql(self, query: str) -> "pa.Table": ...
    @overload
    def sql(self, query: str, *, output: File) -> int: ...
    @public
    def sql(self, query: str, *, output: File | None = None) -> "pa.Table | int":
        """The answer to one read-only query. Start with the view `labels`.

        With `output`, a .parquet or .csv file, it streams there and returns the number of rows.
        """
        if output is not None:
            from pipeline.library.query_files import save

            with self._database() as database:
                return save(self.rows(query), read("output", output, values.path), database.file)

        from pipeline.library.arrow import table_of

        with self.rows(query) as (names, rows):
            return table_of(names, rows)

    @contextmanager
    def rows(self, query: str) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
        """In a `with` block, a query's column names and its rows as a stream, however many."""
        from db.readonly import select_only

        with public_errors(), self._database() as database:
            try:
                with select_only(database, query) as (names, rows):
                    plain = (map(_number, row) for row in rows) if database.is_server else rows
                    yield names, map(list, plain)
            except StoreError as error:
                if str(error) == "SQL: interrupted":  # SQLite swallows what interrupted it
                    raise KeyboardInterrupt from None
                raise


def _number(value: Any) -> Any:
    """PostgreSQL gives a Decimal where SQLite gives a plain number."""
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    return value
