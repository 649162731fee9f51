"""A dataset's experiments and checked heuristics, by the names that reports give them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, checks
from db.records import Dataset, Experiment
from pipeline.datasets.producer import domain_of
from pipeline.errors import InputError, UnfitHostError
from pipeline.search.formulas import parse
from pipeline.text import tidy


class Selected(NamedTuple):
    experiments: dict[str, Experiment]
    checked: set[tuple[int, int]]
    """Each is a check's id, and a heuristic's position in it."""


def everything(connection: Connection, dataset: Dataset) -> Selected:
    """Experiments of one name are numbered: release 0.1.0 kept one for each edit of a file."""
    experiments, seen = {}, Counter[str]()
    for each in catalog.experiments_of(connection, dataset.id):
        if not each.makes_labels:
            seen[each.shown] += 1
            experiments[each.shown + f" ({seen[each.shown]})" * (seen[each.shown] > 1)] = each
    return Selected(experiments, set(_checked(connection, dataset)))


def select(
    connection: Connection, dataset: Dataset, experiments: Sequence[str], heuristics: Sequence[str]
) -> Selected:
    """Those experiments in the order given, and all that was done with those heuristics."""
    every, checked = everything(connection, dataset).experiments, _checked(connection, dataset)
    names = [_known(dataset, "experiment", name, every) for name in experiments]
    in_runs = filter(None, (each.heuristic_shown for each in every.values()))
    known = [*in_runs, *(name for spellings in checked.values() for name in spellings)]
    spelled = (
        name if name in known else _as_stored(connection, dataset, name) for name in heuristics
    )
    wanted = [_known(dataset, "heuristic", name, known) for name in spelled]
    names += [name for h in wanted for name, each in every.items() if each.heuristic_shown == h]
    return Selected(
        {name: every[name] for name in names},
        {key for key, spellings in checked.items() if not set(spellings).isdisjoint(wanted)},
    )


def _checked(connection: Connection, dataset: Dataset) -> dict[tuple[int, int], tuple[str, str]]:
    return {
        (check.id, each.position): (each.name, each.given or each.name)
        for check in checks.of_datasets(connection, [dataset.id])
        for each in checks.heuristics_of(connection, check.id)
        if each.is_current
    }


def _as_stored(connection: Connection, dataset: Dataset, text: str) -> str:
    """A formula has one name, however it is typed."""
    with suppress(InputError, UnfitHostError):  # it may be a short name
        return parse(domain_of(connection, dataset.id), text).name
    return text


def _known(dataset: Dataset, kind: str, name: str, names: Iterable[str]) -> str:
    known = list(dict.fromkeys(names))
    for spelling in (name, tidy(name)):
        if spelling in known:
            return spelling
    others = ", ".join(map(repr, known)) or "none"
    raise InputError(f"dataset {dataset.name!r} has no {kind} {name!r}; it has {others}")
