"""A solution that is written as the states that it passes, with or without the first."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pipeline.checks.lists import items_of
from pipeline.errors import InputError
from pipeline.search.domain import Domain, Instance
from pipeline.search.problem import ILLEGAL
from pipeline.text import plural, shortened

BETWEEN_STATES = "->|→", "[,;]", "[;|]", " - ", r"(?<=\S)-(?=\S)", " "
"""A state may hold any of them, so each is tried."""

_WORD = re.compile(r"\w+")


class Unreadable(str):
    """Why an answer could not be played, which does not make it wrong."""


Replayed = float | str
"""A solution's cost, or why it is none."""


def readings_as_states(domain: Domain, start: str, text: str) -> Iterator[Replayed]:
    """The outcome of each way in which the text is a list of states."""
    for items in _lists(start, text):
        if not (path := _parsed(domain, items)):
            continue
        instance = domain.instance(start)
        outcome, words = _follow(instance, path), list(map(_WORD.findall, path))
        if isinstance(outcome, str) and all(len(each) == 2 for each in words):
            swapped = _parsed(domain, [" ".join(each[::-1]) for each in words])
            if swapped and not isinstance(_follow(instance, swapped), str):
                outcome = Unreadable(
                    "it is a solution with each pair swapped, as x,y for row,column"
                )
        yield outcome


def _lists(start: str, text: str) -> list[list[str]]:
    lists = [items_of(text, divider) for divider in BETWEEN_STATES]
    if re.fullmatch(r"[\w ]+", text):  # only the ends of lines divided them
        words, width = text.split(), len(start.split())
        lists.append([" ".join(words[n : n + width]) for n in range(0, len(words), width)])
    return [items for n, items in enumerate(lists) if items not in lists[:n]]


def _parsed(domain: Domain, items: Sequence[str]) -> list[str]:
    """Empty unless all are states. A plug-in may not expect the brackets of a printed tuple."""
    with suppress(InputError):
        return list(map(domain.parse_step, items))
    if domain.plugins:
        with suppress(InputError):
            return [domain.parse_step(" ".join(items_of(item, "[, ]"))) for item in items]
    return []


def _follow(instance: Instance, path: Sequence[str]) -> Replayed:
    problem, state, moves = instance.problem, instance.start, list[int]()
    begins = path[0] == instance.describe(state)
    for number, wanted in list(enumerate(path, 1))[begins:]:
        ways = []
        for move in range(problem.degree(state)):
            if (cost := problem.cost(state, move)) != ILLEGAL:
                problem.play(child := state.copy(), move)
                if instance.describe(child) == wanted:
                    ways.append((cost, move, child))
        if not ways:
            fault = f"no move leads to state {number}, {shortened(wanted, 40)!r}"
            ends = instance.goal is not None and path[-1] == instance.describe(instance.goal)
            # With neither end in place, these may be no states, or may run backwards.
            return fault if number > 1 or ends else Unreadable(fault)
        _, move, state = min(ways)
        moves.append(move)
    total = instance.replay(instance.write(moves))
    return f"it is not at the goal after {plural(len(moves), 'move')}" if total is None else total
