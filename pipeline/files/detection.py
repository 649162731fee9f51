"""Tell a table's format by its content, so that standard input is read like any file."""

from collections.abc import Callable, Sequence

from pipeline.files import arrays, json_tables
from pipeline.files.columns import Role, asked
from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import Cells, InputTable
from pipeline.files.text import opened_bytes

_SIGNATURES = {b"\x93NUM": arrays.npy, b"PK\3\4": arrays.npz, b"PAR1": arrays.parquet}


def structured_cells(file: InputFile) -> Cells | None:
    """None if the file is plain text."""
    with opened_bytes(file.path) as stream:
        signature = stream.read(4)
    if signature in _SIGNATURES:
        return _SIGNATURES[signature](file.path)
    return json_tables.cells(file.path) if json_tables.is_json(file.path) else None


def read_table(file: InputFile, roles: Sequence[Role]) -> InputTable:
    return InputTable(file, structured_cells(file) or Sheet(file, roles).cells(), roles)


def table_if_any(
    file: InputFile, roles: Sequence[Role], hear: Callable[[str], object] = str
) -> InputTable | None:
    """None if it is text with no heading or option for the first role, and so may be no table."""
    if cells := structured_cells(file):
        return InputTable(file, cells, roles)
    sheet = Sheet(file, roles, hear)
    return InputTable(file, sheet.cells(), roles) if sheet.header or asked(file, roles[0]) else None
