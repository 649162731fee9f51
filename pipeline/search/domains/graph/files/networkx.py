"""What networkx.write_edgelist writes by default: `A B {'weight': 2}`."""

import re
from collections.abc import Sequence
from itertools import islice

from pipeline.files.reading import InputFile
from pipeline.files.sheets import Sheet
from pipeline.files.table import MOST_COLUMNS, Cells, Rows

_WORD, _CELL = r"(\([^()]*\)|[^\s{]+)", r"([^\t,;|{]+)"
_EDGE = re.compile(rf"(?!# )(?:{_WORD} {_WORD} |{_CELL}([\t,;|]){_CELL}\4)(?=\{{.*}}\s*$)")
_ATTRIBUTE = re.compile(
    r"""'([^']*)': (?:np\.\w+\(([^()]*)\)|'([^']*)'|("[^"]*"|\[[^]]*]|\{[^}]*}|<[^>]*>|[^,}]*))"""
)


def has_attributes(sheet: Sheet) -> bool:
    return bool(sheet.head and re.search(r"[\s,;|]\{('|}\s*$)", sheet.head[0][1]))


def cells(file: InputFile) -> Cells:
    """Every attribute that any edge has is a column."""
    keys, lines = dict[str, None](), (line for _, line in file.lines())
    while text := "".join(islice(lines, 200)):
        keys |= dict.fromkeys(re.findall(r"'([^'\n]*)': ", text))
        if len(keys) > MOST_COLUMNS:
            raise file.fault(None, f"more than the limit of {MOST_COLUMNS:,} attributes")

    def rows(_: Sequence[int]) -> Rows:
        for number, line in file.lines():
            if edge := _EDGE.match(line):
                values = {key: a or b or c for key, a, b, c in _ATTRIBUTE.findall(line, edge.end())}
                yield number, [edge[1] or edge[3], edge[2] or edge[5], *map(values.get, keys)]
            elif line.strip() and not re.match(r"\s*#( |[^{]*$)", line):
                reason = "expected two places and their attributes, as in A B {}"
                raise file.fault(
                    number, f"{reason}; if names hold spaces, write with delimiter=';'"
                )

    return Cells(["u", "v", *keys], rows)
