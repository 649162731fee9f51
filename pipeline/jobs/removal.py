"""Delete a dataset, or some of the work that was done on it."""

from collections.abc import Callable, Sequence
from contextlib import closing

from sqlalchemy import Connection

from db import catalog, checks, upkeep
from db.ledger import Scope
from db.migrate import open_database
from pipeline.errors import InputError
from pipeline.jobs.overview import scope_of
from pipeline.jobs.selection import Selected, select
from pipeline.settings import Settings
from pipeline.text import listed


def remove(
    settings: Settings,
    name: str,
    experiments: Sequence[str] = (),
    heuristics: Sequence[str] = (),
    confirm: Callable[[str], object] = lambda what: None,
) -> str:
    """With no experiments or heuristics, the whole dataset goes. Returns what went, in words.

    `confirm` hears the same first, and may raise.
    """
    with closing(open_database(settings.db)) as database:
        with database.read() as connection:
            dataset = catalog.dataset_or_part(connection, name)
            chosen = select(connection, dataset, experiments, heuristics)
        if not (experiments or heuristics):
            confirm(f"{name!r} and its {dataset.stored:,} rows")
            with database.write() as connection:
                upkeep.cancel(connection, scope_of(connection, [dataset]))
                catalog.remove_dataset(connection, dataset.id)
            return repr(name)
        runs, checked = (", ".join(map(repr, names)) for names in (chosen.experiments, heuristics))
        parts = runs and f"the runs of {runs}", chosen.checked and f"the checks of {checked}"
        confirm(what := f"{' and '.join(map(str, filter(None, parts)))} from {name!r}")
        with database.write() as connection:
            _remove_work(connection, chosen)
        return what


def remove_checks(
    settings: Settings, check_ids: Sequence[int], confirm: Callable[[str], object]
) -> str:
    """Delete checks by their numbers in `status`. A complete space's check has no other name."""
    with closing(open_database(settings.db)) as database:
        with database.read() as connection:
            known = {check.id: check for check in checks.of_datasets(connection, None)}
        for unknown in sorted(set(check_ids) - known.keys()):
            raise InputError(f"there is no check {unknown}; `hstar status` lists them")
        chosen = [known[check_id] for check_id in sorted(set(check_ids))]
        subjects = (repr(c.dataset) if c.dataset else f"every state of {c.puzzle}" for c in chosen)
        names = [f"check {c.id} of {of}" for c, of in zip(chosen, subjects, strict=True)]
        confirm(what := listed(names, "and"))
        with database.write() as connection:
            for check in chosen:
                _remove_check(connection, check.id)
        return what


def _remove_check(connection: Connection, check_id: int) -> None:
    upkeep.cancel(connection, Scope(check_ids=(check_id,)))
    checks.remove(connection, check_id)


def _remove_work(connection: Connection, chosen: Selected) -> None:
    """Its jobs are cancelled first, and with them any builds that only they wait for."""
    for experiment in chosen.experiments.values():
        upkeep.cancel(connection, Scope((experiment.id,)))
        catalog.remove_experiment(connection, experiment.id)
    for check_id, position in sorted(chosen.checked):
        checks.retire(connection, check_id, position)
        if not any(each.is_current for each in checks.heuristics_of(connection, check_id)):
            _remove_check(connection, check_id)
