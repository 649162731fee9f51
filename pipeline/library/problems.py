"""A problem of any domain, to solve instances of or to label a dataset with."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Unpack, overload

from pipeline import process
from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.library import heuristics, values
from pipeline.library.display import Display
from pipeline.library.keywords import (
    File,
    Heuristic,
    SearchKeywords,
    Tiles,
    cores,
    given_besides_limits,
    limits_in,
)
from pipeline.library.public import public
from pipeline.library.searching import KeptTables, Search
from pipeline.library.solutions import Solution, Solutions
from pipeline.library.states import StatesLike, accepted, texts_in
from pipeline.search.domain import Domain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import read_instances, typed_instance
from pipeline.search.methods import Method
from pipeline.search.plugins import Plugins, file_of

_ONE_SOURCE = "give one instance, such as 867254301, or --from FILE"


class Instances(NamedTuple):
    domain: Domain
    texts: list[str]
    """As the store spells them."""
    is_one: bool
    """Whether one was given by itself, and not a collection."""


class Problem:
    """What `hstar.problem` returns."""

    def __init__(self, options: ProblemOptions, tables: Path, display: Display) -> None:
        self._options, self._display, self._folder = options, display, KeptTables(tables)
        process.freeze_libraries()

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its loaded tables."""
        return type(self), (self._options, self._folder.path, self._display)

    def __repr__(self) -> str:
        given = (f"{name}={getattr(self._options, name)!r}" for name in sorted(self._options.given))
        return f"{type(self).__name__}({', '.join(given)})"

    @property
    def options(self) -> ProblemOptions:
        """As on the command line, and ready for one reading of their files."""
        return replace(self._options, reading=Reading(self._options.reading.hints))

    @property
    def plugins(self) -> list[Path]:
        """The file that holds its rules, if they are a user's."""
        return list(filter(None, [file_of(self._options.domain or "")]))

    @overload
    def solve(
        self,
        states: str | Sequence[int] | None = None,
        *,
        file: File | None = None,
        heuristic: Heuristic | None = None,
        tiles: Tiles = (),
        trace: int = 0,
        workers: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Solution: ...
    @overload
    def solve(
        self,
        states: StatesLike,
        *,
        heuristic: Heuristic | None = None,
        tiles: Tiles = (),
        workers: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Solutions: ...
    @public
    def solve(
        self,
        states: Any = None,
        *,
        file: Any = None,
        heuristic: Heuristic | None = None,
        tiles: Tiles = (),
        trace: int = 0,
        workers: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Solution | Solutions:
        """Search each of `states`, optimally unless another method is named. Nothing is stored.

        One state by itself, or the one in `file`, gives one `Solution`, and `trace` then records
        up to so many of its first expansions. A limit or an unsolvable state is a `status`.
        """
        if states is not None and file:
            raise InputError(_ONE_SOURCE)
        domain, texts, is_one = self._from_file(file) if file else self._instances(states)
        if trace and not is_one:
            raise InputError("trace goes with one state by itself")
        with heuristics.as_text(heuristic) as text:
            asked = Method(heuristic=text, **given_besides_limits(search))
            folder = replace(self._folder, threads=cores(workers))
            work = Search(
                domain, asked, limits_in(search), values.groups(tiles), folder, self._display
            )
            return work.one(texts[0], trace) if is_one else work.many(texts)

    def _instances(self, given: StatesLike) -> Instances:
        if given is None and not self._options.map:
            raise InputError(_ONE_SOURCE)
        texts, is_one = texts_in("" if given is None else given)
        if not texts:
            raise InputError("there are no instances")
        domain, first = typed_instance(options := self.options, texts[0], Plugins(self.plugins))
        self._display.note(*options.reading.summary())
        rest = (accepted(domain, text, row) for row, text in enumerate(texts[1:], 1))
        return Instances(domain, [first, *rest], is_one)

    def _from_file(self, file: Path) -> Instances:
        with read_instances(options := self.options, [file], Plugins(self.plugins)) as read:
            domain, states = read[0], [entry.state for entry in islice(read[1], 2)]
        if len(states) != 1:
            raise InputError(
                f"{file} does not hold exactly one instance; for many, use `hstar label`"
            )
        self._display.note(*options.reading.summary())
        return Instances(domain, states, is_one=True)
