"""Which spellings in a graph's files name the same place."""

import re
from collections.abc import Callable
from itertools import compress

import numpy as np

from pipeline.errors import InputError
from pipeline.files.reading import InputFile
from pipeline.search.arrays import Array
from pipeline.search.domains.graph.domain import ARROW
from pipeline.text import tidy

MOST_PLACES = 1_000_000
_WHOLE_WITH_POINT = re.compile(r"^([0-9]+)\.0+$")


def name_places(
    file: InputFile, spellings: list[str], fault: Callable[[int, str], InputError]
) -> tuple[list[str], Array]:
    """The places' names, and each spelling's place. `fault` locates a spelling by its index."""
    names, name_case = spellings.copy(), file.hint("name-case")
    if all(map(str.isdecimal, spellings)):  # as in most large graphs, and no two can be alike
        return names, np.arange(len(names), dtype=np.int32)
    for index, spelling in enumerate(spellings):
        if not (spelling.isascii() and spelling.isalnum()):
            if flaw := _flaw(spelling):
                raise fault(index, f"a place's name {flaw}")
            if (name := tidy(spelling)) != spelling:
                names[index] = name

    # Hashes pick out the few that may be alike, since an index of a million keys is large.
    key = str if name_case == "distinct" else loosely
    hashes = np.fromiter(map(hash, map(key, names)), np.int64)
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    earliest, by_key = np.arange(len(names)), dict[str, int]()
    for index in np.flatnonzero(sizes[groups] > 1).tolist():
        earliest[index] = first = by_key.setdefault(key(names[index]), index)
        if names[first] != names[index] and not name_case:
            doubt = f"{names[first][:80]!r} and {names[index][:80]!r} could be one place or two"
            raise fault(index, f"{doubt}; give --name-case same or --name-case distinct")
    is_first = earliest == np.arange(len(names))
    return list(compress(names, is_first)), (np.cumsum(is_first, dtype=np.int32) - 1)[earliest]


def loosely(name: str) -> str:
    """What ASH and Ash share, and also 7 and the 7.0 that pandas may make of it."""
    return _WHOLE_WITH_POINT.sub(r"\1", name.casefold()) if "." in name else name.casefold()


def place_finder(names: list[str]) -> Callable[[str], int | None]:
    """For the tables that go with a graph. Spelling matters only if it tells places apart."""
    numbers = {loosely(name): place for place, name in enumerate(names)}
    if len(numbers) == len(names):
        return lambda name: numbers.get(loosely(tidy(name)))
    numbers = {name: place for place, name in enumerate(names)}
    return lambda name: numbers.get(tidy(name))


def _flaw(spelling: str) -> str | None:
    if not spelling.strip():
        return "is missing"
    if "\n" in spelling:
        return "runs over several lines, so a quotation mark may be open"
    return "cannot hold an arrow" if ARROW.search(spelling) else None
