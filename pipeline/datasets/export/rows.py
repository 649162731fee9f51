"""A dataset's rows as Arrow tables, a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from db import catalog, labels
from db.engine import Database
from db.records import Dataset
from db.splits import PERCENTAGES, SPLITS
from pipeline import __version__
from pipeline.datasets.exclusion import reserved_states
from pipeline.datasets.export import moves
from pipeline.datasets.export.estimates import EstimateColumns
from pipeline.datasets.producer import domain_of
from pipeline.datasets.sources import space_of
from pipeline.datasets.splits import buckets_in, splits_of, symmetric_fingerprints
from pipeline.errors import InputError
from pipeline.jobs.naming import GivenHeuristic
from pipeline.search.space import Space

_PAGE_CHARACTERS = 500_000
_STATES_ON_A_PATH = 20
_OPTIONAL = {"source_id": pa.string(), "walk_length": pa.int32()}


@dataclass(frozen=True)
class Selection:
    """Each is named as on the command line."""

    splits: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    depth: range | None = None
    percentages: tuple[int, ...] = PERCENTAGES
    moves: str | None = None
    paths: bool = False
    disjoint: bool = True
    unfinished: bool = False
    heuristics: Sequence[GivenHeuristic] = ()
    groups: Sequence[str] = ()
    """The pieces of each table of `pdb`."""


class Rows:
    def __init__(
        self,
        database: Database,
        name: str,
        asked: Selection,
        as_arrays: bool,
        estimates: EstimateColumns | None,
    ) -> None:
        """`as_arrays` puts `board` in the place of `state`, where the domain has a space."""
        self._database, self._asked, self._estimates = database, asked, estimates
        self.limit_rows_left_out = self.shared_states = self.pending = 0
        with database.read() as connection:
            self.dataset = dataset = catalog.dataset_named(connection, name)
            experiment = catalog.labelling_of(connection, dataset.id)
            longest = catalog.longest_of_first_states(connection, dataset.id)
            optional = {
                column: kind
                for column, kind in _OPTIONAL.items()
                if dataset.source not in ("sample", "all")
                and labels.has_values(connection, dataset.id, column)
            }
            domain = domain_of(connection, dataset.id)
            self._space = space = domain.space
            bounds = ["upper_bound" if domain.maximises else "lower_bound"]
            if not space and labels.has_unproven_solutions(connection, experiment.id):
                bounds = ["lower_bound", "upper_bound"]
            if asked.paths:
                self._reserved = reserved_states(connection, dataset, space_of(domain, "--paths"))
        usual, *others = (space and space.conventions) or [None]
        if asked.moves not in (None, usual, *others):
            raise InputError(f"--moves {asked.moves} does not apply to the domain {domain.name}")
        self._convention = asked.moves if asked.moves in others else None
        self._as_arrays = as_arrays
        states = 1 + _PAGE_CHARACTERS // longest
        self._page = 1 + states // (_STATES_ON_A_PATH if asked.paths else 1)
        cost = pa.int32() if space else pa.float64()
        self._types = {
            "number": pa.int64(),
            "state": pa.string(),
            "status": pa.string(),
            "optimal_cost": cost,
            **dict.fromkeys(bounds, cost),
            "solution": pa.string(),
            **({"optimal_moves": pa.string()} if experiment.finds_optimal_moves else {}),
            **optional,
            "bucket": pa.int8(),
        }
        self.provenance = _provenance(dataset, asked, asked.moves or usual)
        if domain.vouched:
            self.provenance["vouched_for"] = domain.vouched
        own = {*self._types, *self.provenance, "board", "split", "origin", "step"}
        for taken in own.intersection(estimates.formulas if estimates else ()):
            raise InputError(
                f"an export has its own column {taken!r}; give the heuristic another name"
            )

    def tables(self, report: Callable[[int], None]) -> Iterator[pa.Table]:
        """At least one, so that even an empty export has its columns."""
        dataset = self.dataset
        for first in range(1, max(dataset.shown, 1) + 1, self._page):
            last = min(first + self._page - 1, dataset.shown)
            with self._database.read() as connection:
                page = labels.page_of(connection, dataset.name, list(self._types), first, last)
                current = catalog.find_dataset(connection, dataset.name)
            if not current or current.id != dataset.id:
                raise InputError(f"dataset {dataset.name!r} was removed during the export")
            columns = zip(*page, strict=True) if page else [()] * len(self._types)
            arrays = {
                name: pa.array(values).cast(kind)
                for (name, kind), values in zip(self._types.items(), columns, strict=True)
            }
            yield self._finish(pa.table(arrays))
            report(last)

    def _finish(self, table: pa.Table) -> pa.Table:
        asked = self._asked
        splits = splits_of(table["bucket"].to_numpy(), asked.percentages)
        table = table.drop_columns("bucket").append_column("split", pa.array(SPLITS).take(splits))
        if asked.splits:
            table = table.filter(pc.field("split").isin(asked.splits))
        limit_rows = _count(table, "limit")
        if asked.statuses:
            table = table.filter(pc.field("status").isin(asked.statuses))
        if self._space and asked.paths:
            table = self._along_paths(self._space, table)
        if asked.depth:
            cost = pc.field("optimal_cost")
            table = table.filter((cost >= float(asked.depth[0])) & (cost <= float(asked.depth[-1])))
        self.limit_rows_left_out += limit_rows - _count(table, "limit")
        self.pending += _count(table, "pending")
        if self._estimates:
            table = self._estimates.added_to(table)
        if self._space and (self._as_arrays or self._convention):
            table = self._respell(self._space, table)
        return table

    def _along_paths(self, space: Space, table: pa.Table) -> pa.Table:
        """The rest of a shortest path is a shortest path, so these labels need no search."""
        solutions = table["solution"].to_pylist()
        origins, steps, states, _ = space.follow(space.read(table["state"].to_pylist()), solutions)
        table = table.take(origins)
        changed = {
            "state": space.write(states),
            "solution": [rest for each in solutions for rest in moves.remainders(space, each)],
            "optimal_cost": pc.subtract(table["optimal_cost"], steps),
            "lower_bound": pc.subtract(table["lower_bound"], steps),
        }
        for name in {"optimal_moves", "walk_length"}.intersection(table.column_names):
            changed[name] = pc.if_else(steps == 0, table[name], None)
        for name, values in changed.items():
            table = _replace(table, name, values)
        table = table.rename_columns({"number": "origin"})
        table = table.add_column(1, "step", pa.array(steps, pa.int32()))

        # Paths merge on their way to the goal, so a state may belong to another split by itself.
        own = splits_of(buckets_in(space, states), self._asked.percentages)
        is_own = own == own[np.arange(len(steps)) - steps]
        if len(reserved := self._reserved):
            prints = symmetric_fingerprints(space, states)
            is_free = reserved.searchsorted(prints) == reserved.searchsorted(prints, "right")
            is_own &= is_free | (steps == 0)
        self.shared_states += int((~is_own).sum())
        return table.filter(is_own) if self._asked.disjoint else table

    def _respell(self, space: Space, table: pa.Table) -> pa.Table:
        states = space.read(table["state"].to_pylist())
        renamers = {"solution": moves.rename_solutions, "optimal_moves": moves.rename_choices}
        for name, rename in renamers.items():
            if self._convention and name in table.column_names:
                renamed = rename(space, states, table[name].to_pylist(), self._convention)
                table = _replace(table, name, renamed)
        if not self._as_arrays:
            return table
        column = pa.FixedSizeListArray.from_arrays(states.ravel(), len(space.goal))
        return table.set_column(table.column_names.index("state"), "board", column)


def _provenance(dataset: Dataset, asked: Selection, convention: str | None) -> dict[str, str | int]:
    facts = {
        "dataset": dataset.name,
        "domain": dataset.domain,
        "puzzle": dataset.puzzle,
        "goal": dataset.goal,
        "move_convention": convention,
        "sampler": dataset.source,
        "sampler_notes": dataset.notes,
        "seed": dataset.seed,
        "split_percentages": " ".join(map(str, asked.percentages)),
        "version": dataset.version,
        "exported_by": __version__ if __version__ != dataset.version else None,
    }
    return {key: value for key, value in facts.items() if value is not None}


def _count(table: pa.Table, status: str) -> int:
    return int(pc.sum(pc.equal(table["status"], status), min_count=0).as_py())


def _replace(table: pa.Table, name: str, values: object) -> pa.Table:
    field = table.schema.field(name)
    convert = pa.array if isinstance(values, list) else pc.cast
    return table.set_column(table.column_names.index(name), field, convert(values, field.type))
