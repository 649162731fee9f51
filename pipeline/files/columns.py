"""Which column of a table plays which role.

The user's --column decides first, and a heading next. Order decides only among the columns that
are then left, if there are just as many as the roles need and no heading says otherwise.
"""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.files.reading import InputFile
from pipeline.text import listed, tidy

MOST_COLUMNS = 10_000
_BYSTANDER = re.compile(
    r"#|unnamed_[0-9]+|index_level_0|(edge|link|road|row|item|osm|f)?_?(id|index|number|no|nr)"
    r"|key|type|colou?r|date|year|timestamp|notes?|comments?|lat(itude)?|lon(gitude)?"
)
"""Headings that are understood, so that their columns get no role by order."""
_NUMERIC = re.compile(r"\W?[0-9]")

Columns = dict[str, list[int]]
"""The columns that play each role. Only a state may take more than one."""
Rows = Iterator[tuple[int, Sequence[Any]]]


class Cells(NamedTuple):
    """What a format offers, before any column has a role."""

    headings: list[str]
    """One for each column, and empty where it has none."""
    rows: Callable[[Sequence[int]], Rows]
    """Reads numbered rows afresh, with the given columns filled. Give none to sample them all."""
    semicolons: bool = False


class Need(Enum):
    REQUIRED = auto()
    USUAL = auto()
    """Numbers that may be absent. A column that might hold them is never ignored unasked."""
    OPTIONAL = auto()
    """Read only under a heading."""


class Role(NamedTuple):
    name: str
    headings: Sequence[str]
    """Patterns for headings in lower case, with `_` between words, the surest first."""
    fits: Callable[[str], object] = bool
    """Whether a cell could be a value."""
    need: Need = Need.REQUIRED
    spread: Callable[[list[str]], list[int]] = lambda _: []
    """Finds, by their headings, several columns that hold one value together."""
    joins: Callable[[list[str]], bool] = lambda _: False
    """Whether several words are one value, where spaces also divide the cells."""
    lists: Sequence[str] = ()
    """Keys under which a JSON object may hold the rows."""
    shared: str | None = None
    """A key under which JSON or NPZ may give one value for all the rows."""


def headed(file: InputFile, headings: Sequence[str], roles: Sequence[Role]) -> Columns:
    """For each role, every column that the user or its surest heading gives it."""
    names, found = _plain(headings), Columns()
    worded = [(n, name) for n, name in enumerate(names) if not name[:1].isdigit()]
    for role in roles:
        if wanted := asked(file, role):
            found[role.name] = _pointed_at(wanted, headings)
    for role in roles:
        taken = {column for columns in found.values() for column in columns}
        free = [(n, name) for n, name in worded if n not in taken]
        matched = ([n for n, name in free if re.fullmatch(each, name)] for each in role.headings)
        ranked = filter(None, matched)
        if role.name not in found and (best := role.spread(names) or next(ranked, [])):
            found[role.name] = best
    return found


def assign(
    file: InputFile, headings: Sequence[str], sample: Sequence[Sequence[str]], roles: Sequence[Role]
) -> Columns:
    """The columns for each role. Raises InputError rather than guess."""

    def fitting(columns: Sequence[int], roles: Sequence[Role]) -> list[int]:
        return [n for n in columns if any(role.fits(row[n]) for role in roles for row in sample)]

    names, found = _plain(headings), headed(file, headings, roles)
    for role in roles:
        columns, wanted = found.get(role.name, []), asked(file, role)
        if wanted and not columns and (wanted != "none" or role.need is Need.REQUIRED):
            labels = [label(headings, column) for column in range(len(headings))[:20]]
            raise InputError(f"there is no column {wanted!r}; choose {listed(labels)}")
        if len(columns) > 1 and not (role.name == "state" and (wanted or role.spread(names))):
            found[role.name] = fitting(columns, [role])
            if len(found[role.name]) != 1 or role.need is not Need.REQUIRED:
                raise doubt([role], headings, columns)

    taken = {column for columns in found.values() for column in columns}
    spare = [n for n, name in enumerate(names) if n not in taken and not _BYSTANDER.fullmatch(name)]
    required = [role for role in roles if role.name not in found and role.need is Need.REQUIRED]
    usual = [role for role in roles if role.name not in found and role.need is Need.USUAL]
    if any(name.strip("#0123456789") for name in names):
        in_order, left = required, fitting(spare, required)
    else:
        in_order, left = (required + usual)[: max(len(spare), len(required))], spare
    if len(left) < len(in_order):
        wanted = _named(in_order)
        among = f" among {', '.join(headings[:12])[:200]}" * any(headings)
        raise InputError(f"found no column for {wanted}{among}; see --column and --delimiter")
    if in_order and len(left) > len(in_order):
        raise doubt(in_order, headings, left)
    found |= {role.name: [column] for role, column in zip(in_order, left, strict=False)}

    numeric = [n for n in spare if n not in left and any(_NUMERIC.match(row[n]) for row in sample)]
    if usual and numeric:
        raise doubt(usual, headings, numeric)
    return {role.name: found[role.name] for role in roles if found.get(role.name)}


def asked(file: InputFile, role: Role) -> str | None:
    return file.hint("column", f"{role.name}=")


def label(headings: Sequence[str], column: int) -> str:
    heading = headings[column]
    is_clear = heading and headings.count(heading) == 1 and len(heading) <= 40
    return heading if is_clear and not heading.isdigit() else f"column {column + 1}"


def doubt(roles: Sequence[Role], headings: Sequence[str], among: Sequence[int]) -> InputError:
    labels = [label(headings, column) for column in among[:8]]
    example = " ".join(
        f"--column {role.name}={shlex.quote(each.removeprefix('column '))}"
        for role, each in zip(roles, labels, strict=False)
    )
    labels += ["none"] * (roles[0].need is not Need.REQUIRED)
    return InputError(f"{_named(roles)} could be {listed(labels)}; say which, as in {example}")


def _named(roles: Sequence[Role]) -> str:
    return listed([repr(role.name) for role in roles]).replace(" or ", " and ")


def _plain(headings: Sequence[str]) -> list[str]:
    """`Optimal length (moves)` is optimal_length. A first column with no word is `#`, an index."""
    bare = (
        re.sub(r"(?<=.)[(\[][^0-9(\[]*[)\]]", "", heading[:200].lower()) for heading in headings
    )
    names = ["_".join(re.findall(r"[^\W_]+", heading)) for heading in bare]
    return [names[0] or "#", *names[1:]] if any(headings) else names


def _pointed_at(wanted: str, headings: Sequence[str]) -> list[int]:
    """The columns that --column names: by a number from 1, a range of numbers, or a heading."""
    if span := re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", wanted):
        first, last = int(span[1]), int(span[2] or span[1])
        return list(range(first - 1, last)) if first > 0 and last <= len(headings) else []
    folded = tidy(wanted).casefold()
    return [n for n, heading in enumerate(headings) if tidy(heading).casefold() == folded]
