"""Maps: MovingAI's, rows of 0 and 1 in any notation, and mazes drawn with characters."""

import re
from collections import Counter
from pathlib import Path

from pipeline.files.reading import InputFile, Line, Reading
from pipeline.search.domains.grid.domain import LONGEST_SIDE, OPEN, WALL, WATER, Cell, GridDomain
from pipeline.search.domains.grid.files.rows import BLANK, rows_of

_WALLS, _OTHER_WALLS = "1#@OTW", "█%Xx*"
_MARKS = "SGABEFPsgabef"
_NO_TITLE = re.compile(r"^sep=|[#\[]|[0-9][\s,;]++[0-9]")
_KEYWORDS = ("type", "height", "width", "map")


def read_map(
    path: Path, connectivity: int | None = None, reading: Reading | None = None
) -> GridDomain:
    """By default a MovingAI map is 8-connected, and any other is 4-connected."""
    file = InputFile(path, reading)
    header, lines = _without_words(file, file.all_lines())
    rows = _settle_blanks(file, rows_of(file, lines))
    if not rows:
        raise file.fault(None, "the file has no rows of cells")
    height, width = len(rows), len(rows[0][1])
    for number, cells in rows:
        if len(cells) != width:
            raise file.fault(number, f"found {len(cells)} cells, but the first row has {width}")
    if max(height, width) > LONGEST_SIDE:
        raise file.fault(None, f"a map has at most {LONGEST_SIDE} cells on a side")
    for key, size in (("height", height), ("width", width)):
        if key in header and header[key][1] != str(size):
            raise file.fault(header[key][0], f"the {key} is {header[key][1]}, but found {size}")

    is_movingai = "map" in header
    terrain, marks = _legend(file, rows, is_movingai)
    translated = [cells.translate(str.maketrans(terrain)) for _, cells in rows]
    with file.at():
        domain = GridDomain(translated, connectivity or (8 if is_movingai else 4), marks)
    kinds = {"walls": WALL, "open": OPEN, "water": WATER}
    legend = {
        name: sorted(c for c in terrain if terrain[c] == kind) for name, kind in kinds.items()
    }
    file.report(
        f"a map of {domain.puzzle}",
        ", ".join(f"{name} = {''.join(cells)!r}" for name, cells in legend.items() if cells),
        ", ".join(f"{mark} at {row},{column}" for mark, (row, column) in marks.items()),
    )
    return domain


def _without_words(file: InputFile, lines: list[Line]) -> tuple[dict[str, Line], list[Line]]:
    """MovingAI's keywords, and the lines that are neither those, titles nor comments.

    A row may begin with # and hold letters, so words are known by letters that no cell can be.
    """
    header, kept, has_begun = dict[str, Line](), list[Line](), False
    cells = set(_MARKS + _OTHER_WALLS + (file.hint("walls") or ""))
    for number, line in lines:
        text, letters = line.strip(), sum(map(str.islower, set(line) - cells))
        is_as_wide = bool(kept) and len(text) == len(kept[-1][1].strip())
        is_prose = letters > 0 if text[1:2] == " " else letters > 1 and not is_as_wide
        if is_prose and text.startswith("#") and not text.endswith("#"):
            file.passed_over["comment line"] += 1
        elif letters > 1 and not has_begun and not _NO_TITLE.search(text):
            key, *values = text.lower().replace(",", " ").split()
            header[key] = number, "".join(values)
            file.passed_over["title line"] += key not in _KEYWORDS
        elif not text.startswith("sep="):
            has_begun = has_begun or bool(text.strip(",;"))
            kept.append((number, line))
    return header, kept


def _settle_blanks(file: InputFile, rows: list[Line]) -> list[Line]:
    """Blank rows, and blank columns at the edge or after every cell, may be only padding."""
    filled = [row for row in rows if row[1].strip()]
    left = min((len(cells) - len(cells.lstrip()) for _, cells in filled), default=0)
    right = max((len(cells.rstrip()) for _, cells in filled), default=0)
    is_spaced = right - left > 3 and not any(cells[left + 1 :: 2].strip() for _, cells in filled)
    trimmed = [(number, cells[left : right : 1 + is_spaced]) for number, cells in filled]
    asked = file.hint("blanks")
    if asked in ("open", "walls") or trimmed == rows:
        return rows
    if asked != "padding" and not _is_walled_in([cells for _, cells in trimmed]):
        number = next((n for n, cells in rows if not cells.strip()), rows[0][0])
        reason = "a blank row or column could be cells, or only padding"
        raise file.fault(number, f"{reason}; give --blanks open, walls or padding")
    return trimmed


def _is_walled_in(rows: list[str]) -> bool:
    """With at most one gap in the border, so that no route could go round the outside."""
    border = "".join([*rows[:1], *rows[-1:], *(row[:1] + row[-1:] for row in rows[1:-1])])
    return sum(cell not in _WALLS + _OTHER_WALLS for cell in border) <= 1


def _legend(
    file: InputFile, rows: list[Line], is_movingai: bool
) -> tuple[dict[str, str], dict[str, Cell]]:
    """What each character means, and the cells that a letter marks."""
    counts = Counter("".join(cells for _, cells in rows))
    letters = "" if is_movingai else _MARKS + "T" * (counts["S"] == 1 and not counts["G"])
    marks = {
        letter.upper(): (row, cells.index(letter))
        for row, (_, cells) in enumerate(rows)
        for letter in letters
        if counts[letter] == 1 and letter in cells
    }
    signs = {sign for sign in counts if counts[sign] > 1 or sign not in letters}
    if not (walls := file.hint("walls")):
        others = signs.intersection(_OTHER_WALLS)
        if len(others) == 1 and signs - others <= {".", BLANK}:
            walls = others.pop()
        else:
            walls = "".join(signs.intersection(_WALLS))
            _require_known(file, rows, signs)
    terrain = {sign: WALL if sign in walls else OPEN for sign in counts}
    if BLANK in signs and file.hint("blanks") == "walls":
        terrain[BLANK] = WALL
    if is_movingai and "W" in signs and not file.hint("walls"):
        terrain["W"] = WATER
    return terrain, marks


def _require_known(file: InputFile, rows: list[Line], signs: set[str]) -> None:
    is_numeric = bool(signs & {"0", "1"})
    known = "01" + BLANK * bool(file.hint("blanks")) if is_numeric else f"{_WALLS}.GS{BLANK}"
    for number, cells in rows:
        for sign in sorted(signs.difference(known).intersection(cells)):
            if sign == BLANK:
                raise file.fault(number, "a cell is empty; give --blanks open or --blanks walls")
            reason = f"{sign!r} is not a cell; use {'0 and 1' if is_numeric else '. and #'}"
            raise file.fault(number, f"{reason}, or say which signs are walls, as in --walls '#'")
