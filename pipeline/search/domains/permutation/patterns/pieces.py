"""The pieces of a table as a user names them, such as `1-7` or `CORNER:1-4,EDGE:1-3?`."""

import itertools
import math
import re
from collections.abc import Sequence

from pipeline.errors import InputError
from pipeline.search.domains.permutation.definition import Definition
from pipeline.search.domains.permutation.patterns.index import MOST_BITS, entries_of
from pipeline.search.domains.permutation.patterns.points import Team, points_of
from pipeline.text import listed, shortened

MOST_ENTRIES = 1 << 40

_NONE = "none"
_ITEM = re.compile(r"(?:(\w+):)?([0-9]{1,3})(?:-([0-9]{1,3}))?(\??)")


def parse_pieces(definition: Definition, text: str) -> tuple[Team, ...]:
    """A `?` leaves out the twists of the pieces before it. A set's name holds until the next."""
    if text == _NONE:
        return ()
    names, teams = _set_names(definition), points_of(definition).teams
    name, twistless = names[0] if len(names) == 1 else None, {}
    for item in text.replace(" ", "").split(","):
        if not (match := _ITEM.fullmatch(item)):
            example = write_pieces(definition, teams[:3])
            raise InputError(
                f"cannot read the pieces {shortened(text, 60)!r}; write them like {example}"
            )
        if (name := match[1] or name) not in names:
            raise InputError(f"put the set of {item} before it, with a colon: {listed(names)}")
        first, last = sorted([int(match[2]), int(match[3] or match[2])])
        for kind in range(first, last + 1):
            if (key := (names.index(name), kind)) not in {team[:2] for team in teams}:
                raise InputError(f"there is no piece {kind} in {name}")
            twistless[key] = bool(match[4])
    chosen = tuple(
        t._replace(twists=1) if twistless[t[:2]] else t for t in teams if t[:2] in twistless
    )
    if (entries := entries_of(chosen)) == math.inf:
        raise InputError(f"a table with identical pieces can span at most {MOST_BITS} places")
    if entries > MOST_ENTRIES:
        raise InputError(
            f"a table of {shortened(text, 60)} would take over a terabyte; choose fewer pieces"
        )
    return chosen


def write_pieces(definition: Definition, teams: Sequence[Team]) -> str:
    whole, names = points_of(definition).teams, _set_names(definition)
    twistless = {team[:2] for team in teams if team not in whole}
    items, kinds = [], sorted({team[:2] for team in teams})
    for number, own in itertools.groupby(kinds, lambda kind: kind[0]):
        prefix = f"{names[number]}:" * (len(names) > 1)
        steps = [(kind - n, (number, kind) in twistless, kind) for n, (_, kind) in enumerate(own)]
        for (_, is_twistless), run in itertools.groupby(steps, lambda step: step[:2]):
            first, *rest = (step[2] for step in run)
            items.append(f"{prefix}{first}" + (f"-{rest[-1]}" if rest else "") + "?" * is_twistless)
            prefix = ""
    return ",".join(items) or _NONE


def _set_names(definition: Definition) -> list[str]:
    """The sets' names, or their numbers from 1 if any name would not survive a command line."""
    names = [each.name for each in definition.sets]
    are_plain = all(re.fullmatch(r"\w+", name) for name in names) and len(set(names)) == len(names)
    return names if are_plain else [str(number + 1) for number in range(len(names))]
