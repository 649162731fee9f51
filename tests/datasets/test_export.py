"""Exports, as other tools open them and as hstar reads them back."""

import csv
import json
from collections import defaultdict

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import __version__
from pipeline.datasets.export.files import export
from pipeline.datasets.export.rows import Selection
from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.tiles.files.boards import read_boards
from tests import oracle

ENDINGS = ["parquet", "csv", "jsonl", "npz"]
GOAL = (1, 2, 3, 4, 5, 0)
TRUTH = oracle.distances(GOAL, 3)
MIXED = "id,board\n=1+1,123405\n007,213450\nŁódź,450123\ngoal,123450\n"


def write(lab, name, dataset="d", shard_rows=None, **asked):
    return export(lab.database, dataset, lab.folder / name, Selection(**asked), shard_rows)


def rows_of(lab, **asked):
    (path,) = write(lab, "rows.jsonl", **asked).files
    return [json.loads(line) for line in path.read_text().splitlines()]


def label_mixed(lab):
    """Optimal, unsolvable, stopped by a limit, and already solved."""
    (path := lab.folder / "mixed.csv").write_text(MIXED)
    problem = {"puzzle": "2x3", "goal": "blank-last"}
    lab.label("d", problem, files=(path,), limits=Limits(max_cost=10), optimal_moves=True)


def test_other_tools_see_the_right_types(either_lab):
    label_mixed(either_lab)
    parquet, text, lines, npz = (str(write(either_lab, f"d.{e}").files[0]) for e in ENDINGS)
    costs, first = [1, None, None, 0], [1, 2, 3, 4, 0, 5]

    frame = pl.read_parquet(parquet)
    assert (frame["board"].dtype, frame["optimal_cost"].dtype) == (pl.Array(pl.UInt8, 6), pl.Int32)
    for each in (frame, pl.read_csv(text), pl.read_ndjson(lines)):
        assert each["optimal_cost"].dtype.is_integer()
        assert each["optimal_cost"].to_list() == costs
        assert each["status"].to_list() == ["optimal", "unsolvable", "limit", "optimal"]

    boards = np.stack(pd.read_parquet(parquet)["board"])
    assert (boards.dtype, boards[0].tolist()) == (np.uint8, first)
    nullable = {"dtype_backend": "numpy_nullable"}
    for each in (
        pd.read_parquet(parquet, **nullable),
        pd.read_csv(text, **nullable),
        pd.read_json(lines, lines=True, **nullable),
    ):
        assert pd.api.types.is_integer_dtype(each["optimal_cost"])
        assert each["source_id"][1] == "007"

    for path, column, kind in [
        (parquet, "board", "UTINYINT["),
        (text, "state", "VARCHAR"),
        (lines, "state", "VARCHAR"),
    ]:
        found = duckdb.sql(f"SELECT optimal_cost, {column} FROM '{path}'")
        assert "INT" in str(found.types[0])
        assert str(found.types[1]).startswith(kind)
        assert [row[0] for row in found.fetchall()] == costs

    with np.load(npz, allow_pickle=False) as arrays:
        assert (arrays["board"].dtype, arrays["board"][0].tolist()) == (np.uint8, first)
        assert arrays["optimal_cost"].tolist() == [1, -1, -1, 0]
        assert arrays["lower_bound"].tolist() == [1, -1, 21, 0]
        assert arrays["source_id"].tolist() == ["=1+1", "007", "Łódź", "goal"]


def test_how_the_data_was_made_travels_with_it(lab):
    lab.label("=name", {"puzzle": "2x3", "goal": "blank-first"}, sample=3, seed=7, walk=range(4, 9))
    parquet, text, lines, npz = (
        write(lab, f"d.{e}", "=name", moves="tile").files[0] for e in ENDINGS
    )
    wanted = {"goal": "0 1 2 3 4 5", "move_convention": "tile", "seed": "7", "version": __version__}
    wanted["sampler"] = "walk 4-8 without backtracking"
    row = next(csv.DictReader(text.read_text().splitlines()))
    assert row["dataset"] == "'=name"
    with np.load(npz) as arrays:
        for facts in (
            json.loads(pq.read_schema(parquet).metadata[b"hstar"]),
            pq.read_table(parquet).to_pylist()[0],
            row,
            json.loads(lines.read_text().splitlines()[0]),
            arrays,
        ):
            assert {key: str(facts[key]) for key in wanted} == wanted


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_status_and_id_reads_back(lab, ending):
    label_mixed(lab)
    domain, entries = read_boards(write(lab, f"d.{ending}", moves="number").files, None, None)
    assert domain.tiles.goal == GOAL
    assert [entry[:3] for entry in entries] == lab.column("d", "state, optimal_cost, source_id")


def test_any_boards_read_back_from_any_export(lab):
    names = iter(range(1000))

    @settings(max_examples=12)
    @given(oracle.goals([(2, 2), (3, 2), (3, 3), (5, 6), (10, 10)]), st.integers(1, 12), st.data())
    def round_trip(puzzle, size, data):
        name, (rows, columns, goal) = str(next(names)), puzzle
        problem = {"puzzle": f"{rows}x{columns}", "goal": " ".join(map(str, goal))}
        lab.submit(name, problem, sample=size)
        for ending in ENDINGS:
            shard_rows = data.draw(st.none() | st.integers(1, 13))
            files = write(lab, f"{name}.{ending}", name, shard_rows, unfinished=True).files
            assert len(files) == -(-size // (shard_rows or size))
            domain, entries = read_boards(files, None, None)
            assert (domain.tiles.rows, domain.tiles.goal) == (rows, goal)
            assert [entry.state for entry in entries] == lab.column(name)

    round_trip()


@pytest.mark.parametrize("domain", ["grid", "graph", "knapsack", "tsp"])
def test_the_other_domains_read_back(lab, domain):
    files = {"grid": "0 0 0\n0 1 0\n0 0 0\n", "graph": "=a,b,1.5\nb,-c,2\n"}
    (path := lab.folder / "domain.txt").write_text(files.get(domain, ""))
    own = {"grid": {"map": path, "connectivity": 8}, "graph": {"graph": path}}.get(domain, {})
    lab.label("d", {"domain": domain} | (own or {"size": "5"}), sample=6)
    for ending in ENDINGS:
        lab.submit(ending, {"domain": domain} | own, files=tuple(write(lab, f"d.{ending}").files))
        again = lab.column(ending, "state, puzzle, expected_cost")
        assert again == lab.column("d", "state, puzzle, optimal_cost")


def test_a_long_state_fits_the_index_of_either_database(either_lab):
    either_lab.submit("d", {"domain": "knapsack", "size": "5000"}, sample=2)
    either_lab.submit("e", {"domain": "knapsack", "size": "5000"}, sample=1, exclude=("d",))
    assert len({*either_lab.column("d"), *either_lab.column("e")}) == 3


def test_filters_and_splits(either_lab):
    either_lab.label("d", "2x3", everything=True)
    for split in ("train", "validation", "test"):
        query = f"SELECT number FROM labels WHERE split = '{split}' ORDER BY 1"
        assert [
            (row["number"],) for row in rows_of(either_lab, splits=(split,))
        ] == either_lab.rows(query)
    assert {row["split"] for row in rows_of(either_lab, percentages=(50, 0, 50))} == {
        "train",
        "test",
    }
    near = {oracle.board_of(row["state"]) for row in rows_of(either_lab, depth=range(3, 6))}
    assert near == {board for board, depth in TRUTH.items() if 3 <= depth <= 5}
    for ending in ENDINGS:
        exported = write(either_lab, f"none.{ending}", shard_rows=5, statuses=("limit",))
        assert (exported.rows, exported.warnings, len(exported.files)) == (0, ["no rows match"], 1)


@pytest.mark.parametrize("asked", [{"statuses": ("optimal",)}, {"depth": range(99)}])
def test_limit_rows_are_never_dropped_silently(lab, asked):
    label_mixed(lab)
    assert write(lab, "d.csv").warnings == []
    assert "left out 1 rows that hit a limit" in write(lab, "d.csv", **asked).warnings[0]


def test_an_unfinished_dataset_is_exported_only_on_request(lab):
    lab.submit("d", "2x3", sample=9)
    with pytest.raises(InputError, match="--unfinished"):
        write(lab, "d.csv")
    assert not (lab.folder / "d.csv").exists()
    assert "9 of the exported rows are pending" in write(lab, "d.csv", unfinished=True).warnings[0]


def test_paths_give_every_state_with_its_origin_and_its_split(lab):
    lab.label("d", "2x3", sample=60)
    paths = defaultdict(list)
    for row in rows_of(lab, paths=True, disjoint=False):
        paths[row["origin"]].append(row)
    origins = lab.column("d", "number, state, solution, split")
    assert len(paths) == len(origins)
    for number, state, solution, split in origins:
        assert [row["step"] for row in paths[number]] == list(range(len(solution) + 1))
        for step, row in enumerate(paths[number]):
            board = oracle.replay(oracle.board_of(state), 3, solution[:step])
            assert (oracle.board_of(row["state"]), row["split"]) == (board, split)
            assert (row["optimal_cost"], row["solution"]) == (TRUTH[board], solution[step:])

    assert "--overlapping" in write(lab, "d.npz", paths=True, disjoint=False).warnings[0]
    lab.submit("all", "2x3", everything=True)
    kept = {(row["state"], row["split"]) for row in rows_of(lab, paths=True)}
    assert set(lab.column("d", "state, split")) < kept <= set(lab.column("all", "state, split"))


def test_a_row_without_a_path_stays_among_paths(lab):
    label_mixed(lab)
    found = [
        (r["origin"], r["optimal_cost"], r["optimal_moves"])
        for r in rows_of(lab, paths=True, disjoint=False)
    ]
    assert found == [(1, 1, "R"), (1, 0, None), (2, None, None), (3, None, None), (4, 0, "")]


def test_the_three_conventions_name_the_same_moves(lab):
    lab.label("d", "2x3", everything=True, optimal_moves=True)
    opposite = dict(zip("UDLR", "DURL", strict=True))
    each = (rows_of(lab, moves=convention) for convention in ("blank", "tile", "number"))
    for blank, tile, number in zip(*each, strict=True):
        board = oracle.board_of(blank["state"])
        movers = [oracle.move(board, 3, m)[board.index(0)] for m in blank["optimal_moves"]]
        assert number["optimal_moves"].split() == list(map(str, sorted(movers)))
        assert set(tile["optimal_moves"]) == set(map(opposite.get, blank["optimal_moves"]))
        assert list(tile["solution"]) == list(map(opposite.get, blank["solution"]))
        for letter, moved in zip(blank["solution"], number["solution"].split(), strict=True):
            before, board = board, oracle.move(board, 3, letter)
            assert board[before.index(0)] == int(moved)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failed_export_leaves_the_folder_as_it_was(lab, ending):
    def fail(_done, _total):
        raise KeyboardInterrupt

    lab.label("d", "2x2", sample=2)
    (folder := lab.folder / "out").mkdir()
    (path := folder / f"d.{ending}").write_text("precious")
    with pytest.raises(KeyboardInterrupt):
        export(lab.database, "d", path, Selection(), report=fail)
    assert [(file, file.read_text()) for file in folder.iterdir()] == [(path, "precious")]


def test_the_database_is_never_overwritten(lab):
    lab.label("d", "2x2", sample=4)
    (lab.folder / "link.csv").symlink_to(lab.settings.db)
    with pytest.raises(InputError, match="is the database"):
        write(lab, "link.csv")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "npz", "parquet"])
def test_an_export_leaves_nothing_of_an_earlier_one(lab, ending):
    lab.label("d", "2x3", sample=10)
    write(lab, f"d-test.{ending}")
    for shard_rows in (2, 5, None, 4):
        files = write(lab, f"d.{ending}", shard_rows=shard_rows).files
        assert {*lab.folder.glob(f"d*.{ending}")} == {*files, lab.folder / f"d-test.{ending}"}

    (foreign := lab.folder / f"d-00000-of-00001.{ending}").write_text("someone's own")
    with pytest.raises(InputError, match="hstar did not write it"):
        write(lab, f"d.{ending}", shard_rows=5)
    assert all(file.exists() for file in (*files, foreign))
