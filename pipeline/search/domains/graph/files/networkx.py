"""What networkx.write_edgelist writes by default: `A B {'weight': 2}`."""

import re
from collections.abc import Sequence
from itertools import islice

from pipeline.files.columns import MOST_COLUMNS, Cells, Rows
from pipeline.files.reading import InputFile

_WORD, _CELL = r"(\([^()]*\)|[^\s{]+)", r"([^\t,;|{]+)"
_EDGE = rf"(?!# )(?:{_WORD} {_WORD} |{_CELL}([\t,;|]){_CELL}\4)(\{{.*}})\s*"
_EXPECTED = (
    "two places and attributes, as in A B {}; if names hold spaces, write with delimiter=';'"
)
_ATTRIBUTE = re.compile(
    r"""'([^']*)': (?:np\.\w+\(([^()]*)\)|'([^']*)'|("[^"]*"|\[[^]]*]|\{[^}]*}|<[^>]*>|[^,}]*))"""
)


def cells(file: InputFile) -> Cells | None:
    """None for another format. Every attribute that any edge has is a column."""
    if not re.search(r"[\s,;|]\{('|}\s*$)", next(iter(file.sample.values()), "")):
        return None
    keys, lines = dict[str, None](), (line for _, line in file.lines())
    while text := "".join(islice(lines, 200)):
        keys |= dict.fromkeys(re.findall(r"'([^'\n]*)': ", text))
        if len(keys) > MOST_COLUMNS:
            raise file.fault(None, f"more than the limit of {MOST_COLUMNS:,} attributes")

    def rows(_: Sequence[int]) -> Rows:
        for number, edge in file.matches(_EDGE, r"\s*#( |[^{]*$)", _EXPECTED):
            values = {key: a or b or c for key, a, b, c in _ATTRIBUTE.findall(edge[6])}
            yield number, [edge[1] or edge[3], edge[2] or edge[5], *map(values.get, keys)]

    return Cells(["u", "v", *keys], rows)
