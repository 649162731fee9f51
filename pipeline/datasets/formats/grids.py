"""Maps: MovingAI's, rows of 0 and 1 in any notation, and mazes drawn with characters."""

import re
from collections import Counter
from pathlib import Path

from pipeline.datasets.formats.reading import InputFile, Reading
from pipeline.datasets.formats.text import Line, held, located
from pipeline.search.domains.grid.world import LONGEST_SIDE, OPEN, WALL, WATER, Cell, GridWorld

_BLANK = " "
_WALLS, _OTHER_WALLS = "1#@OTW", "█%Xx*"
_MARKS = "SGABEFPsgabef"
_DECIMAL = re.compile(r"(?<![0-9.])([01])(?:[.]0+)?(?:[eE][+]0+)?(?![0-9.])")
"""How NumPy and spreadsheets write 0 and 1."""
_COMMENT = re.compile(r"\s*#[^#]*[^\W\d_]{2}(.*[^#\s])?\s*")
_TITLE = re.compile(r"(?!.*[0-9][\s,;]+[0-9])[^#\[]*[^\W\dA-Z_]{3}[^\[]*")
_LIST = re.compile(r"\[([^\[\]]*)\]")
_AROUND_LISTS = re.compile(r'\W*(\w+"?\s*[=:])?\W*((np\.|numpy\.)?array)?\W*')


def read_map(
    path: Path, connectivity: int | None = None, reading: Reading | None = None
) -> GridWorld:
    """By default a MovingAI map is 8-connected, and any other is 4-connected."""
    file = InputFile(path, reading)
    header, lines = _without_words(file, held(path, file.lines()))
    rows = _settle_blanks(file, _rows(file, lines))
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
    with located(path):
        world = GridWorld(translated, connectivity or (8 if is_movingai else 4), marks)
    kinds = {"walls": WALL, "open": OPEN, "water": WATER}
    legend = {
        name: sorted(c for c in terrain if terrain[c] == kind) for name, kind in kinds.items()
    }
    file.report(
        f"a map of {world.puzzle}",
        ", ".join(f"{name} = {''.join(cells)!r}" for name, cells in legend.items() if cells),
        ", ".join(f"{mark} at {row},{column}" for mark, (row, column) in marks.items()),
    )
    return world


def _without_words(file: InputFile, lines: list[Line]) -> tuple[dict[str, Line], list[Line]]:
    """MovingAI's keywords, and the lines that are neither those, titles nor comments."""
    header, kept, has_begun = dict[str, Line](), list[Line](), False
    for number, line in lines:
        if _COMMENT.fullmatch(line[:1000]):
            file.passed_over["comment line"] += 1
        elif not has_begun and _TITLE.fullmatch(line[:1000]):
            key, *values = line.lower().replace(",", " ").split()
            header[key] = number, "".join(values)
            file.passed_over["title line"] += key not in ("type", "height", "width", "map")
        elif not line.startswith("```"):
            has_begun = has_begun or bool(line.strip(", ;\t"))
            kept.append((number, line))
    return header, kept


def _rows(file: InputFile, lines: list[Line]) -> list[Line]:
    """With one character for each cell, which is a space where the cell is blank."""
    text = "\n".join(line for _, line in lines)
    if "[" in text:
        return _listed_rows(file, lines, text)
    lines = [(number, _DECIMAL.sub(r"\1", line).replace('"', "")) for number, line in lines]
    filled = [line for _, line in lines if line.strip(",;|\t ")]
    if mark := next(
        (
            m
            for m in "\t;,|"
            if filled
            and all(m in line for line in filled[1:] or filled)
            and any(m in line.strip() for line in filled)
        ),
        None,
    ):
        rows = [
            (n, "".join(cell.strip() or _BLANK for cell in line.split(mark))) for n, line in lines
        ]
        return _without_size([row for row in rows if row[1].strip()])
    # Beside a sign for open cells, spaces only set the cells apart, unless they are uneven.
    has_open_sign = any("." in line or "0" in line for line in filled)
    spacings = {re.sub(r"\S", "x", line.strip()) for line in filled[1:] or filled}
    is_spaced = all(re.fullmatch(r"x+|x(\s+x)*", spacing) for spacing in spacings)
    if has_open_sign and (
        len(spacings) == 1
        or (is_spaced and len({s.count("x") for s in spacings}) == 1)
        or not any(" " in s for s in spacings)
        or "0" in filled[-1]
        or "1" in filled[-1]
    ):
        return _without_size(
            [(n, "".join(line.split())) for n, line in lines if line.strip(",;\t ")]
        )
    drawn = [n for n, (_, line) in enumerate(lines) if line.strip(",;\t ")]
    lines = [
        row
        for n, row in enumerate(lines)
        if row[1].strip(",;") or (drawn and drawn[0] < n < drawn[-1])
    ]
    width = max((len(line) for _, line in lines), default=0)
    if max(width, len(lines)) > 2 * LONGEST_SIDE + 1:
        raise file.fault(None, f"a map has at most {LONGEST_SIDE} cells on a side")
    # Editors drop the spaces at a line's end, so only a drawing with spaces may be ragged.
    is_drawn = any(" " in line.strip() for line in filled)
    return [
        (n, line.strip(",;").ljust(width * (is_drawn or not line.strip(",;")))) for n, line in lines
    ]


def _listed_rows(file: InputFile, lines: list[Line], text: str) -> list[Line]:
    """As JSON, Python and NumPy write them: a list for each row, or one list of strings."""
    if not _AROUND_LISTS.fullmatch(
        re.sub(r"\s+", " ", re.sub(r"[\[\],]", "", _LIST.sub("", text)))[:1000]
    ):
        raise file.fault(None, "expected only a list of rows, such as [[0, 1], [0, 0]]")
    rows, index, end = [], 0, 0
    for found in _LIST.finditer(text):
        index, end = index + text.count("\n", end, found.start()), found.start()
        strings = [a or b for a, b in re.findall(r""""([^"]*)"|'([^']*)'""", found[1])]
        if max(map(len, strings), default=0) > 1:
            rows += [(lines[index][0], string) for string in strings]
        else:
            cells = "".join(strings) or re.sub(
                r"[\s,;]|(?<=[01])\.", "", _DECIMAL.sub(r"\1", found[1])
            )
            rows.append((lines[index][0], cells))
    return rows


def _without_size(rows: list[Line]) -> list[Line]:
    """A first line such as `5 7` that gives the height and the width."""
    if len(rows) > 1:
        sides = str(len(rows) - 1), str(len(rows[1][1]))
        if rows[0][1] in ("".join(sides), "".join(sides[::-1])) and len(rows[0][1]) != len(
            rows[1][1]
        ):
            return rows[1:]
    return rows


def _settle_blanks(file: InputFile, rows: list[Line]) -> list[Line]:
    """A blank row, or a blank column at the edge, may be open cells or only padding."""
    filled = [row for row in rows if row[1].strip()]
    left = min((len(cells) - len(cells.lstrip()) for _, cells in filled), default=0)
    right = max((len(cells.rstrip()) for _, cells in filled), default=0)
    trimmed = [(number, cells[left:right]) for number, cells in filled]
    asked = file.hint("blanks")
    if asked in ("open", "walls"):
        return rows
    if (
        trimmed != rows
        and asked != "padding"
        and not _is_walled_in([cells for _, cells in trimmed])
    ):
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
        if len(others) == 1 and signs - others <= {".", _BLANK}:
            walls = others.pop()
        else:
            walls = "".join(signs.intersection(_WALLS))
            _require_known(file, rows, signs)
    terrain = {sign: WALL if sign in walls else OPEN for sign in counts}
    if _BLANK in signs and file.hint("blanks") == "walls":
        terrain[_BLANK] = WALL
    if is_movingai and "W" in signs and not file.hint("walls"):
        terrain["W"] = WATER
    return terrain, marks


def _require_known(file: InputFile, rows: list[Line], signs: set[str]) -> None:
    is_numeric = bool(signs & {"0", "1"})
    known = "01" + _BLANK * bool(file.hint("blanks")) if is_numeric else f"{_WALLS}.GS{_BLANK}"
    for number, cells in rows:
        for sign in sorted(signs.difference(known).intersection(cells)):
            if sign == _BLANK:
                raise file.fault(number, "a cell is empty; give --blanks open or --blanks walls")
            reason = f"{sign!r} is not a cell; use {'0 and 1' if is_numeric else '. and #'}"
            raise file.fault(number, f"{reason}, or say which signs are walls, as in --walls '#'")
