"""A puzzle as JSON: {"goal": [0, 0, 1, 2], "moves": {"a": [1, 2, 3, 0]}}."""

import json
import re
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.files.reading import InputFile
from pipeline.search.domains.permutation.definition import (
    MOST_MOVES,
    MOST_PLACES,
    Definition,
    Move,
    PieceSet,
)
from pipeline.search.domains.permutation.files.rules import require_name, require_permutation
from pipeline.text import shortened

_FORM = 'write {"goal": [0, 0, 1, 2], "moves": {"a": [1, 2, 3, 0]}}'
_REMARKS = {"name", "description", "comment"}
_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[{}\n]')


def read_json(path: Path) -> Definition:
    file = InputFile(path)
    text = "\n".join(line for _, line in file.all_lines())
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        raise file.fault(error.lineno, f"not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise file.fault(None, f"holds too deep a list or too long a number; {_FORM}") from None
    if not isinstance(fields, dict) or not {"goal", "moves"} <= fields.keys():
        raise file.fault(1, f"a puzzle needs a goal and moves; {_FORM}")

    lines = _lines_of_keys(file, text)
    line = None
    try:
        for key in fields:
            line = lines[key,]
            if key not in {"goal", "moves", *_REMARKS}:
                raise InputError(f"the key {shortened(key, 40)!r} is not known; {_FORM}")
        line = lines["goal",]
        goal = _goal(fields["goal"])
        line = lines["moves",]
        if not isinstance(fields["moves"], dict) or not fields["moves"]:
            raise InputError(f"the moves must be given by name, and be at least one; {_FORM}")
        if len(fields["moves"]) > MOST_MOVES:
            raise InputError(f"{len(fields['moves']):,} moves are past the limit of {MOST_MOVES}")
        moves = []
        for name, sources in fields["moves"].items():
            line = lines["moves", name]
            moves.append(_move(name, sources, len(goal)))
    except InputError as error:
        raise file.fault(line, error) from None
    return Definition((PieceSet("pieces", len(goal)),), goal, tuple(moves))


def _goal(value: Any) -> tuple[int, ...]:
    goal = _whole_numbers(value, "the goal")
    if len(goal) > MOST_PLACES:
        raise InputError(f"{len(goal):,} places are past the limit of {MOST_PLACES}")
    if not 0 <= min(goal) <= max(goal) <= 255:
        raise InputError("the goal's numbers must be from 0 to 255")
    return goal


def _move(name: str, value: Any, places: int) -> Move:
    require_name(name)
    sources = _whole_numbers(value, f"the move {name}")
    if len(sources) != places:
        raise InputError(f"the move {name} has {len(sources)} numbers, and the goal has {places}")
    require_permutation(name, sources, 0)
    return Move(name, sources, (0,) * places)


def _whole_numbers(value: Any, what: str) -> tuple[int, ...]:
    if not isinstance(value, list) or set(map(type, value)) != {int}:
        raise InputError(f"{what} must be a list of whole numbers")
    return tuple(value)


def _lines_of_keys(file: InputFile, text: str) -> dict[tuple[str, ...], int]:
    """Of sound JSON, by the keys that lead to each. The parser tells neither this nor repeats."""
    lines: dict[tuple[str, ...], int] = {}
    line, keys = 1, list[str]()
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            keys.append("")
        elif token[0] == "}":
            keys.pop()
        elif token[2] and (len(keys) == 1 or keys[:-1] == ["moves"]):
            keys[-1] = json.loads(token[1])
            if tuple(keys) in lines:
                raise file.fault(line, f"{shortened(token[1], 40)} is given twice")
            lines[tuple(keys)] = line
        line += token[0].count("\n")
    return lines
