"""The group, the compiled problem and the space, against plain breadth-first search."""

import random
from collections import Counter
from math import factorial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.datasets.splits import symmetric_fingerprints
from pipeline.datasets.walks import walk_states
from pipeline.errors import InputError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.permutation import group
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.domain import PermutationDomain
from pipeline.search.domains.permutation.notation import Notation
from pipeline.search.domains.permutation.patterns.listing import listing
from pipeline.search.domains.permutation.puzzles import Puzzle, puzzle_named
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.twisty import Twisty
from pipeline.search.methods import Method
from pipeline.search.outcome import solve_each
from pipeline.search.solver import Searcher
from tests.search.domains.permutation.support import definitions, distances, played

few = settings(max_examples=30)


def space_of(definition):
    return PermutationSpace(Twisty(definition))


def domain_of(definition):
    return PermutationDomain(Puzzle("drawn@0", definition, Twisty(definition)))


def rows(states):
    return list(map(tuple, states.tolist()))


def arrangements(definition, count):
    """Any orders and twists of the goal's pieces, solvable or not."""
    rng = random.Random(0)
    for _ in range(count):
        sources, twists = [], []
        for pieces in definition.sets:
            sources += rng.sample(range(len(sources), len(sources) + pieces.size), pieces.size)
            twists += rng.choices(range(pieces.twists), k=pieces.size)
        yield played(definition, definition.goal, Move("any", sources, twists))


def switch(count, places, name="switch"):
    return Move(name, tuple(range(count)), tuple(int(place in places) for place in range(count)))


def lights(hidden, shown, moves):
    """Each move switches some lights at random."""
    rng, count = random.Random(1), hidden + shown
    chosen = ([place for place in range(count) if rng.random() < 0.5] for _ in range(moves))
    switches = tuple(switch(count, places, f"m{n}") for n, places in enumerate(chosen))
    return Definition((PieceSet("lights", count, 2, (0,)),), (0,) * hidden + (2,) * shown, switches)


@settings(max_examples=80)
@given(definitions())
def test_the_group_decides_and_counts_the_solvable_states(definition):
    truth, found = distances(definition), group.Group(definition)
    states = [*truth, *arrangements(definition, 60)]
    wanted = [group.SOLVABLE if state in truth else group.UNSOLVABLE for state in states]
    assert found.decide(np.array(states, np.uint8)).tolist() == wanted
    assert found.size == len(truth)


@few
@given(definitions(), st.booleans())
def test_the_whole_space_is_listed_ranked_and_sampled(definition, has_table):
    truth, space = distances(definition), space_of(definition)
    space._table = listing(definition) if has_table else None
    layered = [
        (state, depth) for depth, layer in enumerate(space.layers()) for state in rows(layer)
    ]
    assert sorted(layered) == sorted(truth.items())
    cut = len(truth) // 3
    states = np.concatenate([space.numbered(0, cut), space.numbered(cut, len(truth))])
    assert sorted(rows(states)) == sorted(truth)
    assert space.distances(StopFlag())[space.ranks(states)].tolist() == [
        *map(truth.get, rows(states))
    ]
    shuffled = rows(space.sample(5, 0, len(truth)))
    assert sorted(shuffled) == sorted(truth)
    assert rows(space_of(definition).sample(5, cut, cut + 2)) == shuffled[cut : cut + 2]


@few
@given(definitions())
def test_moves_images_and_walks_keep_to_the_distances(definition):
    truth, space = distances(definition), space_of(definition)
    states = np.array(list(truth)[-200:], np.uint8)
    origins, moves, children = space.successors(states)
    pairs = zip(rows(states[origins]), moves, strict=True)
    assert rows(children) == [played(definition, s, definition.moves[m]) for s, m in pairs]
    origins, moves, parents = space.predecessors(states)
    assert rows(space.play(parents, moves)) == rows(states[origins])

    images = [rows(each) for each in space.images(states[-5:])]
    for orbit in map(set, zip(*images, strict=True)):
        assert len({truth[image] for image in orbit}) == 1
        last = np.array([max(orbit)], np.uint8)
        assert {rows(each)[0] for each in space.images(last)} == orbit

    ends, lengths = walk_states(space, range(5), False, 0, 0, 50)
    assert all(truth[end] <= length for end, length in zip(rows(ends), lengths, strict=True))


@few
@given(definitions(most_states=400), st.sampled_from(["bidirectional", "idastar"]))
def test_generic_searches_are_optimal(definition, algorithm):
    truth, domain = distances(definition), domain_of(definition)
    states = [*list(truth)[:3], *arrangements(definition, 12)]
    states = [state for state in states if algorithm != "idastar" or truth.get(state, 0) < 6]
    texts = domain.space.write(np.array(states, np.uint8))
    method = Method(algorithm, "zero" if algorithm == "idastar" else None)
    outcomes = solve_each(Searcher(domain, method), texts, Limits(max_bytes=10**6))
    assert [(each.status, each.cost) for each in outcomes] == [
        ("optimal", truth[state]) if state in truth else ("unsolvable", None) for state in states
    ]


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("pancake-60", factorial(60)),
        ("burnt-pancake-40", factorial(40) * 2**40),
        ("topspin-20-4", factorial(20) // 2),
        ("topspin-21-2", factorial(21)),
        ("topspin-20-3", factorial(10) ** 2),
        ("cube2", factorial(7) * 3**6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_large_spaces_have_their_known_sizes(name, size):
    space = PermutationSpace(puzzle_named(name).notation)
    assert space.size == space.group_order == size
    states = space.sample(1, 0, 300)
    assert len(set(rows(states))) == 300
    assert space.solvable(states).all()


def test_identical_pieces_in_a_large_group_are_counted():
    """The moves are even, which two identical pieces hide."""
    moves = puzzle_named("topspin-21-4").definition.moves
    goal = tuple(sorted([0, 1, 2] * 7))
    definition = Definition((PieceSet("tokens", 21),), goal, moves)
    space = space_of(definition)
    assert space.size == factorial(21) // factorial(7) ** 3
    states = np.array(list(arrangements(definition, 20)), np.uint8)
    assert (space.decide(states) == group.SOLVABLE).all()


def test_a_cube_of_coloured_stickers_is_decided():
    """Each of a corner's three twists is a sticker, and stickers of one colour are identical."""
    notation = puzzle_named("cube2").notation
    solved = np.frombuffer(notation.write(notation.definition.goals)[0].encode(), np.uint8)
    moves = tuple(Move(f, tuple(notation._turns[f].tolist()), (0,) * 24) for f in "URFDLB")
    space = PermutationSpace(
        Notation(Definition((PieceSet("s", 24),), tuple(solved.tolist()), moves))
    )
    assert space.size == factorial(8) * 3**7
    states = space.sample(0, 0, 50)
    assert (space.decide(states) == group.SOLVABLE).all()
    corner = notation._facelets[0]
    states[:, corner] = states[:, np.roll(corner, 1)]
    assert not space.solvable(states).any()


@pytest.mark.parametrize("goal", [(1, 2, 3, 4), (0, 0, 1, 2)])
def test_every_state_is_as_likely_at_a_place(goal):
    moves = puzzle_named("pancake-4").definition.moves
    space = space_of(Definition((PieceSet("s", 4),), goal, moves))
    counts = Counter(rows(space.sample(seed, 3, 4))[0] for seed in range(10 * space.size))
    assert sum((count - 10) ** 2 / 10 for count in counts.values()) < 2 * space.size
    assert len(counts) == space.size


def test_every_pancake_is_as_likely_at_each_place_of_a_large_stack():
    states = PermutationSpace(puzzle_named("pancake-40").notation).sample(0, 0, 20_000)
    counts = np.array([np.bincount(column)[1:] for column in states.T])
    assert 1350 < ((counts - 500) ** 2 / 500).sum() < 1750


@pytest.mark.parametrize("name", ["topspin-8-4", "topspin-20-4"])
def test_a_turned_ring_and_every_image_share_a_bucket(name):
    """The larger ring has more symmetries than are kept."""
    space = PermutationSpace(puzzle_named(name, "any-rotation").notation)
    ring = space.sample(0, 0, 1)
    alike = np.concatenate([np.roll(ring, 1, axis=1), *space.images(ring)])
    assert len(set(symmetric_fingerprints(space, alike))) == 1


def test_a_stack_and_its_inverse_share_a_bucket():
    space = PermutationSpace(puzzle_named("burnt-pancake-4").notation)
    prints = symmetric_fingerprints(space, space.read(["2 -3 1 4", "3 1 -2 4", "3 -1 2 4"]))
    assert prints[0] == prints[1] != prints[2]


def test_samples_never_change():
    space = PermutationSpace(puzzle_named("burnt-pancake-6").notation)
    assert space.write(space.sample(1, 0, 2)) == ["1 4 5 6 -3 -2", "-6 -2 3 5 -1 -4"]


def test_a_small_space_is_listed_where_the_group_cannot_decide(monkeypatch):
    monkeypatch.setattr(group, "_BUDGET", 1)
    definition = lights(hidden=12, shown=12, moves=9)
    truth, space = distances(definition), space_of(definition)
    assert group.Group(definition).size is None
    assert space.size == len(truth)
    states = [played(definition, state, switch(24, [20, 23])) for state in truth] + [*truth]
    assert space.solvable(np.array(states, np.uint8)).tolist() == [s in truth for s in states]


def test_what_is_out_of_reach_is_said_and_samples_are_still_drawn():
    domain = domain_of(definition := lights(hidden=24, shown=26, moves=22))
    assert domain.size is None
    assert domain.space.group_order == 2**22
    states = domain.sample(0, 0, 5)
    assert len(set(states)) == 5
    assert all(domain.instance(state).solvable for state in states)
    [stray] = domain.space.write(definition.play(definition.goals, switch(50, [30])))
    with pytest.raises(InputError, match="undecided"):
        domain.accept(stray)
    scramble = " ".join(move.name for move in definition.moves[::2])
    assert domain.accept(scramble) == domain.parse_state(scramble)
