"""JSON as a table: a list, an object that holds a list, one row alone, or JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.errors import InputError
from pipeline.files.columns import MOST_COLUMNS, Cells, Role, Rows
from pipeline.files.reading import MOST_BYTES, InputFile

DEEPEST_NESTING = 100
_LISTS = ("states", "instances", "data", "rows", "records")
_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


def cells(file: InputFile, roles: Sequence[Role]) -> Cells | None:
    """None if it is not JSON. The headings are the objects' keys, and any other item is a state."""
    file.unit = "line"
    with file.text() as stream:
        text = stream.read(1000)
        is_sure = file.suffix in (".json", ".jsonl", ".ndjson") or _OBJECTS.match(text)
        if not (is_sure or text.lstrip().startswith("[")):
            return None
        text += stream.read(MOST_BYTES + 1 - len(text))
    try:
        document, rest = _decode(file, text, 1) if text.strip() else ([], "")
    except InputError:
        if not is_sure:
            return None
        if len(text) <= MOST_BYTES:
            raise
        reason = f"larger than the limit of {MOST_BYTES >> 20} MB; JSON Lines has no limit"
        raise file.fault(None, reason) from None
    is_by_line = len(text) > MOST_BYTES or rest.strip()
    if is_by_line and not is_sure:  # text with a state on each line may have brackets too
        return None
    shared, items = ({}, None) if is_by_line else _items(file, document, roles)

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, item in _lines(file) if items is None else enumerate(items, 1):
            yield number, item if isinstance(item, dict) else {"state": item}

    def rows(_: Sequence[int]) -> Rows:
        return ((n, [item.get(key, shared.get(key)) for key in keys]) for n, item in objects())

    keys, file.unit = dict[str, None](), "line" if items is None else "item"
    for number, item in objects():
        keys |= dict.fromkeys(item)
        if len(keys) > MOST_COLUMNS:
            raise file.fault(number, f"more than the limit of {MOST_COLUMNS:,} keys")
    keys = (keys or {"state": None}) | dict.fromkeys(shared)
    return Cells(list(keys), rows)


def _lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in file.lines():
        if line.strip():
            value, rest = _decode(file, line.rstrip(), number)
            if rest:
                raise file.fault(number, "not JSON: more follows the line's value")
            yield number, value


def _decode(file: InputFile, text: str, first_line: int) -> tuple[Any, str]:
    """The first value, and the text after it."""
    try:
        value, end = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        raise file.fault(first_line + error.lineno - 1, f"not JSON: {error.msg}") from None
    except RecursionError:
        raise file.fault(first_line, f"nested more than {DEEPEST_NESTING} deep") from None
    except ValueError:
        raise file.fault(first_line, "a number has too many digits") from None
    return value, text[end:]


def _items(file: InputFile, document: Any, roles: Sequence[Role]) -> tuple[dict[str, Any], Any]:
    """The values that all rows share, and the rows."""
    if not isinstance(document, dict):
        return {}, document if isinstance(document, list) else [document]
    lists = [key for key in (*_LISTS, *roles[0].lists) if isinstance(document.get(key), list)]
    if len(lists) > 1:
        raise file.fault(None, f"the rows could be in {' or '.join(lists)}; keep one")
    if lists:
        shared = {r.shared: document[r.shared] for r in roles if r.shared and r.shared in document}
        return shared, document[lists[0]]
    # By default pandas writes an object for each column, from row labels to values.
    labels = {tuple(each) if isinstance(each, dict) else () for each in document.values()}
    if len(labels) == 1 and () not in labels:
        return {}, [{key: column[row] for key, column in document.items()} for row in labels.pop()]
    return {}, [document]
