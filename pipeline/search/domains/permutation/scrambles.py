"""Scrambles: moves by name, each with an optional count and prime, as in R U2 F'."""

import re
from collections.abc import Mapping

from pipeline.errors import InputError
from pipeline.search.domains.permutation.definition import Definition, Move
from pipeline.text import listed, shortened

_PRIMES = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}\N{ACUTE ACCENT}", "'''")
_SUFFIX = re.compile("([0-9]{0,6})(')?")
_LONGEST_SUFFIX = 7
_LONGEST_SCRAMBLE = 10_000


def split_power(word: str, names: Mapping[str, object]) -> tuple[str, int] | None:
    """The longest name that the word begins with, and how often the rest says to play it."""
    if word in names:
        return word, 1
    word = word.translate(_PRIMES)
    for end in range(len(word), max(len(word) - _LONGEST_SUFFIX - 1, 0), -1):
        if word[:end] in names and (suffix := _SUFFIX.fullmatch(word, end)):
            return word[:end], int(suffix[1] or 1) * (-1 if suffix[2] else 1)
    return None


def powers_in(scramble: str, names: Mapping[str, object]) -> list[tuple[str, int]]:
    # Brackets do not divide words here, since they may mean a repeat or a commutator.
    words, found = scramble.replace(",", " ").split(), []
    if len(words) > _LONGEST_SCRAMBLE:
        raise InputError(f"a scramble may have at most {_LONGEST_SCRAMBLE:,} moves")
    for word in words:
        if not (power := split_power(word, names)):
            hint = ", with spaces between them" * any(map(word.startswith, names))
            known = shortened(listed(list(names)), 100)
            raise InputError(f"{shortened(word, 20)!r} is not a move; use {known}{hint}")
        found.append(power)
    return found


def as_one_move(name: str, scramble: str, moves: Mapping[str, Move], rules: Definition) -> Move:
    found, powers = rules.identity(name), powers_in(scramble, moves)
    steps = {(base, times): rules.power(moves[base], times) for base, times in set(powers)}
    for power in powers:
        found = rules.product(found, steps[power])
    return found
