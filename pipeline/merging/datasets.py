"""Join one dataset's parts, with the experiments and checks that come with them."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from db import catalog, copying, inputs, merges, replanning, shards, splits, storing
from db.bulk import insert_if_absent
from db.copying import Record, besides
from db.engine import Database
from db.records import Dataset, Experiment, without_digests
from db.schema.checks import checks
from db.schema.work import experiment_tables, experiments
from pipeline.datasets import exclusion
from pipeline.datasets.producer import require_all_stored
from pipeline.errors import InputError
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.name_taking import meaning_in, retire_rival_checks
from pipeline.jobs.queueing import job_size
from pipeline.merging.checks import copy_checks
from pipeline.merging.outcome import MergedDataset
from pipeline.merging.parts import Description, Part
from pipeline.merging.provenance import adopt_tables
from pipeline.merging.rows import copy_rows, held_already
from pipeline.search.domain import Domain


class Joining:
    """`add` each part, and then `finish`. Until then, the experiments count as not yet planned."""

    def __init__(self, database: Database, name: str, *, extends: bool) -> None:
        self._database, self._name, self._extends = database, name, extends
        self._added, self._runs, self._unfinished = 0, 0, list[str]()
        self._planned: dict[int, int] = {}
        """By the id of each experiment here, the last number that it is meant to cover."""
        self.notes: list[str] = []

    def add(self, part: Part, domain: Domain, report: Callable[[int], None]) -> None:
        self._require_same_beginning(part, domain)
        has_checks = part.origin.records(checks, checks.c.dataset_id == part.dataset.id)
        brings_more = bool(part.experiments or has_checks)
        with self._database.write() as connection:
            dataset = self._register(connection, part)
            labelling = self._experiment(connection, part, dataset, part.labelling)
            if brings_more:
                merges.begin(connection, dataset.id, part.dataset, part.origin.name)
        copy = partial(copy_rows, self._database, part, domain)
        added, pending = copy(part.labelling, labelling, report)
        self._added += added
        self._unfinished += [part.origin.name] * bool(pending)
        if added and labelling["patterns"] != part.labelling["patterns"]:
            self.notes.append(
                f"the parts of {self._name!r} were labelled with different tables, which changes "
                "no cost, but does change the counts of nodes"
            )
        with self._database.write() as connection:
            dataset = storing.lock(connection, dataset.id)
            for each in part.shards:
                shards.record(connection, dataset, each.shard, each.reached)
            catalog.show_instances(connection, dataset.id, min(part.dataset.shown, dataset.stored))
        for theirs in part.experiments:
            with self._database.write() as connection:
                ours = self._experiment(
                    connection, part, storing.lock(connection, dataset.id), theirs
                )
            self._runs += copy(theirs, ours, report).added
        self.notes += copy_checks(self._database, part.origin, part.dataset.id, dataset.id)
        if brings_more:
            with self._database.write() as connection:
                # Where a run and a check disagree about a name, the check is quicker to repeat.
                for experiment in catalog.experiments_of(connection, dataset.id):
                    if experiment.heuristic_name:
                        retire_rival_checks(connection, experiment)
                merges.end(connection, dataset.id, part.dataset)

    def finish(self) -> None:
        """What is left to do gets cancelled jobs, which `resume` revives and no worker takes."""
        for experiment_id, last in self._planned.items():
            with self._database.write() as connection:
                dataset = self._locked(connection)
                experiment = catalog.experiment_by_id(connection, experiment_id)
                last = dataset.size if experiment.makes_labels else last
                if experiment.planned < last:
                    size = job_size(connection, dataset, dataset.stored)
                    replanning.replan(connection, experiment, last, size, "cancelled")

    def outcome(self) -> MergedDataset:
        with self._database.read() as connection:
            dataset = catalog.dataset_or_part(connection, self._name)
            statuses = catalog.label_counts(connection, dataset)
            checked = len(copying.records(connection, checks, checks.c.dataset_id == dataset.id))
        incomplete = None if dataset.is_whole else dataset.shortfall
        return MergedDataset(
            self._name, self._added, statuses, incomplete, self._unfinished, self._runs, checked
        )

    def _locked(self, connection: Connection) -> Dataset:
        return storing.lock(connection, catalog.dataset_or_part(connection, self._name).id)

    def _require_same_beginning(self, part: Part, domain: Domain) -> None:
        """Check a larger part before the dataset here grows to its size, which cannot be undone."""
        with self._database.read() as connection:
            smaller = catalog.find_dataset(connection, self._name)
            if not smaller or smaller.size >= part.dataset.size:
                return
            require_all_stored(connection, smaller)
        for page in part.pages() if smaller.source_sha256 else ():
            with self._database.read() as connection:
                held_already(connection, part, smaller.id, page)
            if page["number"][-1] >= smaller.size:
                break
        added = (state for page in part.pages(smaller.size) for state in page["state"])
        exclusion.require_apart(self._database, smaller, domain, added)

    def _register(self, connection: Connection, part: Part) -> Dataset:
        theirs = part.dataset
        if not catalog.find_dataset(connection, self._name):
            settings = besides(theirs._asdict(), "id", "stored", "shown", "lacks")
            made = catalog.ensure_dataset(connection, definition=part.definition(), **settings)
            _insert_experiment(connection, made, part.labelling)
        dataset = self._locked(connection)
        ours = Description.of(self._database.name, connection, dataset)
        part.description.require_like(ours, extends=self._extends)
        if dataset.size < theirs.size:
            grown = {name: getattr(theirs, name) for name in ("size", "source_sha256", "notes")}
            dataset = catalog.extend_dataset(connection, dataset, **grown)
        elif dataset.source_sha256 and dataset.shown < theirs.size < dataset.size:
            raise InputError(
                f"{self._name!r} in {part.origin.name} has not been extended to {dataset.size:,} "
                "rows, so nothing shows that it has the same instances; extend it first"
            )
        for each in part.shards:
            shards.record(connection, dataset, each.shard)
            dataset = catalog.dataset_by_id(connection, dataset.id)
        return dataset

    def _experiment(
        self, connection: Connection, part: Part, dataset: Dataset, theirs: Record
    ) -> Record:
        """This store's experiment of the same name, and so the same method. It is made if new."""
        named = experiments.c.dataset_id == dataset.id, experiments.c.name == theirs["name"]
        if not copying.records(connection, experiments, *named):
            _make_way(connection, part, dataset, theirs)
            _insert_experiment(connection, dataset, theirs)
        [ours] = copying.records(connection, experiments, *named)
        recorded, brought = Inputs.loads(ours["inputs"]), Inputs.loads(theirs["inputs"])
        if changed := recorded.difference(brought):
            raise _clash(part, theirs, f"{changed} differs")
        if ours["inputs"] and (both := recorded.including(brought)) != recorded:
            inputs.store(connection, experiments, ours["id"], both.dumps())
        if ours["splits"] and ours["splits"] != theirs["splits"]:
            either = {*splits.members(ours["splits"]), *splits.members(theirs["splits"])}
            catalog.set_splits(connection, ours["id"], splits.choose(connection, dataset, either))
        adopt_tables(
            connection, part.origin, experiment_tables, "experiment_id", theirs["id"], ours["id"]
        )
        earlier = self._planned.get(ours["id"], 0)
        self._planned[ours["id"]] = max(earlier, ours["planned"], theirs["planned"])
        return ours


def _insert_experiment(connection: Connection, dataset: Dataset, theirs: Record) -> None:
    settings = besides(theirs, "id") | {"dataset_id": dataset.id, "planned": 0}
    insert_if_absent(connection, experiments, **settings)


def _make_way(connection: Connection, part: Part, dataset: Dataset, theirs: Record) -> None:
    """Retire the experiments here that `theirs` has replaced, so that no name is ambiguous."""
    replaced = {each["name"] for each in part.experiments if not each["is_current"]}
    brought = Experiment(**besides(theirs, "is_current"))
    for ours in catalog.experiments_of(connection, dataset.id) if theirs["is_current"] else ():
        if why := _ambiguity(brought, ours):
            if ours.name not in replaced:
                raise _clash(part, theirs, why)
            catalog.retire_experiment(connection, ours.id)


def _ambiguity(theirs: Experiment, ours: Experiment) -> str | None:
    """Labels have no names that could clash, and neither have the experiments of release 0.1.0."""
    if theirs.title and ours.title == theirs.title:
        return "they have only that name in common"
    if (
        theirs.heuristic_name
        and ours.heuristic_name
        and meaning_in(theirs).displaces(meaning_in(ours))
    ):
        return f"{ours.heuristic_shown!r} means another heuristic in {ours.shown!r}"
    return None


def _clash(part: Part, theirs: Record, why: str) -> InputError:
    title = theirs["title"] or without_digests(theirs["name"])
    return InputError(
        f"the experiment {title!r} on {part.dataset.name!r} in {part.origin.name} clashes with one "
        f"here: {why}; remove one of them with `hstar remove --experiment`"
    )
