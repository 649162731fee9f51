import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

from pipeline.errors import InputError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles import notation, numbering
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.solutions import OPTIMAL, TileSolver
from pipeline.search.domains.tiles.space import TileSpace
from tests import oracle


@settings(max_examples=15)
@given(oracle.goals(oracle.SMALL_SHAPES))
def test_solvability_enumeration_and_backward_search_match_plain_python(drawn):
    puzzle, truth = Puzzle(*drawn), oracle.distances(drawn[2], drawn[1])
    everything = list(itertools.permutations(range(puzzle.cells)))
    assert puzzle.solvable(np.array(everything, np.uint8)).tolist() == [
        b in truth for b in everything
    ]

    states = TileSpace(puzzle).write(numbering.enumerate_boards(puzzle, 0, puzzle.states))
    assert sorted(map(oracle.board_of, states)) == sorted(truth)

    batch = DistanceSolver(puzzle).batch(states, [0] * len(states), Limits())
    batch.run(StopFlag())
    outcomes = dict(zip(map(oracle.board_of, states), batch.finished(), strict=True))
    assert {board: outcome.cost for board, outcome in outcomes.items()} == truth
    for board in list(outcomes)[::50]:
        assert oracle.replay(board, puzzle.columns, outcomes[board].solution) == puzzle.goal


def test_a_path_that_misses_the_goal_is_a_crash_and_not_a_label():
    class Liar(TileSolver):
        def fill(self, boards, solutions, limits, stop):
            solutions.status[:], solutions.bound[:] = OPTIMAL, 1

    batch = Liar(notation.parse_puzzle("2x2", "blank-last")).batch(["1 2 0 3"], [0], Limits())
    batch.run(StopFlag())
    with pytest.raises(RuntimeError, match="does not reach the goal"):
        batch.finished()


@pytest.mark.parametrize("shape", ["2x2", "3x2", "2x4"])
def test_a_sample_of_the_whole_space_is_a_shuffle_of_it(shape):
    puzzle = notation.parse_puzzle(shape, "spiral")
    shuffled = numbering.sample_boards(puzzle, 7, 0, puzzle.states).tolist()
    ordered = numbering.enumerate_boards(puzzle, 0, puzzle.states).tolist()
    assert shuffled != ordered
    assert sorted(shuffled) == sorted(ordered)


@pytest.mark.parametrize("shape", ["4x4", "5x5"])
def test_a_sample_depends_only_on_its_seed(shape):
    puzzle = notation.parse_puzzle(shape, "blank-last")
    whole = numbering.sample_boards(puzzle, 1, 0, 5000)
    assert (whole[1234:2000] == numbering.sample_boards(puzzle, 1, 1234, 2000)).all()
    assert (whole != numbering.sample_boards(puzzle, 2, 0, 5000)).any(axis=1).all()
    assert puzzle.solvable(whole).all()
    for cell in whole.T:
        expected = len(cell) / puzzle.cells
        chi_squared = sum((n - expected) ** 2 / expected for n in Counter(cell.tolist()).values())
        assert chi_squared < 3 * puzzle.cells


@pytest.mark.parametrize(
    "text",
    [
        "123405",
        "1 2 3 4 x 5",
        "1,2,3,4,_,5",
        "123/4b5",
        "1 2 3/4 0 5",
        "[[1, 2, 3], [4, 0, 5]]",
        "(1, 2, 3, 4, 0, 5)",
        " 1\t2\t3\n4\t0\t5\n",
        "01 02 03 04 00 05",
    ],
)
def test_boards_are_read_as_people_write_them(text):
    assert notation.parse_board(text, 2, 3) == (1, 2, 3, 4, 0, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3 4 4 0", "tile 4 is repeated, tile 5 is missing"),
        ("1 2 3 4 5 6", r"tile 6 is too high, the blank \(0\) is missing"),
        ("1 2 3 4 0", "found 5 tiles, but a 2x3 board has 6"),
        ("1 2/3 4/5 0", "rows of 2, 2, 2 tiles"),
        ("1 2 3 4 -5 0", "'-5' is not a tile"),
    ],
)
def test_a_bad_board_is_told_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        notation.parse_board(text, 2, 3)


def test_named_goals():
    assert notation.parse_puzzle("3x3", "spiral").goal == (1, 2, 3, 8, 0, 4, 7, 6, 5)
    assert notation.parse_puzzle("3x4", "spiral").goal == (1, 2, 3, 4, 10, 11, 0, 5, 9, 8, 7, 6)
    assert notation.parse_puzzle("2x2", "blank-first").goal == (0, 1, 2, 3)
    assert notation.parse_puzzle("2x2", "blank-last").goal == (1, 2, 3, 0)
