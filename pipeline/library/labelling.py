"""The problem and the instances that `Store.label` is given."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pipeline.datasets.sampling import Sampling, open_source
from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.library import values
from pipeline.library.display import Display
from pipeline.library.problems import Problem
from pipeline.library.puzzles import Puzzle
from pipeline.library.states import StatesLike
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings


def as_problem(given: Problem | str | None, settings: Settings, display: Display) -> Problem:
    if isinstance(given, Problem):
        return given
    if given is None:
        return Problem(ProblemOptions(), settings.tables, display)
    return Puzzle(ProblemOptions(values.text(given)), settings.tables, display)


@contextmanager
def source_of(
    name: str, problem: Problem, states: StatesLike, sampling: Mapping[str, Any], settings: Settings
) -> Iterator[tuple[Source, Reading]]:
    """`states` go by way of a file, so that they make the very dataset that such a file would."""
    options, asked = problem.options, dict(sampling)
    reading, asked["everything"] = options.reading, asked.pop("all", False)
    with ExitStack() as stack:
        if states is not None:
            if asked.get("files"):
                raise InputError("give states or files, not both")
            file = Path(stack.enter_context(TemporaryDirectory()), "states.npz")
            domain, texts, _ = problem._instances(states)
            np.savez(file, state=np.array(texts, np.str_), goal=domain.goal or "")
            asked["files"], reading = (file,), Reading()
        opened = open_source(
            name, Sampling(**asked), options, Plugins(settings.plugins), settings.db
        )
        source = stack.enter_context(opened)
        # A file may state a goal of its own.
        made = problem.domain if isinstance(problem, Puzzle) and not sampling.get("files") else None
        if made and made.dumps() != source.domain.dumps():
            raise InputError(f"{options.puzzle} is no longer the file that this puzzle was made of")
        yield source, reading
