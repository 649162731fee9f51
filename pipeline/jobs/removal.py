"""Delete a dataset, or some of the work that was done on it."""

from collections.abc import Callable, Sequence
from contextlib import closing

from sqlalchemy import Connection

from db import catalog, checks, upkeep
from db.ledger import Scope
from db.migrate import open_database
from pipeline.jobs.overview import scope_of
from pipeline.jobs.selection import Selected, select
from pipeline.settings import Settings


def remove(
    settings: Settings,
    name: str,
    experiments: Sequence[str] = (),
    heuristics: Sequence[str] = (),
    confirm: Callable[[str], object] = lambda what: None,
) -> str:
    """With neither experiments nor heuristics, the whole dataset. Returns what went, in words.

    `confirm` hears the same first, and may raise.
    """
    with closing(open_database(settings.db)) as database:
        with database.read() as connection:
            dataset = catalog.dataset_named(connection, name)
            chosen = select(connection, dataset, experiments, heuristics)
        if not (experiments or heuristics):
            confirm(f"{name!r} and its {dataset.size:,} rows")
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


def _remove_work(connection: Connection, chosen: Selected) -> None:
    """Its jobs are cancelled first, and with them any builds that only they wait for."""
    for experiment in chosen.experiments.values():
        upkeep.cancel(connection, Scope((experiment.id,)))
        catalog.remove_experiment(connection, experiment.id)
    for check_id, position in sorted(chosen.checked):
        checks.retire(connection, check_id, position)
        if not any(each.is_current for each in checks.heuristics_of(connection, check_id)):
            upkeep.cancel(connection, Scope(check_ids=(check_id,)))
            checks.remove(connection, check_id)
