"""Heuristics' values as columns of an export."""

import csv

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.errors import InputError


def manhattan(board):
    cells = [(divmod(at, 3), divmod(tile - 1, 3)) for at, tile in enumerate(board) if tile]
    return sum(abs(a - c) + abs(b - d) for (a, b), (c, d) in cells)


def test_every_state_on_a_path_gets_its_own_values(labelled):
    labelled.write("net.py", "def h(boards):\n    print('busy')\n    return boards[:, 0] / 2\n")
    heuristics = "manhattan", "net=net.py:h", "both=max(pdb, 2*net.py:h)", "pdb"
    out = labelled.run("export eight e.parquet --paths", *(f"--heuristic={h}" for h in heuristics))
    rows = pq.read_table(labelled.folder / "e.parquet").to_pylist()
    assert len(rows) > 1000
    assert "busy" not in out
    for row in rows:
        assert (row["manhattan"], row["net"]) == (manhattan(row["board"]), row["board"][0] / 2)
        assert row["manhattan"] <= row["pdb"] <= row["optimal_cost"]
        assert row["both"] == max(row["pdb"], row["board"][0])
    assert any(row["pdb"] > row["manhattan"] for row in rows)


def test_a_missing_value_is_never_a_number(bench):
    bench.write("boards.txt", "123405\n123045\n213450\n")
    bench.write("h.csv", "state,h\n123405,-1\n213450,7\n")
    bench.run("label d --puzzle 2x3 --goal blank-last --from boards.txt")
    for name in ("e.npz", "e.csv"):
        bench.run(f"export d {name} --heuristic h.csv --heuristic=-1*manhattan")
    np.testing.assert_equal(np.load(bench.folder / "e.npz")["h.csv"], [-1, np.nan, np.nan])
    rows = csv.DictReader((bench.folder / "e.csv").read_text().splitlines())
    assert [row["'-1*manhattan"] for row in rows] == ["-1.0", "-2.0", ""]
    assert bench.run("export d e.npz --status limit --heuristic manhattan") == "e.npz: 0 rows\n"
    with pytest.raises(InputError, match="its own column 'split'"):
        bench.run("export d e.csv --heuristic split=manhattan")


@pytest.mark.parametrize(
    ("problem", "heuristic", "value"),
    [
        ("--domain knapsack --from bag.txt", "fractional", 20),
        ("--graph roads.csv --goal G --estimates guess.csv --from start.txt", "guess", 0.25),
    ],
)
def test_values_are_in_the_units_of_the_labels(bench, problem, heuristic, value):
    bench.write("bag.txt", "4 11\n10 10\n7 8\n8 2\n6 3\n")
    bench.write("roads.csv", "from,to,km\nS,G,0.35\n")
    bench.write("guess.csv", "place,h\nS,0.25\nG,0\n")
    bench.write("start.txt", "S\n")
    bench.run(f"label d {problem}")
    bench.run(f"export d e.parquet --heuristic {heuristic}")
    assert pq.read_table(bench.folder / "e.parquet")[heuristic].to_pylist() == [value]
