"""Built-in puzzles and notations, against published counts and rules written from scratch."""

import csv
import json
import random
from collections import Counter

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.search.domains.permutation.puzzles import (
    is_puzzle,
    puzzle_from_settings,
    puzzle_named,
)
from tests.reference import REFERENCE, needs_reference
from tests.search.domains.permutation.support import distances, played

SOLVED = "UUUURRRRFFFFDDDDLLLLBBBB"
CYCLES = {
    "U": [(0, 1, 3, 2), (8, 16, 20, 4), (9, 17, 21, 5)],
    "R": [(4, 5, 7, 6), (9, 1, 22, 13), (11, 3, 20, 15)],
    "F": [(8, 9, 11, 10), (2, 4, 13, 19), (3, 6, 12, 17)],
    "D": [(12, 13, 15, 14), (10, 6, 22, 18), (11, 7, 23, 19)],
    "L": [(16, 17, 19, 18), (0, 8, 12, 23), (2, 10, 14, 21)],
    "B": [(20, 21, 23, 22), (0, 18, 15, 5), (1, 16, 14, 7)],
}
WHOLE_CUBE = {"x": "R L'", "y": "U D'", "z": "F B'"}


def turned(cube, scramble):
    for word in scramble.split():
        for _ in range({"": 1, "2": 2, "'": 3}[word[1:]]):
            if word[0] in WHOLE_CUBE:
                cube = turned(cube, WHOLE_CUBE[word[0]])
            else:
                sources = {c[i]: c[i - 1] for c in CYCLES[word[0]] for i in range(4)}
                cube = "".join(cube[sources.get(facelet, facelet)] for facelet in range(24))
    return cube


def flipped(text, name, sign=1):
    stack, count = list(map(int, text.split())), int(name)
    return " ".join(map(str, [sign * size for size in stack[:count][::-1]] + stack[count:]))


def spun(text, name):
    tokens, first = text.split(), int(name) - 1
    tokens = tokens[first:] + tokens[:first]
    tokens[:4] = tokens[:4][::-1]
    return " ".join(tokens[-first:] + tokens[:-first])


@pytest.mark.parametrize(
    ("name", "goal", "moves", "rule"),
    [
        ("pancake-5", "1 2 3 4 5", "2 3 4 5", flipped),
        ("burnt-pancake-4", "1 2 3 4", "1 2 3 4", lambda text, name: flipped(text, name, -1)),
        ("topspin-7-4", "1 2 3 4 5 6 7", "1 2 3 4 5 6 7", spun),
        ("cube2", SOLVED, "U U2 U' R R2 R' F F2 F'", turned),
    ],
)
def test_moves_follow_the_rules(name, goal, moves, rule):
    _, definition, notation = puzzle_named(name)
    states = np.array(list(distances(definition, 3)), np.uint8)
    texts = notation.write(states)
    assert texts[0] == goal
    assert [move.name for move in definition.moves] == moves.split()
    for move in definition.moves:
        assert notation.write(definition.play(states, move)) == [rule(t, move.name) for t in texts]


@needs_reference
@pytest.mark.parametrize(
    ("name", "metric", "deepest"),
    [
        ("cube2", "half-turn", 4),
        ("cube2", "quarter-turn", 5),
        ("pancake-9", "", 4),
        ("burnt-pancake-7", "", 4),
        ("topspin-9-4", "", 4),
        ("tws/2x2x2.tws", "half-turn", 3),
        ("tws/skewb.tws", "half-turn", 3),
        ("tws/lo33.tws", "half-turn", 3),
        ("tws/pyramorphix.tws", "half-turn", 4),
        ("tws/puzzlernovice.tws", "half-turn", 5),
    ],
)
def test_first_depths_and_their_text(name, metric, deepest):
    with (REFERENCE / "puzzle_depth_counts.csv").open() as file:
        rows = [row for row in csv.reader(file) if row[:2] == [name, metric]]
    text = str(REFERENCE / name) if "/" in name else name
    _, definition, notation = puzzle_named(text, None, metric or None)
    found = distances(definition, deepest)
    assert Counter(found.values()) == {int(r[2]): int(r[3]) for r in rows[: deepest + 1]}

    states = np.array(list(found), np.uint8)
    assert (notation.read(notation.write(states)) == states).all()
    assert notation.write(notation.read([])) == []
    for state in states[::97].tolist():
        text = notation.write(np.array([state], np.uint8))[0]
        assert notation.parse(text).tolist() == notation.parse(str(state)).tolist() == state


def test_any_rotation_of_the_ring_is_a_goal():
    _, definition, notation = puzzle_named("topspin-4-2", "any-rotation")
    assert notation.write(definition.goals) == ["1 2 3 4", "2 3 4 1", "3 4 1 2", "4 1 2 3"]


def test_a_solution_solves_the_cube_as_it_was_given():
    _, definition, notation = puzzle_named("cube2")
    truth, rng = distances(definition, 4), random.Random(1)
    for _ in range(60):
        faces = [*rng.choices("URFDLB", k=4), *rng.choices("xyz", k=2)]
        rng.shuffle(faces)
        scramble = " ".join(face + rng.choice(["", "2", "'"]) for face in faces)
        cube, state = turned(SOLVED, scramble), tuple(notation.parse(scramble).tolist())
        assert tuple(notation.parse(cube)) == state
        while truth[state]:
            move = min(definition.moves, key=lambda m: truth.get(played(definition, state, m), 9))
            cube, state = turned(cube, move.name), played(definition, state, move)
        assert all(len(set(cube[first : first + 4])) == 1 for first in range(0, 24, 4))


@pytest.mark.parametrize(
    ("name", "typed", "canonical"),
    [
        ("pancake-3", "[2, 0, 1]", "3 1 2"),
        ("pancake-3", "(3.0,1.0,2.0)", "3 1 2"),
        ("topspin-4-2", " 3;2;1;0 ", "4 3 2 1"),
        ("burnt-pancake-3", "+2, \N{MINUS SIGN}3, 1", "2 -3 1"),
        ("burnt-pancake-3", "-0 2 -1", "-1 3 -2"),
        ("burnt-pancake-3", "[3 6 5]", "-1 3 -2"),
        ("cube2", "uuuu rrrr ffff dddd llll bbbb", SOLVED),
        ("cube2", "R\N{RIGHT SINGLE QUOTATION MARK}, R5 U2' U2", SOLVED),
    ],
)
def test_states_as_people_type_them(name, typed, canonical):
    notation = puzzle_named(name).notation
    assert notation.write(notation.parse(typed)[None]) == [canonical]


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("pancake-3", "", "3 numbers, not 0"),
        ("pancake-3", "1 2 2", "2 appears too often, and 3 is missing"),
        ("pancake-3", "0 1 3", "3 is not a piece, and 2 is missing"),
        ("pancake-3", "1 -2 3", "-2 is not a piece"),
        ("pancake-3", "1 2 2.5", "'2.5' is not a whole number"),
        ("burnt-pancake-3", "1 -1 3", "1 appears too often"),
        ("cube2", " ", "empty"),
        ("cube2", "R M", "'M' is not a move"),
        ("cube2", "(R U)'", "is not a move"),
        ("cube2", "RUR'", "with spaces between them"),
        ("cube2", "Ri U", "'Ri' is not a move"),
        ("cube2", "R " * 10_001, "at most 10,000 moves"),
        ("cube2", SOLVED[1:], "24 facelets, not 23"),
        ("cube2", SOLVED.replace("U", "W"), "W is not a face"),
        ("cube2", "R" + SOLVED[1:], "R is on 5 facelets"),
        ("cube2", "UUURURRR" + SOLVED[8:], "at URF read RUF"),
        ("cube2", "UUUURLRRFFFFDDDDLRLLBBBB", "no cube can show"),
        ("cube2", " ".join(SOLVED), "facelets or a scramble"),
        ("cube2", "0 3 6 9 12 15 999", "is not a piece"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_state_is_refused_with_its_cause(name, typed, cause):
    with pytest.raises(InputError, match=cause):
        puzzle_named(name).notation.parse(typed)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pancake-101"], "from 2 to 100"),
        (["pancake"], "use pancake-N"),
        (["topspin-8-9"], "K must be from 2 to 8"),
        (["cube4"], "unknown puzzle"),
        (["3x3x3"], "cube2, cube3"),
        (["topspin-8-4", "spiral"], "any-rotation"),
        (["cube2", "any-rotation"], "--goal does not apply"),
        (["cube2", None, "slice"], "half-turn or quarter-turn"),
        (["cube.json", None, "half-turn"], "only for cubes and .tws"),
        (["absent.tws"], "No such file"),
    ],
)
def test_a_wrong_puzzle_is_refused(arguments, cause):
    assert is_puzzle(arguments[0])
    with pytest.raises(InputError, match=cause):
        puzzle_named(*arguments)


def test_variants_have_names_of_their_own_and_come_back_from_settings():
    variants = [("cube2", None, "quarter-turn"), ("topspin-8-4", "any-rotation", None)]
    puzzles = [puzzle_named(*each) for each in [*variants, ["cube2"], ["topspin-8-4"]]]
    assert len({puzzle.name for puzzle in puzzles}) == 4
    assert puzzle_named("cube2", None, "half-turn").name == "cube2"
    for puzzle in puzzles:
        assert puzzle_from_settings(json.loads(json.dumps(puzzle.settings())))[:2] == puzzle[:2]


@pytest.mark.parametrize(
    ("name", "typed", "rows"),
    [
        ("burnt-pancake-2", "-2 1", ["  -2 ####", "   1  =="]),
        ("topspin-5-2", "1 2 3 4 5", ["/ 1 2 3 \\", "\\   5 4 /"]),
        (
            "cube2",
            "R",
            ["     U F"] * 2 + ["L L  F D  R R  U B"] * 2 + ["     D B"] * 2,
        ),
    ],
)
def test_drawings(name, typed, rows):
    notation = puzzle_named(name).notation
    assert notation.draw(notation.parse(typed)).split("\n") == rows
