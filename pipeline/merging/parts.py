"""What another store holds of a dataset, and whether that belongs with what this one holds."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import catalog, copying, shards
from db.copying import Origin, Record
from db.records import LABELS, Dataset
from db.schema.data import datasets, instances, worlds
from db.schema.shards import shards as shards_table
from db.schema.work import experiments
from db.shards import StoredShard
from db.storing import Columns
from pipeline.datasets.producer import differences
from pipeline.errors import InputError
from pipeline.jobs.inputs import Inputs

_SETTINGS = "domain", "puzzle", "goal", "source", "seed", "world_sha256"
_FIRST_PAGE = 100
_MOST_ROWS = 50_000
_MOST_CHARACTERS = 2_000_000


class Description(NamedTuple):
    """All that two parts of one dataset must agree on."""

    store: str
    dataset: Dataset
    labelling: Record

    @classmethod
    def of(cls, store: str, connection: Connection, dataset: Dataset) -> "Description":
        own = experiments.c.dataset_id == dataset.id, experiments.c.name == LABELS
        return cls(store, dataset, copying.records(connection, experiments, *own)[0])

    def require_like(self, other: "Description", *, extends: bool) -> None:
        is_resized = self.dataset.size != other.dataset.size
        found = differences(self._settings(), other._settings())
        if not (found or (is_resized and extends)):
            found = differences(self._instances(), other._instances())
        inputs = (Inputs.loads(each.labelling["inputs"]) for each in (self, other))
        if not found and (changed := Inputs.difference(*inputs)):
            found = {"inputs": f"{changed} differs"}
        if found:
            advice = "; if it was extended, add --extend" * ("size" in found)
            raise InputError(
                f"{self.dataset.name!r} in {self.store} is another dataset than in {other.store} "
                f"({'; '.join(found.values())}){advice}"
            )

    def _settings(self) -> dict[str, Any]:
        """These leave out the tables, which each host chooses and which change no label."""
        method = filter(None, (self.labelling["algorithm"], self.labelling["heuristic"]))
        return {name: getattr(self.dataset, name) for name in _SETTINGS} | {
            "--optimal-moves": "on" if self.labelling["finds_optimal_moves"] else "off",
            "labelled by": " ".join(method),
        }

    def _instances(self) -> dict[str, Any]:
        return {"size": self.dataset.size, "source_sha256": self.dataset.source_sha256}


class Part(NamedTuple):
    """What another store has of a dataset, which may be all of it."""

    origin: Origin
    dataset: Dataset
    shards: Sequence[StoredShard]
    labelling: Record
    experiments: Sequence[Record]
    """All but the labelling."""

    @property
    def description(self) -> Description:
        return Description(self.origin.name, self.dataset, self.labelling)

    def definition(self) -> str:
        [world] = self.origin.records(worlds, worlds.c.dataset_id == self.dataset.id)
        return str(world["definition"])

    def pages(self, after: int = 0) -> Iterator[Columns]:
        """Its instances with numbers above `after`, in order."""
        own = instances.c.dataset_id == self.dataset.id, instances.c.number <= self.dataset.size
        most = _FIRST_PAGE
        while True:
            page = self.origin.columns(instances, *own, instances.c.number > after, most=most)
            if not (states := page["state"]):
                return
            yield page
            fitting = _MOST_CHARACTERS * len(states) // (1 + sum(map(len, states)))
            after, most = page["number"][-1], max(1, min(fitting, _MOST_ROWS))


def parts_in(origin: Origin) -> Iterator[Part]:
    for record in origin.records(datasets):
        dataset = Dataset(**{name: record.get(name) for name in Dataset._fields})  # type: ignore[arg-type]
        recorded = origin.records(shards_table, shards_table.c.dataset_id == dataset.id)
        stored_shards = [StoredShard(**copying.besides(each, "dataset_id")) for each in recorded]
        work = origin.records(experiments, experiments.c.dataset_id == dataset.id)
        [labelling] = (each | {"is_tuned": True} for each in work if each["name"] == LABELS)
        others = [each for each in work if each["name"] != LABELS]
        yield Part(
            origin, dataset, stored_shards or [shards.as_one_shard(dataset)], labelling, others
        )


def described_in(store: str, connection: Connection) -> dict[str, Description]:
    every = catalog.all_datasets(connection)
    return {dataset.name: Description.of(store, connection, dataset) for dataset in every}
