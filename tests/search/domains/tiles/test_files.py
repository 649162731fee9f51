"""Files of boards: as published, as people save them, and as they must be refused."""

import csv
import gzip
import io
import json
import random
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import InputError
from pipeline.files.new_instance import NewInstance
from pipeline.search.domains.tiles.files.boards import read_boards
from tests import oracle
from tests.reference import REFERENCE, needs_reference

A, B = "1 2 3 4 0 5", "0 1 2 4 5 3"
BOARDS = np.array([oracle.board_of(A), oracle.board_of(B)])
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "padded": lambda text: f"\n,,\n{text}\n\n,,\n",
    "comments": lambda text: f"# made by me, in 2024\n{text}# the end",
    "title": lambda text: f"Homework 3, puzzle set\n\n{text}",
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")

    def read(content, shape="2x3", goal="blank-last", name="input.txt"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_boards([folder / name], shape, goal)[1])

    return read


def saved_by(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def states(entries):
    return [entry.state for entry in entries]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n",
        "1,2,3,4,x,5\n_,1,2,4,5,3\n",
        "[1, 2, 3, 4, 0, 5]\n((b, 1, 2), (4, 5, 3))\n",
        "123405 # easy\n012453\n",
        "123 405\nx12 453\n",
        "1 2 3/4 0 5\n012/453\n",
        "1 2 3\n4 0 5\n\n0 1 2\n4 5 3\n",
        "123\n4x5\n\nx12\n453\n",
        "[[1 2 3]\n [4 0 5]]\n\n[[0 1 2]\n [4 5 3]]\n",
        "2x3\n1 2 3 # top\n4 0 5\n2 3\n0 1 2\n4 5 3\n",
        "board\n123405\n012453\n",
        'note,Board\n"a, b","1,2,3,4,0,5"\nstart,"0 1 2\n4 5 3"\n',
        "t1,t2,t3,t4,t5,t6\n1,2,3,4,0,5\n0,1,2,4,5,3\n",
        "r2c1,r2c2,r2c3,r1c1,r1c2,r1c3\n4,0,5,1,2,3\n4,5,3,0,1,2\n",
        "1.0 2.0 3.0 4.0 0.0 5.0\n0.000e+00 1.000e+00 2 4 5 3\n",
    ],
)
def test_text_as_people_save_it(read, saved, text):
    assert states(read(saved(text))) == [A, B]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "costs"),
    [
        (f"5 {A}\n7 {B}\n", [None, None]),
        ("5: 123405\n7) 0 1 2/4 5 3\n", [None, None]),
        (f"5. {A}\n7. {B}\n", [None, None]),
        (f"id,board,Length (moves)\n5,{A},1\n7,{B},\n", [1, None]),
        (f"no board dist nodes\n5 {A} 1 9\n7 {B} 3 12\n", [1, 3]),
        ("id board moves\n5 123405 1\n7 012453 3\n", [1, 3]),
        (f"#,state,moves\n5,{A},R\n7,{B},RRD\n", [None, None]),
        (",0,1,2,3,4,5,cost\n5,1,2,3,4,0,5,1.0\n7,0,1,2,4,5,3,3.0\n", [1, 3]),
    ],
)
def test_ids_and_expected_lengths_are_kept(read, saved, text, costs):
    assert [each[:3] for each in read(saved(text))] == [(A, costs[0], "5"), (B, costs[1], "7")]


@pytest.mark.parametrize(
    ("text", "state"),
    [("easy 1230", "1 2 3 0"), ("first,0,1,2,3", "0 1 2 3"), ("1e0 2E+00\n3.0e+00 0", "1 2 3 0")],
)
def test_a_first_board_is_not_taken_for_a_title_or_a_header(read, text, state):
    assert states(read(text, "2x2")) == [state]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(BOARDS.tolist()),
        json.dumps(BOARDS.reshape(2, 2, 3).tolist(), indent=2),
        json.dumps([A, "012453"]),
        json.dumps({"boards": [{"tiles": A}, {"tiles": BOARDS[1].tolist()}]}, indent=1),
        f'{{"state": "{A}"}}\n\n{{"state": "{B}"}}\n',
        saved_by(np.save, BOARDS),
        saved_by(np.save, np.asfortranarray(BOARDS.astype(">f4"))),
        saved_by(np.save, BOARDS.reshape(2, 2, 3)),
        saved_by(np.save, np.array([A, B], "S")),
        saved_by(np.savez_compressed, BOARDS),
        saved_by(np.savez, X=BOARDS, y=np.array([1, 3])),
        saved_by(np.savez, board=BOARDS, goal=np.array([1, 2, 3, 4, 5, 0])),
        saved_by(np.savetxt, BOARDS),
        pd.DataFrame({"board": [A, B]}).to_json(),
        gzip.compress(saved_by(np.savez, X=BOARDS, y=np.array([1, 3]))),
        gzip.compress(pd.DataFrame({"board": [A, B]}).to_parquet()),
        pd.DataFrame({"board": BOARDS.tolist()}).to_parquet(),
        pd.DataFrame(BOARDS).to_parquet(),
    ],
    ids=range(18),
)
def test_json_numpy_and_parquet_are_known_by_their_content(read, content):
    assert states(read(content)) == [A, B]


def test_the_highest_number_is_the_blank_only_where_the_blank_comes_last(read):
    assert states(read("1 2 3\n4 6 5\n")) == [A]
    with pytest.raises(InputError, match="tile 6 is too high"):
        read("1 2 3\n4 6 5\n", goal="blank-first")


@pytest.mark.parametrize("board", [BOARDS[0], BOARDS[0].reshape(2, 3), BOARDS[:1]])
def test_an_array_may_be_one_board(read, board):
    assert states(read(saved_by(np.save, board)) + read(json.dumps(board.tolist()))) == [A, A]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\n\n1 2 3 4 4 0\n", "line 3: tile 4 is repeated, tile 5 is missing"),
        (f"{A}\n1 1 2 3 4 0 5\n", "line 2: found 7 tiles"),
        (f"9 {A}\n{B}\n", "line 2: the boards above are numbered"),
        (f"#N/A,2,3,4,0,5\n{B}\n", "line 1: #N/A is a spreadsheet's error"),
        (f"{A}\nid,board\n1,{B}\n", "line 1: this could be data, or a title above"),
        (f"{A} 17\n", "line 1: a number follows the board"),
        (f"5 {A}\n3 0 1 2 4 5 3\n", "line 1: the extra number could"),
        (f"{A}\nthe end\n", "line 2: 'the' is not a tile"),
        (f"one 1 2 3 4 o 5\n{A}\n", "line 1: 'o' is not a tile"),
        ("1 2 3\n\n4 0 5\n", "line 2: a grid ends after 1 of the 2 rows"),
        ("1 2 3\n4 0 5\n0 1 2\n", "line 3: a grid ends after 1 of the 2 rows"),
        ("1 2\n3 4\n5 0\n", "line 1: found 2 tiles"),
        ("4 5/0 1/2 3\n", "line 1: found rows of 2, 2, 2 tiles"),
        ("3\n1 2 3\n4 5 6\n7 8 0\n", "line 1: this line gives the size 3x3, but the puzzle is 2x3"),
        ("id,board\n1,12453\n", "line 2: 12453 has no blank; if a spreadsheet dropped"),
        ("id,board\n1,1,2,3,4,0,5\n", "line 2: found 7 cells, but there are 2 columns"),
        (f'id,board\n1,"{A}\n', "line 2: a quotation mark"),
        (f"board,board\n{A},{B}\n", "'state' could be column 1 or column 2"),
        (f"board,length\n{A},1.2.3\n", "line 2: expected cost: '1.2.3' is not a number"),
        (f"board,goal\n{A},blank-first\n", "line 2: the file's goal is blank-first, not blank-la"),
        (f"board,puzzle\n{A},3x2\n", "line 2: the file's puzzle is 3x2, not 2x3"),
        ("0,1,2,3,4,5\n1,2,3,4,0,5\n", "line 1: this row could be a board or the numbers of"),
        ('{"boards": [\n[1, 2,]]}', "line 2: not JSON"),
        ('[{"tile": 1}]', "found no column for 'state'"),
        ('{"boards": ' + "[" * 10**6, "line 1: nested more than 100 deep"),
        ("1" * 2**21, "line 1: longer than the limit"),
        (A.encode("utf-16"), "save it as UTF-8"),
        (saved_by(np.save, BOARDS.astype(object)), "none is unpickled"),
        (saved_by(np.save, BOARDS + 1), "row 1: tile 6 is too high"),
        (saved_by(np.save, BOARDS + 0.5), "row 1: '1.5' is not a tile"),
        (saved_by(np.save, np.tile(BOARDS, (20, 1)))[:-9], "not a sound NumPy file"),
        (saved_by(np.savez, a=BOARDS, b=BOARDS), "'state' could be a or b"),
        (saved_by(np.savez, board=BOARDS, cost=[1]), "cost has not one value for each"),
        (pd.DataFrame({"board": [A]}).to_parquet()[:-9], "not a sound Parquet file"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_fault_or_a_doubt_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError, match=rf"input\.csv.*{re.escape(message)}"):
        read(content, name="input.csv")


def test_too_many_rows_are_refused_from_the_header_alone(read):
    header = {"descr": "|u1", "fortran_order": False, "shape": (10**10, 6)}
    with pytest.raises(InputError, match="past the limit of 1,000,000,000"):
        read(saved_by(np.lib.format.write_array_header_1_0, header))


def test_each_file_must_state_what_the_user_does_not(read, tmp_path):
    assert states(read(f"# puzzle: 2x3\n# goal: {B}\n{A}", None, None)) == [A]
    with pytest.raises(InputError, match="does not state its puzzle"):
        read(A, shape=None)
    paths = [tmp_path / "states.txt", tmp_path / "silent.txt"]
    paths[0].write_text(f"# goal: blank-first\n{A}")
    paths[1].write_text(B)
    with pytest.raises(InputError, match=r"silent\.txt does not state its goal"):
        list(read_boards(paths, "2x3", None)[1])


@st.composite
def files(draw):
    """A shape, some boards, and their text in one of many styles."""
    rows, columns = draw(
        st.sampled_from([*oracle.SMALL_SHAPES, (3, 3), (2, 5), (4, 4), (3, 5), (10, 10)])
    )
    boards = draw(st.lists(st.permutations(range(rows * columns)), min_size=1, max_size=4))
    blank = draw(st.sampled_from("0x_b"))
    gap = draw(st.sampled_from([" ", ",", ", ", "\t", ";"] + [""] * (rows * columns <= 10)))
    row_end = draw(st.sampled_from([gap, "/", "\n"]))
    lead = "" if row_end == "\n" else draw(st.sampled_from(["", "{}: "]))
    texts = [
        lead.format(number)
        + row_end.join(
            gap.join(str(tile or blank) for tile in board[start : start + columns])
            for start in range(0, len(board), columns)
        )
        for number, board in enumerate(boards)
    ]
    return f"{rows}x{columns}", boards, draw(st.sampled_from(["\n", "\n\n"])).join(texts) + "\n"


@settings(max_examples=300)
@given(files(), st.sampled_from(list(SAVED.values())))
def test_any_boards_in_any_style_are_read_back(read, file, saved):
    shape, boards, text = file
    assert [list(oracle.board_of(state)) for state in states(read(saved(text), shape))] == boards


def test_a_table_in_any_dialect_reads_back_equal_or_is_refused(read):
    rng, refused = random.Random(0), 0
    for _ in range(trials := 300):
        names = rng.sample(["node1", "#2", "cost", "7", "board", "id", "a b", "End", "123450"], 3)
        boards = [rng.sample(range(6), 6) for _ in names]
        gap = rng.choice([" ", ",", "-", ""])
        table = {"id": names, "cost": [3, 0, 12], rng.choice(["nodes", "note"]): [5, 6, 7]}
        if gap == "" and rng.random() < 0.5:
            cells = pd.DataFrame(boards).add_prefix(rng.choice(["t", "cell_"]))
        else:
            cells = pd.DataFrame({"board": [gap.join(map(str, board)) for board in boards]})
        frame = (
            pd.DataFrame(table).join(cells).sample(frac=1, axis=1, random_state=rng.randrange(99))
        )
        content = rng.choice(
            [
                partial(frame.to_csv, sep=rng.choice(",;\t| "), index=rng.random() < 0.3),
                partial(frame.to_csv, index=False, quoting=csv.QUOTE_ALL),
                partial(frame.to_string, index=False),
                partial(frame.to_json, orient="records", lines=rng.random() < 0.5),
                frame.to_parquet,
            ]
        )()
        try:
            found = read(content)
        except InputError:
            refused += 1
        else:
            texts = (" ".join(map(str, board)) for board in boards)
            assert found == list(map(NewInstance, texts, table["cost"], names)), content
    assert refused < trials / 5


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*'0123x,;"\n #[]{}:/\0é', "board", "id", "goal", '"state"', "1230"]))
)
def test_any_text_gives_boards_or_one_line_of_error(read, pieces):
    try:
        found, message = states(read("".join(pieces), "2x2")), ""
    except InputError as error:
        found, message = [], str(error)
    assert all(sorted(oracle.board_of(state)) == [0, 1, 2, 3] for state in found)
    assert found or re.fullmatch(r".*input\.txt.*", message)


@needs_reference
@pytest.mark.parametrize(
    ("name", "shape"),
    [("korf100.csv", "4x4"), ("antipodes80.csv", "4x4"), ("korf_felner50.csv", "5x5")],
)
def test_published_tables_are_read_as_they_stand(name, shape):
    assert list(read_boards([REFERENCE / name], shape, "blank-first")[1]) == [
        NewInstance(row["board"], int(row["optimal_length"]), row["id"])
        for row in oracle.published(name)
    ]


@needs_reference
def test_princetons_files_are_read_as_they_stand():
    paths = sorted((REFERENCE / "princeton").iterdir())
    assert paths
    for path in paths:
        side, *tiles = path.read_text().split()
        domain, entries = read_boards([path], None, "blank-last")
        assert (domain.puzzle, states(entries)) == (f"{side}x{side}", [" ".join(tiles)])
