"""The public names."""

from pipeline.library.checking import Check
from pipeline.library.constructors import problem, puzzle
from pipeline.library.errors import (
    HstarError,
    InputError,
    StoreError,
    UnavailableError,
    UnfitHostError,
)
from pipeline.library.labelled import Labelled
from pipeline.library.problems import Problem
from pipeline.library.puzzles import Puzzle, Successors
from pipeline.library.reporting import Plot, Report
from pipeline.library.solutions import Solution, Solutions
from pipeline.library.store import Store, open
from pipeline.merging.outcome import Merged

__all__ = [
    "Check",
    "HstarError",
    "InputError",
    "Labelled",
    "Merged",
    "Plot",
    "Problem",
    "Puzzle",
    "Report",
    "Solution",
    "Solutions",
    "Store",
    "StoreError",
    "Successors",
    "UnavailableError",
    "UnfitHostError",
    "open",
    "problem",
    "puzzle",
]
