"""Play other people's solutions, as they wrote them, by the rules alone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.checks.lists import items_of
from pipeline.checks.state_paths import BETWEEN_STATES, Replayed, Unreadable, readings_as_states
from pipeline.errors import InputError
from pipeline.files.numbers import is_number
from pipeline.search.arrays import States
from pipeline.search.domain import Domain
from pipeline.search.space import Space
from pipeline.text import plural, shortened

_BY_NUMBER = "number"
"""The one convention that a solution shows by itself."""
_BETWEEN_MOVES = "->|→", "[,;]", " "
_LETTER_OR_WORD = re.compile(r"UP|DOWN|LEFT|RIGHT|[^->→]")
_PRIMES = "'\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}"


class Attempt(NamedTuple):
    state: str
    solution: str
    convention: str | None
    """One of the space's ways to name a move. None is the usual one."""


def replay(domain: Domain, attempts: Sequence[Attempt]) -> list[Replayed]:
    """As moves, or else as states. Of several readings, the one that gets furthest counts."""
    found = _as_moves(domain, attempts)
    for row, each in enumerate(attempts):
        if isinstance(found[row], str):
            as_states = readings_as_states(domain, each.state, each.solution)
            found[row] = min([*as_states, found[row]], key=_shortcoming)
    return found


def _shortcoming(outcome: Replayed) -> int:
    """0 for a solution, 1 for an invalid one, and 2 for one that cannot be read."""
    return isinstance(outcome, str) + isinstance(outcome, Unreadable)


def _as_moves(domain: Domain, attempts: Sequence[Attempt]) -> list[Replayed]:
    if not (space := domain.space):
        return [_by_instance(domain, each) for each in attempts]
    rows, found = defaultdict(list), dict[int, Replayed]()
    for row, each in enumerate(attempts):
        is_numbers = _BY_NUMBER in space.conventions and re.fullmatch(r"[\W0-9]+", each.solution)
        rows[_BY_NUMBER if is_numbers else each.convention].append(row)
    for convention, alike in rows.items():
        replayed = _under_any_convention(space, [attempts[row] for row in alike], convention)
        found.update(zip(alike, replayed, strict=True))
    return [found[row] for row in range(len(attempts))]


def _by_instance(domain: Domain, attempt: Attempt) -> Replayed:
    """For a domain with no space, which replays one solution at a time."""
    instance, text = domain.instance(attempt.state), attempt.solution
    separator, lists_states = domain.moves
    lists = [items_of(text, each) for each in (BETWEEN_STATES if lists_states else _BETWEEN_MOVES)]
    likeliest = separator.join(next((items for items in lists if len(items) > 1), lists[0]))
    faults = dict[str, str]()
    for reading in dict.fromkeys([text, *map(separator.join, lists)]):
        try:
            cost = instance.replay(reading)
        except InputError as error:
            if domain.plugins:  # its code has failed, which is no fault of the answer's
                raise
            faults[reading] = Unreadable(error)
            continue
        if cost is not None:
            return cost
        if instance.knows_moves(reading):
            faults[reading] = "it breaks a rule, or does not end at the goal"
        else:
            faults[reading] = Unreadable("it names a move that is unknown there")
    return min(faults[likeliest], *faults.values(), key=_shortcoming)


def _under_any_convention(
    space: Space, attempts: Sequence[Attempt], convention: str | None
) -> list[Replayed]:
    """A solution that holds only under another convention is invalid, but its fault says so."""
    states, usual = space.read([each.state for each in attempts]), next(iter(space.conventions), "")
    convention = convention or usual
    moves = [_moves(space, each.solution, convention) for each in attempts]
    found = _play(space, states, moves, convention)
    for other in [name for name in space.conventions if name not in (convention, _BY_NUMBER)]:
        failed = [row for row, each in enumerate(found) if isinstance(each, str)]
        again = _play(space, states[failed], [moves[row] for row in failed], other)
        for row, outcome in zip(failed, again, strict=True):
            if not isinstance(outcome, str):
                found[row] = f"{found[row]}; it is a solution with --moves {other}"
    known = set(map(str, range(1, space.values)) if convention == _BY_NUMBER else space.moves)
    for row in [row for row, each in enumerate(found) if isinstance(each, str)]:
        if unknown := [name for name in moves[row] if name not in known]:
            found[row] = Unreadable(f"{shortened(unknown[0], 20)!r} is not a move")
        if is_number(attempts[row].solution):
            hint = "for a column of lengths, label with --column expected=…"
            found[row] = Unreadable(f"{found[row]}; {hint}")
    return found


def _play(
    space: Space, states: States, solutions: Sequence[Sequence[str]], convention: str
) -> list[Replayed]:
    """All of them at once, a move at a time."""
    states, faults = states.copy(), dict[int, str]()
    lengths, rows = np.array(list(map(len, solutions))), np.arange(len(states))
    for step in range(int(lengths.max(initial=0))):
        if not len(rows := rows[lengths[rows] > step]):
            break
        typed = np.array([solutions[row][step] for row in rows.tolist()], object)
        origins, moves = np.nonzero(space.legal(states[rows]))
        names = space.name_moves(states[rows[origins]], moves, convention).astype(str)
        is_meant = names == typed[origins]
        going = rows[origins[is_meant]]
        for row in np.setdiff1d(rows, going, assume_unique=True).tolist():
            faults[row] = f"move {step + 1}, {solutions[row][step]!r}, cannot be played there"
        states[going], rows = space.play(states[going], moves[is_meant]), going
    for row in np.flatnonzero(~space.are_goals(states)).tolist():
        faults.setdefault(row, f"it is not at the goal after {plural(lengths[row], 'move')}")
    return [faults.get(row, length) for row, length in enumerate(lengths.tolist())]


def _moves(space: Space, solution: str, convention: str) -> list[str]:
    """The solution's moves, by the space's names wherever it is plain which are meant."""
    if set(words := solution.split() if space.separator else list(solution)) <= set(space.moves):
        return words
    words = items_of(solution, r" (?:->|→) |[,; ]")
    if convention == _BY_NUMBER:
        return words
    if not space.separator:
        return [word[0] for word in _LETTER_OR_WORD.findall("".join(words).upper())]
    return [move for word in words for move in _spelled_out(space, word) or [word]]


def _spelled_out(space: Space, word: str) -> list[str]:
    """Such as 1->3 for 1>3, R1 for R, and R2 for R R where a half turn is no move of its own."""
    names = space.moves
    for name in (word, word.replace("->", ">")):
        if name in names:
            return [name]
    plain = word[:-1] if word[-1] in _PRIMES else word
    if plain in names:
        moves = [plain]
    elif plain[:-1] in names and plain[:-1].isalpha() and plain[-1] in "12":
        moves = [plain[:-1]] * int(plain[-1])
    else:
        return []
    if plain == word:
        return moves
    opposite = space.opposites[names.index(moves[0])]
    return [names[opposite]] * len(moves) if opposite >= 0 else []
