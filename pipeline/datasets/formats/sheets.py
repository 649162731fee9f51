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
from itertools import takewhile

from pipeline.datasets.formats.columns import Columns, Need, Role, could_be_row, headed
from pipeline.datasets.formats.dialects import DELIMITERS, Dialect, likely_delimiter
from pipeline.datasets.formats.headings import (
    REMARK,
    has_unknown_headings,
    known_headings,
    with_board_joined,
)
from pipeline.datasets.formats.reading import InputFile
from pipeline.datasets.formats.table import SAMPLE_ROWS, Cells, Rows
from pipeline.datasets.formats.text import MOST_TITLE_ROWS, Line, Row, located
from pipeline.errors import InputError

_MARKED = re.compile(r' *"?[#%]|\s*[#%]\s')
_FILLER = re.compile(r'[\s,;|"]*+(sep=.?|(?=.*(---|===))[-=|:+ ]*+)?\s*')
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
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
            if REMARK.match(line) and not self.head:
                self.remarks.append((number, line))
            elif not _FILLER.fullmatch(line):
                self.head.append((number, line))
            if len(self.head) == SAMPLE_ROWS:
                break
        self._delimiter = DELIMITERS.get(file.hint("delimiter") or "")
        dialects = list(map(Dialect, self._delimiter or DELIMITERS.values()))
        candidates = [*list(self.remarks)[-1:], *self.head[: MOST_TITLE_ROWS + 2]]
        known = file.hint("header") != "no" and known_headings(file, candidates, dialects, roles)
        self.header: Row | None
        self.header, self.dialect = known or (None, Dialect(" "))

    def top(self) -> list[Row]:
        """The table's first rows, with any headings and without any titles."""
        lines = {number: line for number, line in self.head if not REMARK.match(line)}
        if header := self.header:
            below = (
                Row(n, self.dialect.split(line)) for n, line in lines.items() if n > header.line
            )
            return [header, *below]
        if not lines:
            raise self.file.fault(None, "the file is empty")
        with located(self.file.path):
            delimiter = self._delimiter or likely_delimiter(list(lines.values()))
        rows = [Row(number, Dialect(delimiter).split(line)) for number, line in lines.items()]
        wide = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
        first = next((row for row in wide if not _MARKED.match(lines[row.line])), wide[0])
        for number, line in lines.items():
            # A row that was typed with another delimiter would look like a title.
            words = (
                re.findall(r"[^\s,;|]+", line)
                if number < first.line and not _MARKED.match(line)
                else []
            )
            if len(words) == len(first.cells) and any(words[0] in row.cells for row in wide):
                raise self._could_be_data(number, first.line)
        rows = [
            row
            for row in rows
            if row >= first and (row.cells[1:] or not _MARKED.match(lines[row.line]))
        ] or [first]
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
            answer = self.file.hint("header")
            if answer == "yes" or (not answer and has_unknown_headings(top, columns, self._roles)):
                headings = top[0].cells

        def rows(_: Sequence[int]) -> Rows:
            typed = self.rows(line, columns, any(headings))
            if self.dialect.delimiter == " " and "state" in columns:
                typed = ((n, with_board_joined(row, len(headings), columns)) for n, row in typed)
            return self._regular(typed, headings)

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
        width, repeats, line, cells = len(headings), 0, 0, [""]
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
        if _TOTAL.fullmatch(cells[0]) and not self.file.hint("lines"):
            reason = f"this could be a row or totals; give --lines 1-{line} or --lines 1-{line - 1}"
            raise self.file.fault(line, reason)

    def _require_titles_above(self, header: int, columns: Columns) -> None:
        for number, line in self.head:
            if number < header and not _MARKED.match(line):
                cells = self.dialect.split(line)
                is_state = self._roles[0].name == "state" and self._roles[0].fits(line.strip())
                if is_state or (len(cells) > 1 and could_be_row(cells, columns, self._roles)):
                    raise self._could_be_data(number, header)

    def _could_be_data(self, title: int, top: int) -> InputError:
        reason = f"this could be data, or a title above the table that begins on line {top}"
        return self.file.fault(title, f"{reason}; if it is a title, give --lines {top}-")

    def _is_comment(self, number: int, line: str, columns: Columns) -> bool:
        """Of a line that begins with # or %, as a name, an id or a plug-in's state also may."""
        if answer := self.file.hint("comments"):
            return answer == "yes" or bool(REMARK.match(line))
        cells = self.dialect.split(line)
        if self.header and self.dialect.delimiter == " ":
            cells = with_board_joined(cells, len(self.header.cells), columns)
        leader = next((role for role, found in columns.items() if found == [0]), None)
        if len(cells) < 2 or (REMARK.match(line) and leader != "state"):
            return True
        if not could_be_row(cells, columns, self._roles):
            return True
        if leader in ("id", "state") or not line.lstrip().startswith("#"):
            return False
        reason = f"this could be a comment, or a row that begins with {cells[0][:40]!r}"
        raise self.file.fault(number, f"{reason}; give --comments yes or --comments no")
