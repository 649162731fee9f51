"""JSON: a board, a list of boards or of objects, an object that holds one, or JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from pipeline.datasets.formats.records import Record, layout_of
from pipeline.datasets.formats.text import MOST_BYTES, fault, numbered_lines, opened
from pipeline.errors import InputError

DEEPEST_NESTING = 100

_LISTS = ("boards", "states", "puzzles", "instances", "data", "rows", "records")
_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')
_layout_of = lru_cache(maxsize=16)(layout_of)


def is_json(path: Path) -> bool:
    """Brackets alone do not tell: a board on each line may have them too."""
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return True
    with opened(path) as file:
        start = file.read(1000)
    if not start.lstrip().startswith("[") or _OBJECTS.match(start):
        return bool(_OBJECTS.match(start))
    try:
        return _document(path) is not None
    except InputError:
        return False


def read_json(path: Path, state_headings: Sequence[str]) -> Iterator[Record]:
    if (document := _document(path)) is not None:
        yield from _records(path, document, state_headings)
        return
    for number, line in numbered_lines(path):
        if line.strip():
            value, end = _decode(path, line.strip(), number)
            if end < len(line.strip()):
                raise fault(path, number, "not JSON: more follows the line's value")
            yield _record(path, f"line {number}", value, state_headings)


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


def _records(path: Path, document: Any, state_headings: Sequence[str]) -> Iterator[Record]:
    outer: dict[str, Any] = {}
    if isinstance(document, dict):
        lists = [key for key in _LISTS if isinstance(document.get(key), list)]
        if len(lists) > 1:
            raise fault(path, None, f"the instances could be in {' or '.join(lists)}; keep one")
        if lists:
            outer, document = document, document[lists[0]]
    items = document if isinstance(document, list) and not _is_one_board(document) else [document]
    for number, item in enumerate(items, 1):
        record = _record(path, f"item {number}", item, state_headings)
        yield record._replace(
            puzzle=record.puzzle or outer.get("puzzle"), goal=record.goal or outer.get("goal")
        )


def _is_one_board(items: list[Any]) -> bool:
    """Tiles, or rows of tiles. Whole boards would each hold the same tiles, and rows share none."""
    if len(items) > 1 and all(isinstance(row, list) for row in items[:2]):
        is_flat = not any(isinstance(tile, list) for tile in items[0])
        return is_flat and set(map(str, items[0])).isdisjoint(map(str, items[1]))
    return bool(items) and all(isinstance(t, int | str) and len(str(t)) <= 2 for t in items)


def _record(path: Path, place: str, value: Any, state_headings: Sequence[str]) -> Record:
    if not isinstance(value, dict):
        return Record(place, value)
    try:
        layout = _layout_of(tuple(value), state_headings) if value else None
    except InputError as error:
        raise Record(place, None).fault(path, error) from None
    if not layout:
        raise Record(place, None).fault(path, f"the object has no key {state_headings[0]!r}")
    return layout.record(place, list(value.values()))
