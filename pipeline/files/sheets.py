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
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pipeline.errors import InputError
from pipeline.files.columns import MOST_COLUMNS, Cells, Columns, Need, Role, asked, headed
from pipeline.files.dialects import DELIMITERS, Dialect, likely_delimiter
from pipeline.files.numbers import MISSING, is_number
from pipeline.files.reading import FILLER, MOST_TITLE_ROWS, REMARK, InputFile, Row

TOTAL = re.compile(r"(grand |sub)?(totals?\b.*|sum:?)", re.IGNORECASE)
_SUMMARY = re.compile(r"(all|average|avg|mean|median)?:?", re.IGNORECASE)
_MARKED = re.compile(r' *"?[#%]|\s*[#%]\s')
_COUNTS = re.compile(r"[0-9\s,;]+")
_CLOSING = re.compile(r"\W*(end of (input|file)|end|eof)\W*", re.IGNORECASE)


class Sheet:
    """A text file that may be a table. Only its first lines are held."""

    def __init__(self, file: InputFile, roles: Sequence[Role]) -> None:
        self.file, self._roles = file, roles
        self._delimiter = DELIMITERS.get(file.hint("delimiter") or "")
        known = file.hint("header") != "no" and self._known_headings()
        self.header: Row | None
        self.header, self.dialect = known or (None, Dialect(" "))

    def top(self) -> list[Row]:
        """The table's first rows, with any headings and without any titles."""
        if not (lines := self.file.sample) and not self.header:
            raise self.file.fault(None, "the file is empty")
        if header := self.header:
            return [header, *((n, self.dialect.split(lines[n])) for n in lines if n > header[0])]
        with self.file.at():
            delimiter = self._delimiter or likely_delimiter(list(lines.values()))
        rows = {number: Dialect(delimiter).split(line) for number, line in lines.items()}
        wide = [n for n in rows if sum(map(bool, rows[n])) > 1] or list(rows)
        plain = [n for n in rows if not _MARKED.match(lines[n])]
        first = next((n for n in wide if n in plain), wide[0])
        for number in takewhile(first.__gt__, plain):
            # A row that was typed with another delimiter would look like a title.
            words = re.findall(r"[^\s,;|]+", lines[number])
            if len(words) == len(rows[first]) and any(words[0] in rows[n] for n in wide):
                raise self._could_be_data(number, first)
        kept = [n for n in rows if n == first or (n > first and (n in plain or rows[n][1:]))]
        margin = min(len(list(takewhile("".__eq__, rows[n]))) for n in kept)
        self.dialect = Dialect(delimiter, margin)
        return [(number, rows[number][margin:]) for number in kept]

    def cells(self, top: Sequence[Row] | None = None) -> Cells:
        """The table under its known headings, or else from the first row of `top`."""
        top = top or self.top()
        line, headings = top[0]
        if self.header:
            columns = headed(self.file, headings, self._roles)
            self._require_titles_above(line, columns)
        else:
            usual_width = Counter(len(cells) for _, cells in top).most_common()[0][0]
            blank = [""] * max(len(headings), usual_width)
            in_order = [role for role in self._roles if role.need is not Need.OPTIONAL]
            columns = {role.name: [n] for n, role in enumerate(in_order[: len(blank)])}
            columns |= headed(self.file, blank, self._roles)
            answer = self.file.hint("header")
            if not (answer == "yes" if answer else self._has_unknown_headings(top, columns)):
                headings = blank
        return Cells(
            headings,
            lambda _: self._regular(line, headings, columns),
            self.dialect.delimiter == ";",
        )

    def rows(self, top: int, columns: Columns, is_headed: bool) -> Iterator[Row]:
        """The rows of the table that begins at line `top`, each as long as it was typed."""
        number, passed_over = 0, self.file.passed_over
        passed_over.clear()

        def lines() -> Iterator[str]:
            nonlocal number
            for number, line in self.file.lines():
                if number > top and line[0].isalnum():  # as nearly all are
                    yield line
                elif FILLER.fullmatch(line) or (is_headed and number == top):
                    continue
                elif number < top and not _MARKED.match(line):
                    passed_over["count line" if _COUNTS.fullmatch(line) else "title line"] += 1
                elif _MARKED.match(line) and (
                    (is_headed and number < top) or self._is_comment(number, line, columns)
                ):
                    passed_over["comment line"] += 1
                else:
                    yield line

        try:
            for cells in self.dialect.rows(lines()):
                yield number, [*map(str.strip, cells)]
        except csv.Error as error:
            reason = f"a quotation mark is misplaced or open ({error})"
            raise self.file.fault(number, reason) from None

    def _regular(self, top: int, headings: list[str], columns: Columns) -> Iterator[Row]:
        """The rows, each with exactly one cell for every column."""
        width, rows, last = len(headings), self.rows(top, columns, any(headings)), deque[Row]([], 4)
        for line, cells in rows:
            if cells and cells[0][:1] in "Ee" and _CLOSING.fullmatch(" ".join(cells)):
                for later, _ in rows:
                    raise self.file.fault(later, f"more follows the table's end at line {line}")
                self.file.passed_over["closing line"] += 1
                break
            if len(cells) != width:
                cells = self._rejoined(cells, width, columns)
                if any(cells[width:]):
                    reason = f"found {len(cells)} cells, but there are {width} columns"
                    advice = f"quote any cell that holds {self.dialect.delimiter!r}"
                    raise self.file.fault(line, f"{reason}; {advice}")
                cells = (cells + [""] * width)[:width]
            if cells != headings:
                last.append(row := (line, cells))
                yield row
            elif any(headings):
                self.file.passed_over["repeated heading"] += 1
        self._require_no_totals(last, columns)

    def _require_no_totals(self, last: Sequence[Row], columns: Columns) -> None:
        """Refuse a last row that says "total", or has only numbers where others have a name."""
        first, _, end = (self.file.hint("lines") or "1-").partition("-")
        words = {n: next((c for c in row if c and not is_number(c)), "") for n, row in last}
        totals = [line for line, word in words.items() if TOTAL.fullmatch(word)]
        if [0] not in columns.values() and any(cells[0] for _, cells in last):
            line, (name, *others) = last[-1]
            if _SUMMARY.fullmatch(name) and all(map(is_number, filter(None, others))):
                totals.append(line)
        if totals and not end:
            options = f"--lines {first}-{last[-1][0]} or --lines {first}-{totals[0] - 1}"
            raise self.file.fault(totals[0], f"this could be a row or totals; give {options}")

    def _known_headings(self) -> tuple[Row, Dialect] | None:
        """The first line that names the roles above a row, or else the last that names them.

        It may be a comment directly above the rows, as NumPy and SNAP write headings.
        """
        found, sample = None, self.file.sample
        for number, line in self.file.head[: 2 * MOST_TITLE_ROWS + 2]:
            below, is_remark = next((n for n in sample if n > number), 0), number not in sample
            if is_remark and any(number < n < below for n, _ in self.file.head):
                continue
            for dialect in map(Dialect, self._delimiter or DELIMITERS.values()):
                self.dialect = dialect
                headings = dialect.split(line.lstrip("#% ") if is_remark else line)
                with self.file.at(number):
                    if not (columns := self._named_by(headings, wholly=is_remark)):
                        continue
                # Start,Goal is a row if it comes below A,Start.
                above = (dialect.split(sample[n]) for n in sample if n < number)
                if any({*headings} & {*row} and self._fits(row, columns) for row in above):
                    continue
                row = dialect.split(sample.get(below, ""))
                row = self._rejoined(row, len(headings), columns) if len(columns) > 1 else row
                # Words in a comment, or with only spaces between them, may well be a sentence.
                is_prose = is_remark or dialect.delimiter == " "
                mentions_in_passing = len(columns) == 1 and [0] not in columns.values()
                if is_prose and (len(row) != len(headings) or mentions_in_passing):
                    continue
                if len(row) > 1 and self._fits(row, columns):
                    return (number, headings), dialect
                if not is_prose or (not is_remark and len(columns) == len(headings)):
                    found = (number, headings), dialect
        return found

    def _named_by(self, headings: list[str], wholly: bool) -> Columns:
        """The columns of these headings, if they name all required roles, the state, or two."""
        if not 2 <= len(headings) <= MOST_COLUMNS or headings[0].endswith(":"):
            return {}
        columns = headed(self.file, headings, self._roles)
        # Numbers head only the parts of a state that is spread over columns.
        parts = columns["state"] if len(columns.get("state", [])) > 1 else []
        if any(is_number(heading) for n, heading in enumerate(headings) if n not in parts):
            return {}
        by_number = {r.name for r in self._roles if (asked(self.file, r) or "")[:1].isdigit()}
        named = {role for role, found in columns.items() if found} - by_number
        required = {role.name for role in self._roles if role.need is Need.REQUIRED}
        is_partly_named = "state" in named or min(len(named), len(required)) > 1
        return columns if named >= required or (is_partly_named and not wholly) else {}

    def _has_unknown_headings(self, top: Sequence[Row], columns: Columns) -> bool:
        """Whether the first row has words above numbers, such that it could not be data."""
        first, *others = (cells for _, cells in top)
        has_values = any(cell[:1].isdigit() or MISSING.fullmatch(cell) for cell in first[1:])
        is_above_numbers = any(len(r) == len(first) and any(map(is_number, r)) for r in others)
        return is_above_numbers and not has_values and not self._fits(first, columns)

    def _fits(self, cells: Sequence[str], columns: Columns) -> bool:
        """Whether the cells could be a row."""
        return all(
            role.fits(" ".join(cells[n] for n in columns[role.name] if n < len(cells)))
            for role in self._roles
            if role.need is not Need.OPTIONAL and columns.get(role.name)
        )

    def _rejoined(self, cells: list[str], width: int, columns: Columns) -> list[str]:
        """Where spaces divide both the cells and a state's words, it spills over its column."""
        state = columns.get("state", [])
        if self.dialect.delimiter != " " or len(state) != 1 or len(cells) <= width:
            return cells
        start, end = state[0], state[0] + 1 + len(cells) - width
        joined = [*cells[:start], " ".join(cells[start:end]), *cells[end:]]
        return joined if self._roles[0].joins(cells[start:end]) else cells

    def _require_titles_above(self, header: int, columns: Columns) -> None:
        for number, line in self.file.sample.items():
            if number < header and not _MARKED.match(line):
                cells = self.dialect.split(line)
                is_state = self._roles[0].name == "state" and self._roles[0].fits(line.strip())
                if is_state or (len(cells) > 1 and self._fits(cells, columns)):
                    raise self._could_be_data(number, header)

    def _could_be_data(self, title: int, top: int) -> InputError:
        reason = f"this could be data, or a title above the table that begins on line {top}"
        return self.file.fault(title, f"{reason}; if it is a title, give --lines {top}-")

    def _is_comment(self, number: int, line: str, columns: Columns) -> bool:
        """Whether a line that begins with # or % is a comment. Names and states may begin so."""
        if answer := self.file.hint("comments"):
            return answer == "yes" or bool(REMARK.match(line))
        cells = self.dialect.split(line)
        if self.header:
            cells = self._rejoined(cells, len(self.header[1]), columns)
        leader = next((role for role, found in columns.items() if found == [0]), None)
        is_remark = REMARK.match(line) and leader != "state"
        if len(cells) < 2 or is_remark or not self._fits(cells, columns):
            return True
        if leader in ("id", "state") or not line.lstrip().startswith("#"):
            return False
        reason = f"this could be a comment, or a row that begins with {cells[0][:40]!r}"
        raise self.file.fault(number, f"{reason}; give --comments yes or --comments no")
