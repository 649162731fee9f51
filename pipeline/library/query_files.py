"""Write a query's answer beside its place, and move it there only when all of it is on disk."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.library import cells

Rows = Iterable[Sequence[Any]]


def save(
    answer: AbstractContextManager[tuple[list[str], Rows]], path: Path, store: Path | None
) -> int:
    """Returns how many rows it has. `store` is the database's file."""
    if not (write := _FORMATS.get(path.suffix.lower())):
        raise InputError(f"{path}: the name must end in {' or '.join(_FORMATS)}")
    if not (target := path.resolve()).parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not an ordinary file")
    if store and store.exists() and target.exists() and target.samefile(store):
        raise InputError(f"{path} is the database; choose another name")
    with tempfile.TemporaryDirectory(prefix=".hstar-sql-", dir=target.parent) as folder:
        with answer as (names, rows):
            count = write(part := Path(folder, "part"), names, rows)
        with part.open("rb") as file:
            os.fsync(file.fileno())
        part.replace(target)
    return count


def _write_parquet(path: Path, names: Sequence[str], rows: Rows) -> int:
    from pipeline.library.arrow import write_parquet

    return write_parquet(path, names, rows)


def _write_csv(path: Path, names: Sequence[str], rows: Rows) -> int:
    with path.open("w", encoding="utf-8", newline="") as file:
        return cells.write_csv(file.write, names, rows)


_FORMATS = {".parquet": _write_parquet, ".csv": _write_csv}
