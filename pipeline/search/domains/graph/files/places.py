"""The places of a graph, numbered in the order in which its file first names them."""

import re

from pipeline.errors import InputError
from pipeline.files.reading import InputFile
from pipeline.search.domains.graph.domain import ARROW
from pipeline.text import tidy

MOST_PLACES = 1_000_000
_WHOLE_WITH_POINT = re.compile(r"^([0-9]+)\.0+$")


class Places(dict[str, int]):
    """Each spelling's number. Looking up a new name adds the place."""

    def __init__(self, file: InputFile) -> None:
        self.names: list[str] = []
        self._name_case = file.hint("name-case")
        self._by_key: dict[str, int] = {}
        """Only for names that differ from their key, which saves an index where none does."""

    def __missing__(self, spelling: str) -> int:
        name = spelling if spelling.isascii() and spelling.isalnum() else _checked(spelling)
        if (number := self.find(name)) is None:
            number = len(self.names)
            if number == MOST_PLACES:
                raise InputError(f"a graph has at most {MOST_PLACES:,} places")
            self.names.append(name)
            if (key := _key(name)) != name:
                self._by_key[key] = number
        elif self.names[number] != name and self._name_case != "same":
            raise InputError(
                f"{self.names[number][:80]!r} and {name[:80]!r} could be one place or two; "
                "give --name-case same or --name-case distinct"
            )
        self[name] = self[spelling] = number
        return number

    def find(self, spelling: str) -> int | None:
        name = spelling if spelling.isascii() and spelling.isalnum() else tidy(spelling)
        if name in self or self._name_case == "distinct":
            return self.get(name)
        key = _key(name)
        return self._by_key.get(key, self.get(key))

    def clear(self) -> None:
        super().clear()
        self._by_key.clear()


def _key(name: str) -> str:
    """What ASH and Ash share, and also 7 and the 7.0 that pandas may make of it."""
    return _WHOLE_WITH_POINT.sub(r"\1", name.casefold()) if "." in name else name.casefold()


def _checked(spelling: str) -> str:
    if not (name := tidy(spelling)):
        raise InputError("a place's name is missing")
    if ARROW.search(name):
        raise InputError("a place's name cannot hold an arrow")
    if "\n" in spelling:
        raise InputError("a place's name runs over several lines, so a quotation mark may be open")
    return name
