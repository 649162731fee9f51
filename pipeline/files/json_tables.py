"""JSON as a table: one board, a list, an object that holds a list, or JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.files.table import MOST_COLUMNS, Cells, Rows
from pipeline.files.text import MOST_BYTES, fault, numbered_lines, opened, plain_name

DEEPEST_NESTING = 100

_LISTS = ("boards", "states", "puzzles", "instances", "data", "rows", "records", "edges", "links")
_SHARED = ("puzzle", "goal", "directed")
"""What an object may say for every item of its list."""
_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


def is_json(path: Path) -> bool:
    """Brackets alone do not tell: a board on each line may have them too."""
    if plain_name(path).suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return True
    with opened(path) as file:
        start = file.read(1000)
    if not start.lstrip().startswith("[") or _OBJECTS.match(start):
        return bool(_OBJECTS.match(start))
    try:
        return _document(path) is not None
    except InputError:
        return False


def cells(path: Path) -> Cells:
    """The headings are the keys of all the objects. Any other item is a `state`."""
    document, keys = _document(path), dict[str, None]()
    listed = None if document is None else _items(path, document)
    unit = "line" if listed is None else "item"

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, item in _lines(path) if listed is None else enumerate(listed[1], 1):
            yield number, item if isinstance(item, dict) else {"state": item}

    def rows(_: Sequence[int]) -> Rows:
        for number, item in objects():
            yield number, [item.get(key, shared.get(key)) for key in keys]

    for number, item in objects():
        keys |= dict.fromkeys(item)
        if len(keys) > MOST_COLUMNS:
            raise fault(path, number, f"more than the limit of {MOST_COLUMNS:,} keys", unit)
    shared = listed[0] if listed else {}
    keys = (keys or {"state": None}) | dict.fromkeys(shared)
    return Cells(list(keys), rows, unit)


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in numbered_lines(path):
        if text := line.strip():
            value, end = _decode(path, text, number)
            if end < len(text):
                raise fault(path, number, "not JSON: more follows the line's value")
            yield number, value


def _document(path: Path) -> Any:
    """None if more follows the first value, as in JSON Lines."""
    with opened(path) as file:
        text = file.read(MOST_BYTES + 1)
    if not (stripped := text.lstrip()):
        return []
    try:
        value, end = _decode(path, stripped, 1 + text.count("\n", 0, len(text) - len(stripped)))
    except InputError:
        if len(text) <= MOST_BYTES:
            raise
        reason = f"larger than the limit of {MOST_BYTES >> 20} MB; JSON Lines has no limit"
        raise fault(path, None, reason) from None
    return None if len(text) > MOST_BYTES or stripped[end:].strip() else value


def _decode(path: Path, text: str, first_line: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(text)
    except json.JSONDecodeError as error:
        raise fault(path, first_line + error.lineno - 1, f"not JSON: {error.msg}") from None
    except RecursionError:
        raise fault(path, first_line, f"nested more than {DEEPEST_NESTING} deep") from None
    except ValueError:
        raise fault(path, first_line, "a number has too many digits") from None


def _items(path: Path, document: Any) -> tuple[dict[str, Any], list[Any]]:
    """What they share, and the items."""
    shared = {}
    if isinstance(document, dict):
        lists = [key for key in _LISTS if isinstance(document.get(key), list)]
        if len(lists) > 1:
            raise fault(path, None, f"the rows could be in {' or '.join(lists)}; keep one")
        if lists:
            shared = {key: document[key] for key in _SHARED if key in document}
            document = document[lists[0]]
        elif _is_by_column(document):
            labels = next(iter(document.values()))
            document = [{key: column[row] for key, column in document.items()} for row in labels]
    is_list = isinstance(document, list) and not _is_one_board(document)
    return shared, document if is_list else [document]


def _is_by_column(document: dict[str, Any]) -> bool:
    """As pandas writes by default: an object for each column, from row labels to values."""
    labels = {tuple(each) if isinstance(each, dict) else () for each in document.values()}
    return len(labels) == 1 and () not in labels


def _is_one_board(items: list[Any]) -> bool:
    """Tiles, or rows of tiles. Whole boards would each hold the same tiles, and rows share none."""
    if len(items) > 1 and all(isinstance(row, list) for row in items[:2]):
        is_flat = not any(isinstance(tile, list) for tile in items[0])
        return is_flat and set(map(str, items[0])).isdisjoint(map(str, items[1]))
    return bool(items) and all(
        isinstance(t, float) or (isinstance(t, int | str) and len(str(t)) <= 2) for t in items
    )
