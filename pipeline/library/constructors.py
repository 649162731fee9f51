"""`hstar.puzzle` and `hstar.problem`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.hints import Hints, reading_with
from pipeline.library.keywords import File
from pipeline.library.problems import Problem
from pipeline.library.public import public, read
from pipeline.library.puzzles import Puzzle
from pipeline.library.settings import settings_from
from pipeline.search.domains.options import ProblemOptions


class ProblemKeywords(TypedDict, total=False):
    puzzle: File
    goal: str | Sequence[int] | None
    metric: str | None
    map: File
    connectivity: int
    graph: File
    directed: bool
    estimates: File | Sequence[File]
    coordinates: File
    size: int | str
    param: Mapping[str, object] | Sequence[str]
    vouch: str


@public
def puzzle(
    name: File,
    *,
    goal: str | Sequence[int] | None = None,
    metric: str | None = None,
    tables: File | None = None,
    progress: bool = True,
) -> Puzzle:
    """Anything that --puzzle takes: "4x4", "pancake-20", "hanoi-10", "cube3", a file, and more.

    `tables` is the folder of pattern databases, by default HSTAR_TABLES or one in your cache.
    """
    options = _options({"puzzle": name, "goal": goal, "metric": metric}, None)
    return Puzzle(options, settings_from(tables=tables).tables, Display(progress))


@public
def problem(
    domain: str | None = None,
    *,
    reading: Hints | None = None,
    tables: File | None = None,
    progress: bool = True,
    **options: Unpack[ProblemKeywords],
) -> Problem:
    """A grid, a graph, knapsacks, tours or "FILE.py:CLASS", described as for `hstar label`.

    `reading` settles any doubt about its files, as in {"delimiter": "tab"}.
    """
    described = _options({"domain": domain, **options}, reading)
    return Problem(described, settings_from(tables=tables).tables, Display(progress))


def _options(given: Mapping[str, Any], hints: Hints | None) -> ProblemOptions:
    options = {
        each.name: read(each.name, given[each.name], partial(_option, each.metadata))
        for each in fields(ProblemOptions)
        if given.get(each.name) is not None
    }
    return ProblemOptions(**options, reading=read("reading", hints or {}, reading_with))


def _option(details: Mapping[str, Any], value: Any) -> Any:
    """As the command line would have read it."""
    kind = details.get("type")
    if details.get("multiple"):
        each = map("{0[0]}={0[1]}".format, value.items()) if isinstance(value, Mapping) else value
        return tuple(_option({"type": kind}, one) for one in values.several(each))
    if "opposite" in details:
        return bool(value)
    if kind:
        return values.existing_file(value) if kind is Path else values.choice(value, kind)
    return values.text(" ".join(map(str, values.several(value))))
