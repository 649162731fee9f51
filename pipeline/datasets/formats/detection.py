"""Tell a file's format by its content, so that standard input is read like any file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.datasets.formats import arrays, delimited, json_records
from pipeline.datasets.formats.records import Record
from pipeline.datasets.formats.text import fault

_SIGNATURES = {
    b"\x93NUM": arrays.read_npy,
    b"PK\3\4": arrays.read_npz,
    b"PAR1": arrays.read_parquet,
}


def records_of(path: Path, state_headings: Sequence[str]) -> Iterator[Record] | None:
    """None if the file is plain text, with no headings."""
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise fault(path, None, str(error.strerror)) from None
    if signature in _SIGNATURES:
        return _SIGNATURES[signature](path, state_headings)
    if json_records.is_json(path):
        return json_records.read_json(path, state_headings)
    found = delimited.find_header(path, state_headings)
    return delimited.read_table(path, *found) if found else None
