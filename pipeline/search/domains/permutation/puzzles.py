"""The values of --puzzle that name a permutation puzzle."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.search.domains.permutation import stacks
from pipeline.search.domains.permutation.cubes import CUBES, Facelets
from pipeline.search.domains.permutation.definition import (
    HALF_TURN,
    METRICS,
    QUARTER_TURN,
    Definition,
    Move,
)
from pipeline.search.domains.permutation.files.json_puzzle import read_json
from pipeline.search.domains.permutation.files.tws import read_tws
from pipeline.search.domains.permutation.notation import Notation
from pipeline.search.domains.permutation.twisty import Twisty
from pipeline.text import listed, shortened, visible

ANY_ROTATION = "any-rotation"
MOST_PIECES = 100
"""The most that a stack of pancakes, or a TopSpin ring, may have."""

_FILE = re.compile(r".*\.(json|tws)", re.IGNORECASE | re.DOTALL)
_FAMILY = re.compile("(burnt-)?pancake|topspin|cube|rubik|[0-9]x[0-9]x[0-9]$")
_FORMS = ["pancake-N", "burnt-pancake-N", "topspin-N-K", *CUBES, "FILE.json", "FILE.tws"]


class Puzzle(NamedTuple):
    name: str
    """Such as `cube2+quarter-turn` or `skewb.tws@1a2b3c4d`. Puzzles that differ never share one."""
    definition: Definition
    notation: Notation

    def settings(self) -> dict[str, Any]:
        """JSON values, from which the puzzle can be made again with no file."""
        if "@" in self.name:
            return {
                "puzzle": self.name,
                "format": "tws" if isinstance(self.notation, Twisty) else "json",
                "definition": self.definition.as_json(),
                "aliases": [[n, list(s), list(t)] for n, s, t in self.notation.aliases],
            }
        name, _, variant = self.name.partition("+")
        return {
            "puzzle": name,
            "goal": variant if variant == ANY_ROTATION else None,
            "metric": variant if variant == QUARTER_TURN else None,
        }


def puzzle_from_settings(settings: dict[str, Any]) -> Puzzle:
    if "definition" not in settings:
        return puzzle_named(settings["puzzle"], settings["goal"], settings["metric"])
    definition = Definition.from_json(settings["definition"])
    aliases = tuple(Move(name, *map(tuple, rows)) for name, *rows in settings["aliases"])
    notation = Twisty(definition, aliases) if settings["format"] == "tws" else Notation(definition)
    return Puzzle(settings["puzzle"], definition, notation)


def is_puzzle(text: str) -> bool:
    """Also for a near miss, which `puzzle_named` refuses with the right form."""
    return bool(_FILE.fullmatch(text) or _FAMILY.match(text))


def puzzle_named(text: str, goal: str | None = None, metric: str | None = None) -> Puzzle:
    suffix = match[1].lower() if (match := _FILE.fullmatch(text)) else None
    if metric is not None and metric not in METRICS:
        raise InputError(f"unknown metric {shortened(metric, 40)!r}; use {listed(METRICS)}")
    if metric and not (suffix == "tws" if suffix else text.startswith("cube")):
        raise InputError("--metric is only for cubes and .tws files")
    if goal is not None and (suffix or not text.startswith("topspin")):
        raise InputError(f"--goal does not apply to {text}, which has a goal of its own")
    if goal not in (None, ANY_ROTATION):
        raise InputError(f"the only --goal for TopSpin is {ANY_ROTATION}")

    if suffix:
        path = Path(text)
        is_tws = suffix == "tws"
        notation = (
            Twisty(*read_tws(path, metric or HALF_TURN)) if is_tws else Notation(read_json(path))
        )
        name = f"{visible(path.name)}@{notation.definition.digest[:8]}"
    else:
        name, notation = text, _built_in(text, goal, metric or HALF_TURN)
    variant = goal or (metric if metric == QUARTER_TURN else None)
    return Puzzle(f"{name}+{variant}" if variant else name, notation.definition, notation)


def _built_in(text: str, goal: str | None, metric: str) -> Notation:
    number = "([1-9][0-9]{0,8}|0)"
    if match := re.fullmatch(f"pancake-{number}", text):
        return stacks.Stack(stacks.pancakes(_within(match[1], 2, MOST_PIECES, "pancake-N", "N")))
    if match := re.fullmatch(f"burnt-pancake-{number}", text):
        size = _within(match[1], 1, MOST_PIECES, "burnt-pancake-N", "N")
        return stacks.BurntStack(stacks.pancakes(size, is_burnt=True))
    if match := re.fullmatch(f"topspin-{number}-{number}", text):
        size = _within(match[1], 2, MOST_PIECES, "topspin-N-K", "N")
        run = _within(match[2], 2, size, f"topspin-{size}-K", "K")
        return stacks.Ring(stacks.topspin(size, run, goal == ANY_ROTATION))
    if text in CUBES:
        return Facelets(CUBES[text], metric)
    raise InputError(f"unknown puzzle {shortened(text, 40)!r}; use {listed(_FORMS)}")


def _within(digits: str, least: int, most: int, form: str, letter: str) -> int:
    if not least <= int(digits) <= most:
        raise InputError(f"in {form}, {letter} must be from {least} to {most}, not {digits}")
    return int(digits)
