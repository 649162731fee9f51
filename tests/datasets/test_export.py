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
from pipeline.search.domains.tiles.files.boards import read_boards
from pipeline.settings import Settings
from tests import oracle

ENDINGS = ["parquet", "csv", "jsonl", "npz"]
GOAL = (1, 2, 3, 4, 5, 0)
TRUTH = oracle.distances(GOAL, 3)
MIXED = "id,board\n=1+1,123405\n007,213450\nŁódź,450123\ngoal,123450\n"


def write(bench, name, dataset="d", shard_rows=None, report=lambda *_: None, **asked):
    what = bench.site.database, dataset, bench.folder / name, Selection(**asked), shard_rows
    return export(*what, report=report, settings=Settings(), report_build=report)


def rows_of(bench, **asked):
    (path,) = write(bench, "rows.jsonl", **asked).files
    return [json.loads(line) for line in path.read_text().splitlines()]


def label_mixed(bench):
    """Optimal, unsolvable, stopped by a limit, and already solved."""
    bench.write("mixed.csv", MIXED)
    bench.run(
        "label d --puzzle 2x3 --goal blank-last --from mixed.csv --max-cost 10 --optimal-moves"
    )


def test_other_tools_see_the_right_types(either_bench):
    label_mixed(either_bench)
    parquet, text, lines, npz = (str(write(either_bench, f"d.{e}").files[0]) for e in ENDINGS)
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


def test_how_the_data_was_made_travels_with_it(bench):
    bench.run("label =name --puzzle 2x3 --goal blank-first --sample 3 --seed 7 --walk 4-8")
    parquet, text, lines, npz = (
        write(bench, f"d.{e}", "=name", moves="tile").files[0] for e in ENDINGS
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
def test_every_status_and_id_reads_back(bench, ending):
    label_mixed(bench)
    domain, entries = read_boards(write(bench, f"d.{ending}", moves="number").files, None, None)
    assert domain.tiles.goal == GOAL
    assert [entry[:3] for entry in entries] == bench.column("d", "state, optimal_cost, source_id")


def test_any_boards_read_back_from_any_export(bench):
    names = iter(range(1000))

    @settings(max_examples=12)
    @given(oracle.goals([(2, 2), (3, 2), (3, 3), (5, 6), (10, 10)]), st.integers(1, 12), st.data())
    def round_trip(puzzle, size, data):
        name, (rows, columns, goal) = str(next(names)), puzzle
        line = f"label {name} --puzzle {rows}x{columns} --sample {size} --goal"
        bench.interrupt(line, " ".join(map(str, goal)))
        for ending in ENDINGS:
            shard_rows = data.draw(st.none() | st.integers(1, 13))
            files = write(bench, f"{name}.{ending}", name, shard_rows, unfinished=True).files
            assert len(files) == -(-size // (shard_rows or size))
            domain, entries = read_boards(files, None, None)
            assert (domain.tiles.rows, domain.tiles.goal) == (rows, goal)
            assert [entry.state for entry in entries] == bench.column(name)

    round_trip()


@pytest.mark.parametrize("domain", ["grid", "graph", "knapsack", "tsp"])
def test_the_other_domains_read_back(bench, domain):
    files = {"grid": "0 0 0\n0 1 0\n0 0 0\n", "graph": "=a,b,1.5\nb,-c,2\n"}
    bench.write("domain.txt", files.get(domain, ""))
    own = {"grid": "--map domain.txt --connectivity 8", "graph": "--graph domain.txt"}.get(domain)
    bench.run(f"label d --domain {domain} {own or '--size 5'} --sample 6")
    for ending in ENDINGS:
        exported = write(bench, f"d.{ending}").files
        bench.interrupt(f"label {ending} --domain {domain} {own or ''} --from", *exported)
        again = bench.column(ending, "state, puzzle, expected_cost")
        assert again == bench.column("d", "state, puzzle, optimal_cost")


def test_a_long_state_fits_the_index_of_either_database(either_bench):
    either_bench.interrupt("label d --domain knapsack --size 5000 --sample 2")
    either_bench.interrupt("label e --domain knapsack --size 5000 --sample 1 --exclude d")
    assert len({*either_bench.column("d"), *either_bench.column("e")}) == 3


def test_filters_and_splits(either_bench):
    either_bench.run("label d --puzzle 2x3 --all")
    for split in ("train", "validation", "test"):
        query = f"SELECT number FROM labels WHERE split = '{split}' ORDER BY 1"
        assert [
            (row["number"],) for row in rows_of(either_bench, splits=(split,))
        ] == either_bench.site.rows(query)
    assert {row["split"] for row in rows_of(either_bench, percentages=(50, 0, 50))} == {
        "train",
        "test",
    }
    near = {oracle.board_of(row["state"]) for row in rows_of(either_bench, depth=range(3, 6))}
    assert near == {board for board, depth in TRUTH.items() if 3 <= depth <= 5}
    for ending in ENDINGS:
        exported = write(either_bench, f"none.{ending}", shard_rows=5, statuses=("limit",))
        assert (exported.rows, exported.warnings, len(exported.files)) == (0, ["no rows match"], 1)


@pytest.mark.parametrize("asked", [{"statuses": ("optimal",)}, {"depth": range(99)}])
def test_limit_rows_are_never_dropped_silently(bench, asked):
    label_mixed(bench)
    assert write(bench, "d.csv").warnings == []
    assert "left out 1 rows that hit a limit" in write(bench, "d.csv", **asked).warnings[0]


def test_an_unfinished_dataset_is_exported_only_on_request(bench):
    bench.interrupt("label d --puzzle 2x3 --sample 9")
    with pytest.raises(InputError, match="--unfinished"):
        write(bench, "d.csv")
    assert not (bench.folder / "d.csv").exists()
    assert (
        "9 of the exported rows are pending" in write(bench, "d.csv", unfinished=True).warnings[0]
    )


def test_paths_give_every_state_with_its_origin_and_its_split(bench):
    bench.run("label d --puzzle 2x3 --sample 60")
    paths = defaultdict(list)
    for row in rows_of(bench, paths=True, disjoint=False):
        paths[row["origin"]].append(row)
    origins = bench.column("d", "number, state, solution, split")
    assert len(paths) == len(origins)
    for number, state, solution, split in origins:
        assert [row["step"] for row in paths[number]] == list(range(len(solution) + 1))
        for step, row in enumerate(paths[number]):
            board = oracle.replay(oracle.board_of(state), 3, solution[:step])
            assert (oracle.board_of(row["state"]), row["split"]) == (board, split)
            assert (row["optimal_cost"], row["solution"]) == (TRUTH[board], solution[step:])

    assert "--overlapping" in write(bench, "d.npz", paths=True, disjoint=False).warnings[0]
    bench.interrupt("label all --puzzle 2x3 --all")
    kept = {(row["state"], row["split"]) for row in rows_of(bench, paths=True)}
    assert set(bench.column("d", "state, split")) < kept <= set(bench.column("all", "state, split"))


def test_a_row_without_a_path_stays_among_paths(bench):
    label_mixed(bench)
    found = [
        (r["origin"], r["optimal_cost"], r["optimal_moves"])
        for r in rows_of(bench, paths=True, disjoint=False)
    ]
    assert found == [(1, 1, "R"), (1, 0, None), (2, None, None), (3, None, None), (4, 0, "")]


def test_the_three_conventions_name_the_same_moves(bench):
    bench.run("label d --puzzle 2x3 --all --optimal-moves")
    opposite = dict(zip("UDLR", "DURL", strict=True))
    each = (rows_of(bench, moves=convention) for convention in ("blank", "tile", "number"))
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
def test_a_failed_export_leaves_the_folder_as_it_was(bench, ending):
    def fail(_done, _total):
        raise KeyboardInterrupt

    bench.run("label d --puzzle 2x2 --sample 2")
    (folder := bench.folder / "out").mkdir()
    (path := folder / f"d.{ending}").write_text("precious")
    with pytest.raises(KeyboardInterrupt):
        write(bench, path, report=fail)
    assert [(file, file.read_text()) for file in folder.iterdir()] == [(path, "precious")]


def test_the_database_is_never_overwritten(bench):
    bench.run("label d --puzzle 2x2 --sample 4")
    (bench.folder / "link.csv").symlink_to(bench.site.settings["db"])
    with pytest.raises(InputError, match="is the database"):
        write(bench, "link.csv")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "npz", "parquet"])
def test_an_export_leaves_nothing_of_an_earlier_one(bench, ending):
    bench.run("label d --puzzle 2x3 --sample 10")
    write(bench, f"d-test.{ending}")
    for shard_rows in (2, 5, None, 4):
        files = write(bench, f"d.{ending}", shard_rows=shard_rows).files
        assert {*bench.folder.glob(f"d*.{ending}")} == {*files, bench.folder / f"d-test.{ending}"}

    (foreign := bench.folder / f"d-00000-of-00001.{ending}").write_text("someone's own")
    with pytest.raises(InputError, match="hstar did not write it"):
        write(bench, f"d.{ending}", shard_rows=5)
    assert all(file.exists() for file in (*files, foreign))
