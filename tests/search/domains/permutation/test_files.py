import json

import pytest

from pipeline.errors import InputError
from pipeline.search.domains.permutation.puzzles import puzzle_from_settings, puzzle_named

HEAD = "Name toy\nSet A 3 3\nSet B 5 1\nSolved\nEnd\n"
TURN = "Move R\nB\n2 3 4 5 1\nEnd\n"


@pytest.fixture
def load(tmp_path):
    def load(text, suffix="tws", metric=None):
        (path := tmp_path / f"toy.{suffix}").write_bytes(text.encode())
        return puzzle_named(str(path), None, metric)

    return load


def after(puzzle, typed):
    return puzzle.notation.write(puzzle.notation.parse(typed)[None])[0]


def names(moves):
    return " ".join(move.name for move in moves)


def test_a_json_move_gathers_and_has_no_inverse(load):
    text = '\ufeff{"goal": [0, 0, 1, 255],\r\n"moves": {"a": [1, 2, 3, 0]}}'
    _, definition, notation = load(text, "json")
    assert notation.write(definition.play(definition.goals, *definition.moves)) == ["0 1 255 0"]
    assert definition.opposites == (-1,)
    with pytest.raises(InputError, match="1 appears too often, and 0 is missing"):
        notation.parse("0 1 1 255")


def test_move_twists_by_the_source_and_move_transformation_by_the_target(load):
    puzzle = load(HEAD + "Move M\nA\n2 3 1\n1 2 0\nEnd\nMoveTransformation T\nA\n1 2 0\n1 2 0\nEnd")
    assert after(puzzle, "M") == "2:2 3:0 1:1 / 1 2 3 4 5"
    assert after(puzzle, "T") == "2:1 3:2 1:0 / 1 2 3 4 5"


def test_identical_pieces_ignored_twists_comments_and_line_ends(load):
    text = "\ufeff# A toy\nSet A 3 3 # corners\n\nStartState\nA\n0 0 1\n? ? 2\nEnd\n"
    puzzle = load((text + "Move M\nA\n2 3 1\n1 1 1\nEnd\n").replace("\n", "\r\n"))
    assert after(puzzle, "M") == after(puzzle, "0:2, 1, 0:?") == "0:? 1:0 0:?"
    assert puzzle.notation.read(["0:? 1:2 0:?"]).tolist() == [[0, 5, 0]]
    for typed, cause in {
        "0:? 1:? 0:?": "needs a twist below 3",
        "0:? 1:3 0:?": "needs a twist below 3",
        "1 5 0": "should be ignored",
        "0:? 1:0": "3 pieces, not 2",
        "M N": "'N' is not a move",
    }.items():
        with pytest.raises(InputError, match=cause):
            puzzle.notation.parse(typed)


@pytest.mark.parametrize(
    ("metric", "moves"), [("half-turn", "R R2 R2' R' T T'"), ("quarter-turn", "R R' T T'")]
)
def test_the_metric_decides_which_powers_are_moves(load, metric, moves):
    puzzle = load(HEAD + TURN + "Move T\nA\n1 2 3\n1 0 0\nEnd", metric=metric)
    assert names(puzzle.definition.moves) == moves
    assert after(puzzle, "R2' T2") == "1:2 2:0 3:0 / 4 5 1 2 3"


def test_sequences_are_moves_but_aliases_and_rotations_are_not(load):
    others = "MoveSequence L Fv back Fv\nMoveAlias back R'\nMove Fv\nB\n5 4 3 2 1\nEnd\n"
    stored = load(HEAD + others + TURN, metric="quarter-turn").settings()
    puzzle = puzzle_from_settings(json.loads(json.dumps(stored)))
    assert names(puzzle.definition.moves) == "L L' R R'"
    assert names(puzzle.definition.rotations) == "Fv"
    assert after(puzzle, "L") == after(puzzle, "back'") == "1:0 2:0 3:0 / 2 3 4 5 1"


def test_the_name_changes_with_the_rules_and_not_with_comments(load):
    name = load(HEAD + TURN).name
    assert name == load(HEAD + "# Note\n" + TURN).name
    assert name != load(HEAD + TURN, metric="quarter-turn").name
    assert name != load(HEAD + TURN.replace("2 3", "3 2")).name


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (HEAD + TURN + "Illegal B 1 2", "line 10: Illegal is not supported"),
        (HEAD + "ForbiddenPairs", "line 6: the command 'ForbiddenPairs' is not supported"),
        (HEAD, ": the file has no Move"),
        ("Set A 3 3\n" + TURN, "line 2: write Move NAME, after Solved"),
        ("Set A 3", "line 1: write Set NAME PIECES"),
        ("Set A 3 1", "no Solved block"),
        ("Set A 3 0", "line 1: .* 1 to 127 orientations"),
        ("Set A 3 1\nSet A 3 1", "line 2: the set A is defined twice"),
        ("Set A 200 1\nSet B 99 1", "line 2: 299 pieces are past the limit"),
        ("Set A 99 3\nSolved\nEnd", "line 2: .* the limit is piece 84"),
        ("Set A 2 1\nSolved\nA\n0 1\nEnd", "line 4: Solved numbers pieces from 1"),
        ("Set A 2 2\nSolved\nA\n1 1\n? 0\nEnd", "line 5: either all the pieces 1"),
        (HEAD + TURN + TURN, "line 10: R is already defined on line 6"),
        (HEAD + "Move R\nB\n2 2 4 5 1\nEnd", "line 8: .* 3 is missing"),
        (HEAD + "Move R\nB\n2 1\nEnd", "line 8: B has 5 pieces, not 2"),
        (HEAD + "Move R\nC\n2 1\nEnd", "line 7: 'C' is not a set's name"),
        (HEAD + "Move R\nA\nEnd", "line 8: the set A is followed by no numbers"),
        (HEAD + "Move R\n1 2 3\nEnd", "line 7: expected a set's name"),
        (HEAD + "Move R\nA\n1 2 3\nA", "line 9: the set A is given twice"),
        (HEAD + "Move R\nA\n1 2 3\n0 3 0\nEnd", "line 9: the twists of A are 0 to 2"),
        (HEAD + "Move R\nA\n1 2 3\n0 ? 0\nEnd", "line 9: expected a whole number"),
        (HEAD + "Move F\nA\n1 2 3\n" + TURN, "line 9: the block from line 6 has no End"),
        (HEAD + TURN + "Move R2\nA\n2 1 3\nEnd", "line 6: R2 is a power of R, and also another"),
        (HEAD + TURN + "MoveSequence S R Q", "line 10: 'Q' is not a move"),
        (HEAD + TURN + "MoveSequence S R S2", "line 10: .* defined by itself"),
        (
            "Set A 1 101\nSet B 1 103\nSolved\nEnd\nMove R\nA\n1\n1\nB\n1\n1\nEnd",
            "line 5: .* try --metric quarter-turn",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_tws_file_is_refused_with_the_line(load, text, fault):
    with pytest.raises(InputError, match=f"toy.tws.*{fault}"):
        load(text)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "empty"),
        ("[" * 100_000, "too deep"),
        ('{"goal": [1, 2],\n"moves": {a}}', "line 2: not JSON"),
        ('{"goal": [1, 2]}', "needs a goal and moves"),
        ('{"goal": [1, 2],\n"moves": {}}', "line 2: .* at least one"),
        ('{"moves": {},\n"goal": [1, 256]}', "line 2: .* from 0 to 255"),
        ('{"moves": {},\n"goal": [1, true]}', "line 2: .* whole numbers"),
        ('{"goal": [1], "moves": {},\n"costs": {}}', "line 2: the key 'costs' is not known"),
        ('{"goal": [1, 2], "moves": {\n"goal": [1, 2]}}', "line 2: .* 0 is missing"),
        ('{"goal": [1, 2], "moves": {\n"a": [0]}}', "line 2: .* the goal has 2"),
        ('{"goal": [1, 2], "moves": {\n"a b": [1, 0]}}', "line 2: .* no space"),
        ('{"goal": [1, 2], "moves": {"a": [1, 0],\n"a": [0, 1]}}', "line 2: .* given twice"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_json_file_is_refused_with_the_line(load, text, fault):
    with pytest.raises(InputError, match=f"toy.json.*{fault}"):
        load(text, "json")
