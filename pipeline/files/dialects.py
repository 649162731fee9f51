"""What divides a line of text into cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.files.numbers import is_number
from pipeline.files.reading import LONGEST_LINE
from pipeline.text import listed

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}


class Dialect(NamedTuple):
    delimiter: str
    margin: int = 0
    """Empty columns on the left: a spreadsheet's table need not begin in its first."""

    def rows(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        csv.field_size_limit(LONGEST_LINE)
        is_plain = self.delimiter != " " and not self.margin
        lines = (line if is_plain and '"' not in line else self._tidied(line) for line in lines)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)

    def split(self, line: str) -> list[str]:
        """A line's cells, without the empty ones at its end."""
        cells = [cell.strip() for cell in next(self.rows([line], strict=False), [])]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def _tidied(self, line: str) -> str:
        if self.delimiter == " ":
            line = re.sub(r"\s#\s.*", "", line) if "#" in line else line
            return line.replace("\t", " ").strip() + "\n"
        if '"' in line:
            line = re.sub(rf'" +(?=[{self.delimiter}\n]|$)', '"', line)
        return line.removeprefix(self.delimiter * self.margin)


def likely_delimiter(lines: Sequence[str]) -> str:
    """The mark that divides most lines, or else spaces. Raises InputError if two do."""
    lines = [re.sub(r'"[^"]*"', "quoted", line).strip() for line in lines]
    marks = [mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) > len(lines)]
    if "," in marks:
        words = [re.split(r"[\s;|]+", line) for line in lines if "," in line]
        are_decimal = all(is_number(word) for row in words for word in row if "," in word)
        if are_decimal and min(map(len, words)) > 1:
            # In `A B 1,5` alone, nothing tells a decimal comma from a delimiter.
            marks = [",", " "] if marks == [","] and len(words) == len(lines) else marks[:-1]
        elif "\t" in marks and all(",\t" in line for line in lines if "\t" in line):
            marks.remove("\t")
    if len(marks) > 1 and " " not in marks:
        marks = [mark for mark in marks if len({line.count(mark) for line in lines}) == 1] or marks
        ends = {mark: lines[-1].strip(mark).rpartition(mark)[2].strip() for mark in marks}
        marks = [mark for mark in marks if is_number(ends[mark])] or marks
    if len(marks) > 1:
        options = [f"--delimiter {name}" for name, mark in DELIMITERS.items() if mark in marks]
        raise InputError(f"the cells could be divided in more than one way; give {listed(options)}")
    return marks[0] if marks else " "
