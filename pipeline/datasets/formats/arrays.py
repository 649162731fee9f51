"""NumPy and Parquet files, read a few rows at a time. Nothing is ever unpickled."""

import itertools
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from pipeline.datasets.entry import MOST_INSTANCES
from pipeline.datasets.formats.records import Layout, Record, layout_of
from pipeline.datasets.formats.text import LONGEST_LINE, fault
from pipeline.errors import InputError

_CHUNK_BYTES = 1 << 18
_LARGEST_COLUMN_MAJOR_BYTES = 256 << 20
_USUAL_NAMES = {"x": "board", "arr_0": "board", "y": "cost"}


def read_npy(path: Path, state_headings: Sequence[str]) -> Iterator[Record]:
    with _reading(path, "NumPy"), path.open("rb") as file:
        for number, state in enumerate(StreamedArray(file).instances(), 1):
            yield Record(f"row {number}", state)


def read_npz(path: Path, state_headings: Sequence[str]) -> Iterator[Record]:
    """An array with one value, such as a goal, applies to every row."""
    with opened_npz(path) as (names, array):
        headings = [_USUAL_NAMES.get(name.lower(), name) for name in names]
        layout = _layout(headings if len(names) > 1 else state_headings[:1], state_headings)

        states = array(layout.state[0])
        columns = {layout.state[0]: states.instances()}
        columns |= {column: array(column).rows() for column in layout.state[1:]}
        for role, column in zip(Record._fields[2:], layout.details, strict=True):
            if column is None:
                continue
            other = array(column)
            if not other.shape or (role == "goal" and other.shape[:1] != states.shape[:1]):
                columns[column] = itertools.repeat(other.whole())
            elif other.shape[:1] == states.shape[:1]:
                columns[column] = other.rows()
            else:
                raise InputError(f"the array {names[column]} has not one value for each instance")
        for number, values in enumerate(zip(*columns.values(), strict=False), 1):
            yield layout.record(f"row {number}", dict(zip(columns, values, strict=True)))


def read_parquet(path: Path, state_headings: Sequence[str]) -> Iterator[Record]:
    with opened_parquet(path) as file:
        names, number = file.schema_arrow.names, 0
        layout = _layout(names, state_headings)
        used = [*layout.state, *(column for column in layout.details if column is not None)]
        for batch in file.iter_batches(2000, columns=[names[n] for n in used], use_threads=False):
            for values in zip(*(batch[names[n]].to_pylist() for n in used), strict=True):
                number += 1
                yield layout.record(f"row {number}", dict(zip(used, values, strict=True)))


@contextmanager
def opened_npz(path: Path) -> Iterator[tuple[list[str], Callable[[int], "StreamedArray"]]]:
    """The names of its arrays, and a function that opens one by its number."""
    with _reading(path, "NPZ"), zipfile.ZipFile(path) as archive, ExitStack() as stack:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        if not members:
            raise InputError("this archive holds no NumPy arrays; save a spreadsheet as CSV")
        names = [name.removesuffix(".npy") for name in members]
        yield names, lambda n: StreamedArray(stack.enter_context(archive.open(members[n])))


@contextmanager
def opened_parquet(path: Path) -> Iterator[Any]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with (
        _reading(path, "Parquet", pyarrow.ArrowException),
        ParquetFile(path, pre_buffer=False, buffer_size=_CHUNK_BYTES) as file,
    ):
        _require_few_enough(file.metadata.num_rows)
        yield file


class StreamedArray:
    """An array in NumPy's format, from a stream."""

    def __init__(self, file: IO[bytes]) -> None:
        form = np.lib.format
        is_first = form.read_magic(file) == (1, 0)
        read_header = form.read_array_header_1_0 if is_first else form.read_array_header_2_0
        self.shape, self._is_column_major, self._type = read_header(file)
        self._file = file
        self.is_numbers = self._type.kind in "iuf"
        _require_few_enough(self.shape[0] if self.shape else 1)

    def whole(self) -> Any:
        return self._read(self.shape, 4 * LONGEST_LINE).tolist()

    def rows(self) -> Iterator[Any]:
        count, *row = self.shape
        step = 1 + _CHUNK_BYTES // max(math.prod(row) * self._type.itemsize, 16)
        # As pandas makes them. The first row ends with the file, so there is no streaming it.
        held = (
            self._read(self.shape, _LARGEST_COLUMN_MAJOR_BYTES) if self._is_column_major else None
        )
        for start in range(0, count, step):
            shape = min(step, count - start), *row
            part = self._read(shape, 8 * LONGEST_LINE) if held is None else held[start:][:step]
            yield from part.tolist()

    def instances(self) -> Iterator[Any]:
        """The rows, unless the whole array is one board: its tiles, or a grid with none twice."""
        if not self.shape or (self.is_numbers and len(self.shape) == 1):
            return iter([self.whole()])
        if self.is_numbers and len(self.shape) == 2 and math.prod(self.shape) <= 100:
            rows = self.whole()
            is_grid = len(rows) > 1 and set(rows[0]).isdisjoint(rows[1])
            return iter([rows] if is_grid else rows)
        return self.rows()

    def _read(self, shape: Sequence[int], most_bytes: int) -> Any:
        if self._type.kind not in "iufUS":
            raise InputError(
                f"an array of {self._type} is not read, and none is unpickled; "
                "save numbers or text, as with array.astype('uint8')"
            )
        size = math.prod(shape) * self._type.itemsize
        if size > most_bytes:
            raise InputError(
                f"an array of shape {self.shape} would need over {most_bytes >> 20} MB at once; "
                "save a row for each instance, with numpy.ascontiguousarray"
            )
        values = np.frombuffer(self._file.read(size), self._type)
        values = values.reshape(shape, order="F" if self._is_column_major else "C")
        return values.astype(str) if self._type.kind == "S" else values


def _layout(names: Sequence[str], state_headings: Sequence[str]) -> Layout:
    # pandas numbers the columns that it is given no names for.
    bare = len(names) > 1 and all(name.isdigit() for name in names)
    if layout := layout_of([f"t{name}" for name in names] if bare else names, state_headings):
        return layout
    found = ", ".join(names[:10])
    raise InputError(
        f"cannot tell which of {found} holds the instances; name it {state_headings[0]}"
    )


def _require_few_enough(count: int) -> None:
    if count > MOST_INSTANCES:
        raise InputError(f"{count:,} rows are past the limit of {MOST_INSTANCES:,}")


@contextmanager
def _reading(path: Path, kind: str, *errors: type[Exception]) -> Iterator[None]:
    damage = ValueError, EOFError, OSError, zipfile.BadZipFile, zlib.error, TokenError, RuntimeError
    errors += damage
    try:
        yield
    except InputError as error:
        raise fault(path, None, str(error)) from None
    except errors as error:
        reason = str(error).partition("\n")[0]
        raise fault(path, None, f"not a sound {kind} file: {reason}") from None
