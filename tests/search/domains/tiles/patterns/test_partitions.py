import itertools

import pytest
from hypothesis import given

from pipeline.errors import InputError
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.pattern import covers, pattern_of, symmetries_of
from pipeline.search.domains.tiles.puzzle import Puzzle
from tests import oracle


def test_blank_first_and_blank_last_share_their_tables():
    def tables(shape, goal):
        puzzle = parse_puzzle(shape, goal)
        return {pattern_of(puzzle, group) for group in next(partitions.default_partitions(puzzle))}

    assert tables("4x4", "blank-first") == tables("4x4", "blank-last")
    assert tables("3x4", "blank-first") == tables("4x3", "blank-last")


@given(oracle.goals([(r, c) for r in range(2, 13) for c in range(2, 13) if r * c <= 25]))
def test_every_default_partition_holds_each_tile_once(drawn):
    puzzle = Puzzle(*drawn)
    for partition in [
        *partitions.default_partitions(puzzle),
        partitions.complete(puzzle, ((1, 3),)),
    ]:
        assert sorted(sum(partition, ())) == list(range(1, puzzle.cells))
        assert all(1 <= len(group) <= 8 for group in partition)


@pytest.mark.parametrize("shape", ["2x9", "2x10", "2x11", "3x6", "3x7", "3x8", "4x5", "4x6", "5x5"])
def test_the_alternatives_offer_a_choice_forwards_and_serve_most_boards_backwards(shape):
    puzzle = parse_puzzle(shape, "blank-last")
    partition = next(partitions.default_partitions(puzzle))
    tables = [pattern_of(puzzle, group) for group in partition]
    tables += next(partitions.default_alternatives(puzzle, partition))
    lookups = [
        [
            (symmetry[blank], cover)
            for symmetry in symmetries_of(puzzle)
            for cover in covers(tables, symmetry[blank])
        ]
        for blank in range(puzzle.cells)
    ]
    assert len(lookups[-1]) >= 2
    assert sum(map(bool, lookups)) >= 0.9 * puzzle.cells
    for blank, cover in itertools.chain(*lookups):
        assert sorted(sum((part.homes for part in cover), (blank,))) == list(range(puzzle.cells))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,2,3", "3-5"], "overlap in tile 3"),
        (["0,1"], "'0' is not among tiles 1 to 15"),
        (["16"], "'16' is not among"),
        (["1,1"], "tile 1 is repeated"),
        (["1-9"], "1 to 8 tiles, not 9"),
        ([""], "not 0"),
    ],
)
def test_bad_groups_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        partitions.parse_groups(parse_puzzle("4x4", "blank-last"), texts)
