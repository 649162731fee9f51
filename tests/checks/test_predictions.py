import gzip
import io
import math

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from pipeline.checks import predictions
from pipeline.errors import InputError
from pipeline.files.reading import Hint, Reading
from pipeline.search.domains.tiles.domain import TileDomain
from tests import oracle

FOUR = TileDomain("2x2")
BOARDS = np.array([[1, 2, 3, 0], [1, 2, 0, 3]], np.uint8)
EXPECTED = [("1 2 3 0", 0.0), ("1 2 0 3", 1.5)]


def npz(**arrays):
    np.savez_compressed(data := io.BytesIO(), **arrays)
    return "p.npz", data.getvalue()


def parquet(**columns):
    pyarrow.parquet.write_table(pa.table(columns), data := io.BytesIO())
    return "p.parquet", data.getvalue()


def csv(text, encoding="utf-8"):
    return "p.csv", text.encode(encoding)


def saved(tmp_path, file):
    (tmp_path / file[0]).write_bytes(file[1])
    return tmp_path / file[0]


@pytest.mark.parametrize(
    "file",
    [
        csv("state,prediction\n1 2 3 0,0\n1 2 0 3,1.5\n"),
        csv("My net\r\n\r\nH ; State\r\n0;1 2 3 0\r\n;\r\n1,5;1 2 0 3\r\n", "utf-8-sig"),
        csv(',number,state,split,y\n0,1,"[1, 2, 3, 0]",test,0\n1,2,1203,test,15e-1'),
        csv("state\toptimal_cost\testimate\n1 2 3 0\t0\t0\n1 2 0 3\t1\t1.5\n"),
        parquet(board=pa.array(BOARDS.tolist(), pa.list_(pa.uint8(), 4)), y=[0, 1.5]),
        parquet(board=pa.array(map(bytes, BOARDS), pa.binary(4)), h=[0, 1.5], cost=[0, 1]),
        parquet(state=["1 2 3 0", "1203"], prediction=np.float32([0, 1.5])),
        npz(board=BOARDS.reshape(2, 2, 2), prediction=[[0], [1.5]], notes=np.array([{}])),
        npz(board=np.asfortranarray(BOARDS), y=[0, 1.5], seed=3),
        npz(state=["1 2 3 0", "1203"], h=[0, 1.5]),
    ],
    ids=range(10),
)
def test_each_way_of_saving_gives_the_same_predictions(tmp_path, file):
    assert list(predictions.read(saved(tmp_path, file), FOUR)) == EXPECTED


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (csv("1 2 3 0\t0\t1\n"), "could be column 1, column 2 or column 3"),
        (csv("state,a,b\n1 2 3 0,0,1\n"), "could be a or b; say which, as in --column"),
        (csv("state,h\n1 2 3 0,0\n1 2 3 3,1\n"), "line 3: tile 3 is repeated"),
        (csv("state,h\n1 2 3 0,1,5\n"), "line 2: found 3 cells, but there are 2"),
        (csv("state;h\n1230;1,5\n1203;1.400\n"), "line 3: prediction: 1.400 could be 1400"),
        (csv("state,h\n1 2 3 0,inf\n"), "line 2: prediction: 'inf' is not a number"),
        (csv("state,h\n1 2 3 0,0\n1230,2\n"), "1 2 3 0 has two predictions, 0 and 2"),
        (csv("state,h\n1 2 3 0,0\n", "utf-16"), "not UTF-8"),
        (npz(board=BOARDS, h=np.array([0, {}])), "none is unpickled"),
        (npz(board=BOARDS, h=[1]), "h has not one value for each instance"),
        (npz(board=BOARDS + 1, h=[0, 1]), "row 1: tile 4 is too high"),
        (npz(board=BOARDS, h=[0, math.inf]), "row 2: prediction: 'inf' is not a number"),
        (parquet(board=[[1, 2, 0]], h=[0]), "row 1: found 3 tiles"),
        (("p.npz", npz(board=BOARDS)[1][:-9]), "not a sound NPZ"),
        (("p.parquet", parquet(h=[0])[1][:-9]), "not a sound Parquet"),
    ],
    ids=range(15),
)
def test_a_bad_file_gets_its_cause(tmp_path, file, message):
    with pytest.raises(InputError, match=message), predictions.spooled(saved(tmp_path, file), FOUR):
        pass


def test_an_option_picks_the_predictions_and_one_line_says_so(tmp_path):
    file = "p.csv.gz", gzip.compress(b"state,a,b\n1230,9,0\n1203,9,1.5\n")
    reading = Reading([Hint("column", "prediction=b")])
    assert list(predictions.read(saved(tmp_path, file), FOUR, reading)) == EXPECTED
    assert reading.summary() == [
        "read p.csv.gz: 2 predictions; state = state, prediction = b; ignored a"
    ]


def test_missing_predictions_are_counted_and_spoil_the_proof(labelled):
    truth = oracle.distances((1, 2, 3, 4, 5, 0), 3)
    lines = [f"{' '.join(map(str, board))},{cost}" for board, cost in truth.items()]

    def checked(lines, status=0):
        name = labelled.write("net (1).csv", "\n".join(["state,h", *lines]))
        found = labelled.check("six", name, f"max(zero,{name})", status=status)
        alone, combined = found["heuristics"].values()
        assert alone["missing"] == combined["missing"] == 360 - found["dominance"][0]["equal"]
        return alone

    assert checked(lines)["verdict"] == "proved"
    partial = checked([lines[0].removesuffix("0") + "NaN", *lines[1:]])
    assert partial["summary"] == "no violation in 359 boards; 1 missing"
    assert (partial["verdict"], partial["unchecked_edges"]) == ("no violation", 4)
    assert checked([*lines[:-1], lines[-1] + ".01"], status=1)["overestimates"] == 1
    with pytest.raises(InputError, match="for none of the states"):
        checked(["2 1 3 4 5 0,1"])
