import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.search.compiled import kernel
from pipeline.search.domains.tiles.patterns import planes
from pipeline.search.domains.tiles.patterns.build import Builder
from pipeline.search.domains.tiles.patterns.index import index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern, canonical_board
from pipeline.search.domains.tiles.patterns.verify import Verifier
from pipeline.search.domains.tiles.puzzle import Puzzle
from tests import oracle
from tests.search.domains.tiles.patterns.support import build, heuristic


@settings(max_examples=25)
@given(oracle.goals([(2, 2), (2, 3), (3, 2), (4, 2), (3, 3), (3, 4), (4, 4)]), st.data())
def test_estimates_equal_a_plain_search_of_the_pattern(drawn, data):
    puzzle = Puzzle(*drawn)
    most = 3 if puzzle.cells > 9 else 4 if puzzle.cells > 6 else 5
    tiles = data.draw(st.sets(st.integers(1, puzzle.cells - 1), min_size=1, max_size=most))
    truth = oracle.pattern_distances(puzzle.goal, puzzle.columns, tiles)
    rng = np.random.default_rng(0)
    boards = rng.permuted(np.tile(np.arange(puzzle.cells, dtype=np.uint8), (400, 1)), axis=1)
    boards = boards[puzzle.solvable(boards)]

    # Each lookup sees the board under a symmetry that keeps the blank's home, with tiles renamed.
    symmetries, expected = canonical_board(puzzle).symmetries, []
    for board in boards.tolist():
        seen = []
        for symmetry in symmetries:
            turn = np.argsort(symmetries[0])[list(symmetry)]
            turned = [0] * puzzle.cells
            for cell, tile in enumerate(board):
                turned[turn[cell]] = puzzle.goal[turn[puzzle.goal.index(tile)]]
            seen.append(truth[oracle.blur(turned, tiles)])
        expected.append(max(seen))
    assert heuristic(puzzle, [tiles]).estimates(boards).tolist() == expected


@pytest.mark.parametrize("goal", [(1, 2, 3, 4, 5, 6, 7, 8, 0), (3, 0, 1, 2, 8, 4, 5, 7, 6)])
def test_each_table_gives_the_distance_of_its_own_tiles(goal):
    partition, boards = [(2, 5, 7), (1, 3)], list(oracle.distances(goal, 3, 14))
    truths = {tiles: oracle.pattern_distances(goal, 3, tiles) for tiles in partition}
    found = heuristic(Puzzle(3, 3, goal), partition).per_table(np.array(boards, np.uint8))
    assert found.tolist() == [[truths[t][oracle.blur(b, t)] for t in partition] for b in boards]


def test_published_table_sizes():
    assert index_of(Pattern(5, 5, 0, (1, 2, 5, 6, 7, 12))).entries == 181_008_000
    assert index_of(Pattern(5, 5, 0, tuple(range(1, 8)))).entries == 4_066_655_040


@pytest.mark.parametrize("tiles", [1, 3, 5, 7])
def test_a_row_is_shuffled_as_its_orders_are(tiles):
    orders = [tuple(order) for order in planes.ranked_orders(tiles).tolist()]
    ranks = {order: rank for rank, order in enumerate(orders)}
    moved = np.zeros((tiles, tiles, len(orders)), int)
    for (old, new), order in itertools.product(np.ndindex(tiles, tiles), orders):
        rest = order[:old] + order[old + 1 :]
        moved[old, new, ranks[order]] = ranks[(*rest[:new], order[old], *rest[new:])]
    marks, layout = (
        np.random.default_rng(0).integers(2, size=len(orders)),
        planes.ranks_in_row(tiles),
    )

    def row_of(marks):
        return np.packbits(np.pad(marks[layout], (0, -len(orders) % 64)), bitorder="little").view(
            int
        )

    shuffles, row = planes.shuffles_for(moved), row_of(marks)
    for old, new in np.ndindex(tiles, tiles):
        found = kernel(planes.lined_up)(shuffles, old, new, row, np.zeros(len(row) + 1, int))
        assert found[: len(row)].tolist() == row_of(marks[moved[old, new]]).tolist()


@pytest.mark.parametrize(
    "pattern", [Pattern(3, 3, 0, (1, 2, 4, 5, 8)), Pattern(2, 3, 0, (1, 2, 3, 4, 5))]
)
def test_the_verifier_finds_any_wrong_entry(pattern):
    codes, used, bits, blocks = build(pattern)
    verifier, rng = Verifier(pattern), random.Random(0)
    verifier.check_distances(codes, used, blocks)
    verifier.check_bits(codes[0], bits, blocks)
    goal = index_of(pattern).goal_block(pattern), 0
    for block, bit in [goal] * 20 + [(rng.choice(blocks), rng.randrange(120)) for _ in range(300)]:
        wrong = tuple(map(np.copy, codes))
        for plane in rng.sample(wrong[:used], rng.randint(1, used)):
            plane.view(np.uint8)[block, bit // 8] ^= 1 << bit % 8
        with pytest.raises(RuntimeError, match="fails verification"):
            verifier.check_distances(wrong, used, blocks)

        flipped = bits.copy()
        flipped[bit, block // 8] ^= 1 << block % 8
        with pytest.raises(RuntimeError, match="fails verification"):
            verifier.check_bits(codes[0], flipped, blocks)


def test_the_verifier_refuses_the_distances_to_another_goal_and_an_unfinished_search():
    pattern = Pattern(3, 3, 0, (1, 2, 4))
    codes, used, _, blocks = build(Pattern(3, 3, 0, (2, 4, 5)))
    with pytest.raises(RuntimeError, match="fails verification"):
        Verifier(pattern).check_distances(codes, used, blocks)
    builder = Builder(pattern)
    for depth in range(1, 11):
        with pytest.raises(RuntimeError, match="fails verification"):
            Verifier(pattern).check_distances(builder.planes, used, blocks)
        assert builder.reach(depth, blocks)
