"""Coset tables and the two-ended search, on small random puzzles and against plain search."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.permutation.cosets import build
from pipeline.search.domains.permutation.cosets.paths import odd_pieces_of
from pipeline.search.domains.permutation.cosets.solver import CosetSolver
from pipeline.search.domains.permutation.cosets.table import CosetTable
from pipeline.search.domains.permutation.cosets.views import LoadedCosets, sides_of
from pipeline.search.domains.permutation.definition import Definition, PieceSet
from pipeline.search.domains.permutation.puzzles import puzzle_named
from pipeline.search.domains.permutation.space import PermutationSpace
from pipeline.search.domains.permutation.twisty import Twisty
from pipeline.search.outcome import solve_each
from pipeline.search.pieces import solve_on_threads
from pipeline.search.tables import Unattended
from tests.search.domains.permutation import support

SETS = PieceSet("A", 3, 3), PieceSet("B", 4, 2)
"""One shape for all, since each is compiled afresh."""


SEEDS = 74, 231, 508, 534, 640, 784, 860, 883, 925, 1170, 1222, 1228, 1499, 1636
"""Those that give some hundreds or thousands of states, and a table with two sides."""


def random_table(seed):
    rng = random.Random(seed)
    goal = [
        kind * pieces.twists + rng.randrange(pieces.twists) * (seed % 2)
        for pieces in SETS
        for kind in rng.sample(range(pieces.size), pieces.size)
    ]
    moves = [support.any_move(rng, SETS) for _ in range(rng.randint(1, 2))]
    moves = support.closed_under(SETS, moves, support.any_move(rng, SETS), rng.choice([1, -1]))
    moves = {move[1:]: move for move in moves + [support.undone(SETS, move) for move in moves]}
    named = tuple(move._replace(name=f"m{n}") for n, move in enumerate(moves.values()))
    colourings = (rng.choices(rng.choice(["AB", "aB", "ABc"]), k=pieces.size) for pieces in SETS)
    text = "+".join(map("".join, colourings))
    return CosetTable.parse("random", Definition(SETS, tuple(goal), named), text)


@cache
def examples():
    return [(table, support.distances(table.definition)) for table in map(random_table, SEEDS)]


def look(table, state):
    """What a state shows once its pieces are coloured."""
    shown, first = [], 0
    for pieces, colouring in zip(SETS, table.colourings, strict=True):
        homes = [value // pieces.twists for value in table.definition.goal[first:][: pieces.size]]
        for kind, twist in (divmod(value, pieces.twists) for value in state[first:][: pieces.size]):
            colour = colouring[homes.index(kind)]
            shown.append((colour, twist * colour.isupper()))
        first += pieces.size
    return tuple(shown)


def loaded(table):
    return LoadedCosets(table.layout, table.build(Unattended()))


def test_the_examples_have_symmetry_parity_and_every_code():
    layouts = [table.layout for table, _ in examples()]
    assert {len(sides_of(layout)) for layout in layouts} == {2}
    assert sum(len(layout.symmetries) > 1 for layout in layouts) >= 5
    assert sum(len(odd_pieces_of(layout.points)) > 0 for layout in layouts) >= 3
    assert any(len(layout.row_keys) < layout.major.size for layout in layouts)


@pytest.mark.parametrize("most_sparse", [0, 1])
def test_an_entry_is_the_distance_of_the_nearest_state_that_looks_alike(replace, most_sparse):
    replace(f"{build.__name__}._MOST_SPARSE", most_sparse)
    codes = Counter()
    for table, distances in examples():
        nearest, tables = {}, loaded(table)
        for state, distance in distances.items():  # in order of distance
            nearest.setdefault(look(table, state), distance)
        truth = np.array([nearest[look(table, state)] for state in distances])
        states, base = np.array(list(distances), np.uint8), tables.views.base
        [readings] = tables.per_table(states).T
        assert (readings.clip(base) == truth.clip(base, base + 3)).all()
        assert (readings <= truth).all()
        assert (tables.estimates(states) <= list(distances.values())).all()
        codes.update((readings - base).clip(0).tolist())
    assert min(codes[code] for code in range(4)) > 1000


def test_the_search_finds_every_distance_whole_and_in_pieces(replace):
    rng = random.Random(2)
    for table, distances in examples():
        space, tables = PermutationSpace(Twisty(table.definition)), loaded(table)
        chosen = [*rng.sample(list(distances), 150), table.definition.goal, list(distances)[-1]]
        states, truth = space.write(np.array(chosen, np.uint8)), [distances[s] for s in chosen]
        solver = CosetSolver(space, tables)
        assert [each.cost for each in solve_each(solver, states)] == truth
        # A bound of the wrong parity, as another solver may have left it.
        bounds = [max(distance - 1, 0) for distance in truth]
        assert [each.cost for each in solve_each(solver, states, bounds=bounds)] == truth
        [short] = solve_each(solver, states[-1:], Limits(max_cost=truth[-1] - 1))
        assert (short.status, short.lower_bound) == ("limit", truth[-1])

        sharing = CosetSolver(space, tables, hands_over=True)
        sharing.hard_bound = 2
        outcome = solve_on_threads(lambda own=sharing: own, states[-1], 0, Limits(), 1)
        assert outcome.cost == truth[-1]


class Meddling(Unattended):
    """Keeps each checkpoint, and may change the table at one."""

    def __init__(self, resume=None, change=lambda table, progress: None):
        self.checkpoints, self._resume, self._change = [], resume, change

    def save_if_due(self, arrays, **progress):
        self.checkpoints.append((arrays[0].copy(), progress))
        self._change(arrays[0], progress)

    def restore(self, arrays):
        if self._resume:
            arrays[0][:] = self._resume[0]
        return self._resume and self._resume[1]


def deep_table():
    return max((table for table, _ in examples()), key=lambda table: table.layout.entries)


def test_a_build_goes_on_from_any_checkpoint_to_the_same_bytes():
    table, site = deep_table(), Meddling()
    whole = table.build(site)
    assert {progress["top"] for _, progress in site.checkpoints} == {0, 1}
    for checkpoint in site.checkpoints:
        assert (table.build(Meddling(checkpoint)) == whole).all()
    counts = table.count_values(whole, lambda share: None)
    assert counts.sum() == table.needs().entries
    assert counts[: whole[-1] + 2].sum() == site.checkpoints[-1][1]["size"]


@pytest.mark.parametrize("part", ["words", "floors"])
def test_a_build_that_loses_an_entry_fails(part):
    table = deep_table()

    def lose(array, progress):
        words, floors, _ = table.layout.parts(array)
        row, block = np.argwhere(floors != 255)[-1]
        if progress["depth"] == 1 and part == "words":
            words[row] = -1
        elif progress["depth"] == 1:
            floors[row, block] = 200

    with pytest.raises(RuntimeError, match="verification failed"):
        table.build(Meddling(change=lose))


def test_a_build_that_misses_a_move_fails(replace):
    grow = build.Builder._grow

    def grow_by_one_move(self, at):
        every, self._by_move = self._by_move, self._by_move[:1]
        grow(self, at)
        self._by_move = every

    replace(f"{build.__name__}.Builder._grow", grow_by_one_move)
    with pytest.raises(RuntimeError, match="a move skips"):
        deep_table().build(Unattended())


@pytest.mark.parametrize(
    ("puzzle", "text", "message"),
    [
        ("cube2", "AAAABBB+A", "two sets of distinct pieces"),
        ("cube3", "AAAABBBB+AAAA", "a letter for each piece: 8, then . and 12 more"),
        ("cube3", "AAAABBB1+AAAAAAAABBBB", "a letter for each piece"),
        ("cube3", "ABCDEFGH+AAAAAAAABBBB", "too large"),
        ("cube3", "AAAABBBB+ABCDEFGHIJKL", "too large"),
    ],
)
def test_a_colouring_that_cannot_be_built_is_refused(puzzle, text, message):
    with pytest.raises(InputError, match=message):
        CosetTable.parse(puzzle, puzzle_named(puzzle).definition, text)
