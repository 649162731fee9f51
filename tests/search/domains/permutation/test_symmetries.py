from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.datasets.splits import buckets_in
from pipeline.search.domains.permutation import automorphisms, symmetries
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.puzzles import puzzle_named
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.symmetries import MOST_SYMMETRIES, symmetries_of
from tests.reference import REFERENCE, needs_reference
from tests.search.domains.permutation.support import definitions, distances

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def plain(goal, moves):
    named = (Move(f"m{n}", tuple(move), (0,) * len(goal)) for n, move in enumerate(moves))
    return Definition((PieceSet("pieces", len(goal)),), tuple(goal), tuple(named))


def images(definition, states):
    group = symmetries_of(definition)
    return [group.image(np.array(states, np.uint8), s) for s in range(len(group.sources))]


def orbit(definition, state):
    return {tuple(image[0].tolist()) for image in images(definition, [state])}


def assert_distances_are_kept(definition, deepest=None):
    truth = distances(definition, deepest)
    states = list(truth)
    every = images(definition, states)
    assert every[0].tolist() == list(map(list, states))
    for image in every:
        assert dict(zip(map(tuple, image.tolist()), truth.values(), strict=True)) == truth
    # Splits need a whole group: a state and its images must all have the same images.
    last = orbit(definition, states[-1])
    assert all(orbit(definition, image) == last for image in sorted(last)[:4])


@seeded
@given(definitions(most_states=800))
def test_symmetries_of_random_definitions_keep_every_distance(definition):
    assert_distances_are_kept(definition)


@seeded
@given(st.data())
def test_the_search_finds_all_that_trying_every_permutation_finds(data):
    places = range(data.draw(st.integers(2, 5)))
    goal = [data.draw(st.integers(0, 4)) for _ in places]
    moves = data.draw(st.sets(st.permutations(places).map(tuple), min_size=1, max_size=3))
    moves = sorted(moves | {tuple(map(move.index, places)) for move in moves})
    effects = set()
    for turn in permutations(places):
        conjugates = [tuple(turn.index(move[source]) for source in turn) for move in moves]
        keeps_kinds = len({(goal[place], goal[turn[place]]) for place in places}) == len(set(goal))
        if keeps_kinds and set(conjugates) == set(moves):
            effects.add(tuple(conjugates))
    assert len(symmetries_of(plain(goal, moves)).sources) == len(effects)


@pytest.mark.parametrize(
    ("name", "goal", "order"),
    [
        ("pancake-100", None, 1),
        ("burnt-pancake-9", None, 1),
        ("topspin-16-4", None, 2 * 16),
        ("topspin-100-4", None, 2 * 100),
        ("topspin-7-4", "any-rotation", 2 * 7 * 7),
        ("cube2", None, 6),
        pytest.param(str(REFERENCE / "tws/2x2x2.tws"), None, 48, marks=needs_reference),
        pytest.param(str(REFERENCE / "tws/skewb.tws"), None, 48, marks=needs_reference),
        pytest.param(str(REFERENCE / "tws/lo33.tws"), None, 72, marks=needs_reference),
    ],
)
def test_known_groups_are_found_with_no_hint(name, goal, order):
    definition = replace(puzzle_named(name, goal).definition, rotations=())
    assert len(symmetries_of(definition).sources) == order
    assert_distances_are_kept(definition, deepest=2 if len(definition.goal) < 100 else 1)


def test_a_reflection_of_the_cube_reverses_its_turns():
    _, definition, notation = puzzle_named("cube2")
    scrambles = ["R U", "U F", "F R", "U' R'", "F' U'", "R' F'"]
    expected = {tuple(notation.parse(scramble)) for scramble in scrambles}
    assert orbit(definition, notation.parse("R U")) == expected


def test_a_one_way_move_has_no_mirror_image():
    left, right, swap = [1, 2, 3, 4, 0], [4, 0, 1, 2, 3], [1, 0, 2, 3, 4]
    assert len(symmetries_of(plain(range(5), [left, right, swap])).sources) == 2
    assert len(symmetries_of(plain(range(5), [left, swap])).sources) == 1


def test_too_large_a_group_gives_a_subgroup():
    swaps = [[{a: b, b: a}.get(p, p) for p in range(8)] for a, b in combinations(range(8), 2)]
    definition = plain(range(8), swaps)
    assert 8 < len(symmetries_of(definition).sources) <= MOST_SYMMETRIES
    assert_distances_are_kept(definition, deepest=2)


def test_a_subgroup_keeps_free_moves_and_rotations():
    ring = (2, 1, 5, 3, 4, *range(6, 41))
    slid = ring[1:] + ring[:1]
    assert slid in orbit(puzzle_named("topspin-40-4", "any-rotation").definition, ring)
    fixed = orbit(puzzle_named("topspin-40-3").definition, ring)
    assert tuple((token - 2) % 40 + 1 for token in slid) in fixed
    assert tuple(41 - token for token in reversed(ring)) in fixed


@pytest.mark.parametrize("work", [0, 40_000, 80_000])
def test_a_search_that_runs_out_of_work_gives_a_subgroup(monkeypatch, work):
    monkeypatch.setattr(automorphisms, "_MOST_WORK", work)
    definition = replace(puzzle_named("topspin-9-4", "any-rotation").definition, rotations=())
    symmetries._search.cache_clear()
    try:
        assert len(symmetries_of(definition).sources) < 2 * 9 * 9
        assert_distances_are_kept(definition, deepest=1)
    finally:
        symmetries._search.cache_clear()


def test_the_toy_topspin_keeps_every_symmetry_so_that_its_splits_do_not_leak():
    """Places and tokens each turn in 20 ways, and both may be reflected together."""
    definition = puzzle_named("topspin-20-4", "any-rotation").definition
    assert len(symmetries_of(definition).sources) == 2 * 20 * 20


def test_splits_do_not_leak_where_the_symmetries_are_too_many_to_list():
    space = PermutationSpace(puzzle_named("topspin-23-4", "any-rotation").notation)
    rings = np.random.default_rng(0).permuted(np.tile(space.goal, (2000, 1)), axis=1)
    buckets = buckets_in(space, rings)
    slid, renumbered = np.roll(rings, 1, axis=1), rings % 23 + 1
    mirrored, inverses = 24 - rings[:, ::-1], rings.argsort(axis=1) + 1
    for image in (slid, renumbered, mirrored, inverses):
        assert (buckets_in(space, np.ascontiguousarray(image, np.uint8)) == buckets).all()
    assert 0.77 < (buckets < 80).mean() < 0.83
