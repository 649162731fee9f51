"""A table as text, where each line must first be told for what it is:

    Roads of the north       a title
    from,to,km               headings, known by their words, or because they could not be a row
    Ash,Birch,110            a row
    # closed in winter       a comment
    from,to,km               the headings again, where two files were joined

A line that could be a row is never passed over. It is read, or the file is refused.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, takewhile

from pipeline.datasets.formats.columns import Columns, Need, Role, asked, headed
from pipeline.datasets.formats.dialects import DELIMITERS, Dialect, likely_delimiter
from pipeline.datasets.formats.numbers import MISSING, is_number
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.table import SAMPLE_ROWS, Cells, Rows
from pipeline.datasets.formats.text import MOST_TITLE_ROWS, Line, Row, located

_MARKED = re.compile(r' *"?[#%]|\s*[#%]\s')
_REMARK = re.compile(r'\s*"?([#%]+(\s|$)|%%)')
"""Surely a comment, where `#2` may be a name."""
_FILLER = re.compile(r'[\s,;|"]*+(sep=.?|```\w*|(?=.*(---|===))[-=|:+ ]*)?\s*')
_CLOSING = re.compile(r"\W*(end of (input|file)|end|eof)\W*", re.IGNORECASE)


class Sheet:
    """A text file that may be a table. Only its first lines are held."""

    def __init__(
        self, file: InputFile, roles: Sequence[Role], hear: Callable[[str], object] = str
    ) -> None:
        """`hear` is given each title and comment."""
        self.file, self._roles, self._hear = file, roles, hear
        self.head: list[Line] = []
        self.remarks = deque[Line](maxlen=MOST_TITLE_ROWS)
        """The last of the comments that the file begins with."""
        for number, line in file.lines():
            if _REMARK.match(line) and not self.head:
                self.remarks.append((number, line))
            elif not _FILLER.fullmatch(line):
                self.head.append((number, line))
            if len(self.head) == SAMPLE_ROWS:
                break
        self._delimiter = DELIMITERS.get(file.hint("delimiter") or "")
        self.header: Row | None
        self.header, self.dialect = self._known_header() or (None, Dialect(" "))

    def top(self) -> list[Row]:
        """The table's first rows, with any headings and without any titles."""
        if self.header:
            below = (each for each in self.head if each[0] > self.header.line)
            return [self.header, *(Row(number, self.dialect.split(line)) for number, line in below)]
        lines = {number: line for number, line in self.head if not _REMARK.match(line)}
        if not lines:
            raise self.file.fault(None, "the file is empty")
        with located(self.file.path):
            delimiter = self._delimiter or likely_delimiter(list(lines.values()))
        rows = [Row(number, Dialect(delimiter).split(line)) for number, line in lines.items()]
        is_row = (sum(map(bool, cells)) > 1 and not _MARKED.match(lines[n]) for n, cells in rows)
        rows = rows[next(compress(count(), is_row), 0) :]
        rows = [
            row for row in rows if len(row.cells) > 1 or not _MARKED.match(lines[row.line])
        ] or rows
        margin = min(len(list(takewhile("".__eq__, cells))) for _, cells in rows)
        self.dialect = Dialect(delimiter, margin)
        return [Row(line, cells[margin:]) for line, cells in rows]

    def cells(self, top: Sequence[Row] | None = None) -> Cells:
        """Under the known headings, or else from the first row of `top`."""
        if self.header:
            line, headings = self.header
            columns = headed(self.file, headings, self._roles)
            self._require_titles_above(line, columns)
        else:
            top = top or self.top()
            usual_width = Counter(len(cells) for _, cells in top).most_common()[0][0]
            line, headings = top[0].line, [""] * max(len(top[0].cells), usual_width)
            in_order = [role for role in self._roles if role.need is not Need.OPTIONAL]
            columns = {role.name: [n] for n, role in enumerate(in_order[: len(headings)])}
            columns |= headed(self.file, headings, self._roles)
            if self._has_unknown_header(top, columns):
                headings = top[0].cells

        def rows(_: Sequence[int]) -> Rows:
            return self._regular(self.rows(line, columns, any(headings)), headings)

        return Cells(headings, rows, semicolons=self.dialect.delimiter == ";")

    def rows(self, top: int, columns: Columns, is_headed: bool) -> Iterator[tuple[int, list[str]]]:
        """Of a table that begins at the line `top`. The rows are as long as they were typed."""
        number, passed_over = 0, Counter[str]()

        def lines() -> Iterator[str]:
            nonlocal number
            for number, line in self.file.lines():
                if number > top and line[0].isalnum():  # as nearly all are
                    yield line
                elif _FILLER.fullmatch(line) or (is_headed and number == top):
                    continue
                elif _MARKED.match(line) and (
                    (is_headed and number < top) or self._is_comment(number, line, columns)
                ):
                    pass_over("comment line", line)
                elif number < top and not _MARKED.match(line):
                    pass_over("title line", line)
                else:
                    yield line

        def pass_over(kind: str, line: str) -> None:
            passed_over[kind] += 1
            self.file.passed_over[kind] = passed_over[kind]
            with located(self.file.path, number):
                self._hear(line)

        try:
            for cells in self.dialect.rows(lines()):
                yield number, list(map(str.strip, cells))
        except csv.Error as error:
            reason = f"a quotation mark is misplaced or open ({error})"
            raise self.file.fault(number, reason) from None

    def _regular(self, rows: Iterator[tuple[int, list[str]]], headings: list[str]) -> Rows:
        """Each with a cell for every column."""
        width, repeats = len(headings), 0
        for line, cells in rows:
            if cells and cells[0][:1] in "Ee" and _CLOSING.fullmatch(" ".join(cells)):
                for later, _ in rows:
                    raise self.file.fault(later, f"more follows the table's end at line {line}")
                self.file.passed_over["closing line"] = 1
                return
            if len(cells) != width:
                if any(cells[width:]):
                    reason = f"found {len(cells)} cells, but there are {width} columns"
                    advice = f"quote any cell that holds {self.dialect.delimiter!r}"
                    raise self.file.fault(line, f"{reason}; {advice}")
                cells = (cells + [""] * width)[:width]
            if cells != headings:
                yield line, cells
            elif any(headings):
                self.file.passed_over["repeated heading"] = repeats = repeats + 1

    def _known_header(self) -> tuple[Row, Dialect] | None:
        """The first line of headings with a row under it, or else the last with anything."""
        if self.file.hint("header") == "no":
            return None
        found, lines = None, [*list(self.remarks)[-1:], *self.head[: MOST_TITLE_ROWS + 1]]
        for index, (number, line) in enumerate(lines):
            below = next((text for _, text in lines[index + 1 :] if not _REMARK.match(text)), "")
            is_remark = bool(_REMARK.match(line))
            for dialect in map(Dialect, self._delimiter or DELIMITERS.values()):
                headings, row = dialect.split(line.lstrip("#% " * is_remark)), dialect.split(below)
                with located(self.file.path, number):
                    columns = self._named_by(headings, is_remark)
                # Words in a comment, or with only spaces between them, may well be a sentence.
                is_prose = is_remark or dialect.delimiter == " "
                leads = len(columns) > 1 or [0] in columns.values()
                if not columns or (is_prose and not (leads and len(row) == len(headings))):
                    continue
                above = (dialect.split(text) for n, text in self.head if n < number)
                if any(
                    {*headings} & {*each} and self._could_be_row(each, columns) for each in above
                ):
                    continue  # a row that names a place again, as Start,Goal does below A,Start
                if len(row) > 1 and self._could_be_row(row, columns):
                    return Row(number, headings), dialect
                if not is_prose or (not is_remark and len(columns) == len(headings)):
                    found = Row(number, headings), dialect
        return found

    def _named_by(self, headings: list[str], wholly: bool) -> Columns:
        """Nothing, unless the headings name every required role, the state, or two roles."""
        if len(headings) < 2 or headings[0].endswith(":"):
            return {}
        columns = headed(self.file, headings, self._roles)
        named = {r for r, found in columns.items() if found and not self._is_numbered(r)}
        required = {role.name for role in self._roles if role.need is Need.REQUIRED}
        # Numbers head only the cells of a board.
        spread = columns["state"] if len(columns.get("state", [])) > 1 else []
        if any(is_number(cell) for n, cell in enumerate(headings) if n not in spread):
            return {}
        is_partly = "state" in named or min(len(named), len(required)) > 1
        return columns if named >= required or (is_partly and not wholly) else {}

    def _is_numbered(self, role: str) -> bool:
        return (asked(self.file, Role(role, ())) or "")[:1].isdigit()

    def _has_unknown_header(self, top: Sequence[Row], columns: Columns) -> bool:
        """Words above numbers, such that they could not be a row."""
        if answer := self.file.hint("header"):
            return answer == "yes"
        first, *others = (cells for _, cells in top)
        return (
            not self._could_be_row(first, columns)
            and not any(is_number(cell[:1]) or MISSING.fullmatch(cell) for cell in first[1:])
            and any(
                len(row) == len(first)
                and any(map(is_number, row))
                and self._could_be_row(row, columns)
                for row in others
            )
        )

    def _require_titles_above(self, header: int, columns: Columns) -> None:
        for number, line in self.head:
            if number < header and not _MARKED.match(line):
                cells = self.dialect.split(line)
                is_state = self._roles[0].name == "state" and self._roles[0].fits(line.strip())
                if is_state or (len(cells) > 1 and self._could_be_row(cells, columns)):
                    reason = f"this could be data, or a title above the headings on line {header}"
                    raise self.file.fault(
                        number, f"{reason}; give --header no or --lines {header}-"
                    )

    def _is_comment(self, number: int, line: str, columns: Columns) -> bool:
        """Of a line that begins with # or %, as a name, an id or a plug-in's state also may."""
        if answer := self.file.hint("comments"):
            return answer == "yes" or bool(_REMARK.match(line))
        cells = self.dialect.split(line)
        leader = next((role for role, found in columns.items() if found == [0]), None)
        if len(cells) < 2 or (_REMARK.match(line) and leader != "state"):
            return True
        if not self._could_be_row(cells, columns):
            return True
        if leader in ("id", "state") or not line.lstrip().startswith("#"):
            return False
        reason = f"this could be a comment, or a row that begins with {cells[0][:40]!r}"
        raise self.file.fault(number, f"{reason}; give --comments yes or --comments no")

    def _could_be_row(self, cells: list[str], columns: Columns) -> bool:
        return all(
            role.fits(" ".join(cells[n] for n in columns[role.name] if n < len(cells)))
            for role in self._roles
            if role.need is not Need.OPTIONAL and columns.get(role.name)
        )
