"""Complete spaces, against published figures and a search in plain Python."""

import random
import weakref
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.checks.distances import kept_distances
from pipeline.checks.subgraph import block
from pipeline.checks.walkers import SpaceWalker
from pipeline.errors import InputError
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.domain import TileDomain
from tests import oracle
from tests.bench import FUNCTIONS
from tests.reference import needs_reference
from tests.search.domains.tiles.patterns.support import heuristic

EIGHT, GOAL = TileDomain("3x3"), (1, 2, 3, 4, 5, 6, 7, 8, 0)
BLIND_TABLES = """
import numpy as np
TABLES = {!r}
def h(boards):
    cells, total = boards.argsort(axis=1), 0
    for tiles, table in TABLES.items():
        values = np.zeros((9,) * 4)
        values[tuple(zip(*table))] = list(table.values())
        total += values[tuple(cells[:, tiles].T)]
    return total
"""


def successors(board, columns):
    return filter(None, (oracle.move(board, columns, letter) for letter in oracle.STEPS))


def domain_of(rows, columns, goal):
    return TileDomain(f"{rows}x{columns}", " ".join(map(str, goal)))


def minimised_over_the_blank(tiles):
    table = {}
    for board, moves in oracle.pattern_distances(GOAL, 3, tiles).items():
        cells = tuple(map(board.index, tiles))
        table[cells] = min(moves, table.get(cells, moves))
    return table


def test_the_known_faults_of_the_eight_puzzle_are_counted_exactly(bench):
    tables = {tiles: minimised_over_the_blank(tiles) for tiles in ((1, 2, 3, 4), (5, 6, 7, 8))}
    blind = bench.write("blind.py", BLIND_TABLES.format(tables)) + ":h"
    overestimates = {
        "manhattan": 0,
        "misplaced": 0,
        f"{FUNCTIONS}:misplaced_with_blank": 78,
        f"{FUNCTIONS}:manhattan_with_blank": 4650,
        f"{FUNCTIONS}:two_per_pair": 7,
        "3*manhattan": 180_649,
        blind: 0,
    }
    found = bench.check(EIGHT, *overestimates, status=1)
    each = found["heuristics"]
    assert (found["states"], found["exhaustive"]) == (181_440, True)
    assert {name: each[name]["overestimates"] for name in each} == overestimates
    assert each[blind]["inconsistent_edges"] == 18_852
    assert each[blind]["summary"] == "proved admissible; not consistent"
    first = found["dominance"][0]
    assert [first[key] for key in ("a", "b", "greater", "equal", "less", "relation")] == [
        *("manhattan", "misplaced", 181_191, 249, 0, "dominates")
    ]
    manhattan = each["manhattan"]
    assert (manhattan["verdict"], manhattan["edges"], manhattan["mean_h"]) == (
        "proved",
        483_840,
        14,
    )
    assert manhattan["percent_exact"] == pytest.approx(100 * 2351 / 181_440)


def test_every_built_in_is_proved(bench):
    found = bench.check(EIGHT)["heuristics"]
    assert {"zero", "misplaced", "manhattan", "linear-conflict", "pdb"} <= set(found)
    assert {each["summary"] for each in found.values()} == {"proved admissible and consistent"}


@pytest.mark.parametrize("seed", range(2))
def test_a_fault_on_one_random_state_is_found(bench, seed):
    truth = oracle.distances(GOAL, 3)
    board = random.Random(seed).choice(list(truth))
    source = f"def h(boards): return (boards == {board}).all(axis=1) * {truth[board] + 0.001}"
    [found] = bench.check(EIGHT, bench.write("one.py", source) + ":h", status=1)[
        "heuristics"
    ].values()
    example = found["counterexamples"]["overestimates"]
    assert (found["overestimates"], oracle.board_of(example["state"])) == (1, board)
    assert (oracle.replay(board, 3, example["path"]), len(example["path"])) == (GOAL, truth[board])


@settings(max_examples=12)
@given(oracle.goals([(2, 2), (2, 3), (3, 2)]), st.randoms(use_true_random=True))
def test_a_random_heuristic_is_judged_as_plain_python_judges_it(bench, drawn, random):
    _, columns, goal = drawn
    truth = oracle.distances(goal, columns)
    h = {board: cost + random.choice([-3, -1, -0.5, 0, 0, 0.25]) for board, cost in truth.items()}
    h[random.choice(list(h))] += 9
    name = bench.lookup(h)
    result = bench.check(domain_of(*drawn), name, "misplaced", status=1)
    found = result["heuristics"][name]

    edges = [(board, child) for board in h for child in successors(board, columns)]
    faults = {
        "overestimates": [(board, h[board] - truth[board]) for board in h],
        "inconsistent_edges": [(board, h[board] - 1 - h[child]) for board, child in edges],
        "negative": [(board, -h[board]) for board in h],
        "nonzero_goals": [(goal, abs(h[goal]))],
    }
    for kind, sizes in faults.items():
        guilty = [(board, size) for board, size in sizes if size > 0]
        assert found[kind] == len(guilty)
        if guilty:
            example = found["counterexamples"][kind]
            assert example["worst"] == max(size for _, size in guilty)
            assert example["cost"] == min(truth[board] for board, _ in guilty)
            assert oracle.board_of(example["state"]) in dict(guilty)

    def share_of_optimal_moves(board):
        least = min(h[child] for child in successors(board, columns))
        best = [child for child in successors(board, columns) if h[child] == least]
        return np.mean([truth[child] < truth[board] for child in best])

    for row in found["by_depth"]:
        level = [board for board in h if truth[board] == row["depth"]]
        assert row["states"] == len(level)
        errors = [truth[b] - h[b] for b in level]
        assert row["mean_error"] == pytest.approx(np.abs(errors).mean())
        assert row["mean_shortfall"] == pytest.approx(np.mean(errors))
        assert row["percent_exact"] == pytest.approx(
            100 * np.mean([truth[b] == h[b] for b in level])
        )
        if row["depth"]:
            share = np.mean(list(map(share_of_optimal_moves, level)))
            assert row["percent_best_move_optimal"] == pytest.approx(100 * share)

    misplaced = {b: sum(0 != tile != home for tile, home in zip(b, goal, strict=True)) for b in h}
    signs, [pair] = Counter(np.sign(h[b] - misplaced[b]) for b in h), result["dominance"]
    assert (pair["greater"], pair["equal"], pair["less"]) == (signs[1], signs[0], signs[-1])
    for side, sign in (("greater_on", 1), ("less_on", -1)):
        if signs[sign]:
            board = oracle.board_of(pair[side]["state"])
            assert (pair[side]["a"], pair[side]["b"]) == (h[board], misplaced[board])
            assert np.sign(h[board] - misplaced[board]) == sign


@pytest.mark.parametrize(("excess", "count"), [(1e-12, 0), (1e-6, 12)])
def test_only_rounding_is_forgiven(bench, excess, count):
    name = bench.lookup({b: cost + excess for b, cost in oracle.distances((1, 2, 3, 0), 2).items()})
    found = bench.check(TileDomain("2x2"), name, status=int(count > 0))
    assert found["heuristics"][name]["overestimates"] == count


@settings(max_examples=12)
@given(oracle.goals([(2, 2), (2, 3), (3, 2), (2, 4), (4, 2)]), st.integers(2, 9))
def test_blocks_hold_every_state_and_edge_once(drawn, pieces):
    domain, truth, seen = domain_of(*drawn), oracle.distances(drawn[2], drawn[1]), []
    space, cells = domain.space, domain.tiles.cells
    walker, distances = SpaceWalker(domain, space), space.distances(StopFlag())
    size = (space.size // cells // pieces + 1) * cells
    for start in range(0, space.size, size):
        graph = block(walker, distances, start, min(start + size, space.size))
        boards = list(map(tuple, graph.states.tolist()))
        assert graph.reached.tolist() == [truth[board] for board in boards]
        for index in range(0, graph.size, 7):
            targets = graph.edges.targets[slice(*graph.edges.first[index : index + 2])]
            assert sorted(boards[n] for n in targets) == sorted(successors(boards[index], drawn[1]))
        seen += boards[: graph.size]
    assert sorted(seen) == sorted(truth)


@needs_reference
def test_a_space_of_many_jobs_has_the_published_depths(bench):
    found = bench.check(TileDomain("2x5"), "manhattan")["heuristics"]["manhattan"]
    published = [row for row in oracle.published("depth_counts.csv") if row["shape"] == "2x5"]
    assert [row["states"] for row in found["by_depth"]] == [int(row["states"]) for row in published]
    assert bench.site.value("SELECT count(*) FROM jobs") > 1


def test_whoever_holds_the_estimates_keeps_their_tables_in_memory():
    """Kernels know a table only by its address."""
    tables = heuristic(EIGHT.tiles, [(1, 2)])
    estimates, owner = tables.estimates, weakref.ref(tables)
    del tables
    assert owner()
    assert estimates(EIGHT.space.goal[None]) == [0]


def test_a_damaged_distance_file_is_not_believed(tmp_path):
    space, path = TileDomain("2x3").space, tmp_path / "2x3.distances"
    sound = kept_distances(path, space, 5, StopFlag())
    path.write_bytes(b"\x63" + path.read_bytes()[1:])
    assert (kept_distances(path, space, 5, StopFlag()) == sound).all()
    assert path.read_bytes()[0] == sound[0]


def test_too_large_a_space_is_refused(bench):
    with pytest.raises(InputError, match="up to 250,000,000 states"):
        bench.check(TileDomain("4x4"))


def test_a_check_of_a_complete_space_can_be_removed(bench):
    for puzzle in ("2x2", "2x3"):
        bench.run("check --all --heuristic manhattan --puzzle", puzzle)
    assert "there is no check 3" in bench.attempt("remove --check 3 --yes").err
    assert "or else only --check" in bench.attempt("remove d --check 1 --yes").err
    assert "check 1 of every state of 2x2" in bench.attempt("remove --check 1 --yes").err
    assert bench.site.rows("SELECT puzzle FROM verdicts") == [("2x3",)]
    assert bench.site.rows("SELECT DISTINCT check_id FROM check_counts") == [(2,)]
