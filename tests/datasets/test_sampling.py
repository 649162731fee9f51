"""Samplers, extension and exclusion, against a breadth-first search that shares no code."""

from collections import Counter
from itertools import islice
from statistics import mean

import pytest
from hypothesis import given, settings

from pipeline.datasets import depths
from pipeline.datasets.walks import walk_boards
from pipeline.errors import InputError
from pipeline.search import layers
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.space import sample_boards
from tests import oracle
from tests.reference import needs_reference

SIX, EIGHT = parse_puzzle("2x3", "blank-last"), parse_puzzle("3x3", "blank-last")
TRUTH = oracle.distances(SIX.goal, 3)


def assert_fits(counts, chances):
    """Chi-squared, within four deviations of its mean: neither lopsided nor too even."""
    assert set(counts) <= set(chances)
    total, freedom = counts.total(), len(chances) - 1
    statistic = sum((counts[key] - total * p) ** 2 / (total * p) for key, p in chances.items())
    assert abs(statistic - freedom) < 4 * (2 * freedom) ** 0.5


def test_the_uniform_sample_is_uniform():
    boards = (board for seed in range(600) for board in sample_boards(SIX, seed, 0, 10).tolist())
    assert_fits(Counter(map(tuple, boards)), dict.fromkeys(TRUTH, 1 / len(TRUTH)))


def test_a_quota_is_uniform_within_its_depth():
    quotas = (depths.Quota(SIX, 2, range(9, 10), seed, None, iter) for seed in range(400))
    counts = Counter(oracle.board_of(entry.state) for each in quotas for entry in each.draw()[0])
    layer = [board for board, depth in TRUTH.items() if depth == 9]
    assert_fits(counts, dict.fromkeys(layer, 1 / len(layer)))


@pytest.mark.parametrize("backtracks", [True, False])
def test_walks_end_where_their_exact_chances_say(backtracks):
    chances = {(EIGHT.goal, None): 1.0}
    for _ in range(7):
        before, chances = chances, Counter()
        for (board, previous), chance in before.items():
            children = [oracle.move(board, 3, letter) for letter in "UDLR"]
            children = [c for c in children if c and (backtracks or c != previous)]
            chances.update({(child, board): chance / len(children) for child in children})
    ends = Counter()
    for (board, _), chance in chances.items():
        ends[board] += chance
    boards, _ = walk_boards(EIGHT, range(7, 8), backtracks, 0, 0, 50_000)
    assert_fits(Counter(map(tuple, boards.tolist())), ends)


@pytest.mark.parametrize(("backtrack", "distance"), [(True, 17), (False, 35)])
def test_a_walk_of_fifty_moves_is_labelled_with_its_true_distance(site, backtrack, distance):
    flags = "--tiles 1,2,5,6" + " --backtrack" * backtrack
    result = site.run(f"label d --puzzle 4x4 --sample 400 --walk 50 {flags}")
    assert "do not sample uniformly" in result.err
    costs, lengths = zip(*site.rows("SELECT optimal_cost, walk_length FROM labels"), strict=True)
    assert set(lengths) == {50}
    assert mean(map(float, costs)) == pytest.approx(distance, abs=1.5)


@settings(max_examples=25)
@given(oracle.goals([(2, 2), (3, 2), (3, 3), (4, 4), (3, 6)]))
def test_within_gives_every_near_board_once_and_nearest_first(puzzle):
    truth = oracle.distances(puzzle[2], puzzle[1], 8)
    boards = [oracle.board_of(entry.state) for entry in depths.within(Puzzle(*puzzle), 8)]
    assert sorted(boards) == sorted(truth)
    assert [truth[board] for board in boards] == sorted(truth.values())


@needs_reference
@pytest.mark.parametrize("shape", ["4x4", "5x5"])
def test_layers_have_the_published_sizes(shape):
    rows = oracle.published("depth_counts.csv")
    published = [
        int(r["states"]) for r in rows if (r["shape"], r["blank_in_goal"]) == (shape, "corner")
    ]
    found = islice(layers.layers(parse_puzzle(shape, "blank-last")), 14)
    assert list(map(len, found)) == published[:14]


def test_a_quota_says_which_depths_fall_short(lab):
    notes = lab.label("d", "2x3", per_depth=4, depths=range(31)).notes
    boards = list(map(oracle.board_of, lab.column("d")))
    assert len(set(boards)) == len(boards)
    assert lab.column("d", "optimal_cost") == [TRUTH[board] for board in boards]
    sizes = Counter(TRUTH.values())
    assert Counter(map(TRUTH.get, boards)) == {depth: min(4, n) for depth, n in sizes.items()}
    assert notes[1:] == (
        "the quota is not filled: depth 0 has 1, 1 has 2, 2 has 3, 21 has 1",
        "no boards were found at depth 22-30",
    )


def test_depths_too_deep_to_list_come_from_a_labelled_pool_or_are_refused(either_lab, monkeypatch):
    monkeypatch.setattr(layers, "_LARGEST_EXPANDED_BYTES", 50)
    asked = {"per_depth": 3, "depths": range(5, 13)}
    with pytest.raises(InputError, match=r"beyond depth 6.*--pool"):
        either_lab.label("d", "2x3", **asked)
    with pytest.raises(InputError, match="beyond depth 6"):
        either_lab.label("d", "2x3", within=7)
    walks = {"sample": 300, "walk": range(5, 20)}
    either_lab.submit("walks", "2x3", **walks)
    with pytest.raises(InputError, match="not all labelled"):
        either_lab.label("d", "2x3", pool="walks", **asked)
    either_lab.label("walks", "2x3", **walks)
    notes = either_lab.label("d", "2x3", pool="walks", **asked).notes
    assert notes[-1] == "depth 7-12 is sampled from 'walks', and so not uniformly"
    found = Counter(TRUTH[oracle.board_of(state)] for state in set(either_lab.column("d")))
    assert found == dict.fromkeys(range(5, 13), 3)


@pytest.mark.parametrize(
    ("fixed", "grown", "small", "large"),
    [
        ({}, "sample", 5, 25),
        ({"walk": range(3, 30)}, "sample", 210, 230),
        ({}, "within", 2, 5),
        ({"depths": range(6)}, "per_depth", 2, 4),
    ],
)
def test_an_extension_keeps_every_row_and_equals_a_fresh_dataset(lab, fixed, grown, small, large):
    everything = "number, state, optimal_cost, split, job_id, seconds"
    lab.label("d", "2x3", **fixed, **{grown: small})
    before = lab.column("d", everything)
    with pytest.raises(InputError, match="add --extend"):
        lab.label("d", "2x3", **fixed, **{grown: large})
    lab.label("d", "2x3", extend=True, **fixed, **{grown: large})
    lab.label("fresh", "2x3", **fixed, **{grown: large})
    assert lab.column("d", everything)[: len(before)] == before
    assert lab.column("d", "state, optimal_cost") == lab.column("fresh", "state, optimal_cost")
    with pytest.raises(InputError, match="other settings"):
        lab.label("d", "2x3", extend=True, **fixed, **{grown: small})


def test_a_file_extends_a_dataset_only_if_it_begins_with_its_rows(lab):
    old, new = lab.folder / "old.txt", lab.folder / "new.txt"
    old.write_text("# goal: blank-last\n1: 1230\n")
    new.write_text("# goal: blank-last\n2: 1203\n")
    lab.label("d", "2x2", files=(old,))
    with pytest.raises(InputError, match="the instances differ"):
        lab.label("d", "2x2", files=(new, old), extend=True)
    lab.label("d", "2x2", files=(old, new), extend=True)
    assert lab.column("d", "source_id, optimal_cost") == [("1", 0), ("2", 1)]


def test_an_interrupted_extension_shows_just_the_old_rows(either_lab):
    def interrupt(_stored):
        raise KeyboardInterrupt

    either_lab.label("d", "2x3", sample=20)
    with pytest.raises(KeyboardInterrupt):
        either_lab.label("d", "2x3", sample=300, extend=True, report=interrupt)
    assert 20 < either_lab.site.value("SELECT stored FROM datasets") < 300
    assert either_lab.column("d", "status") == ["optimal"] * 20
    either_lab.label("d", "2x3", sample=300, extend=True)
    assert either_lab.column("d", "status") == ["optimal"] * 300


def test_two_extensions_at_once_plan_every_row_once(either_lab):
    def overtake(stored):
        if stored < 200:
            either_lab.submit("d", "2x3", sample=300, extend=True)

    either_lab.label("d", "2x3", sample=20)
    either_lab.label("d", "2x3", sample=200, extend=True, report=overtake)
    assert either_lab.column("d", "status") == ["optimal"] * 300
    assert either_lab.site.value("SELECT sum(size) FROM jobs") == 300


def test_an_excluded_board_is_replaced_by_another(either_lab):
    either_lab.submit("held", "2x3", within=12)
    held = set(either_lab.column("held"))
    for name, asked, size in [
        ("rest", {"everything": True}, 360 - len(held)),
        ("some", {"sample": 100}, 100),
        ("walks", {"sample": 50, "walk": range(1, 30)}, 50),
        ("quota", {"per_depth": 2, "depths": range(10, 16)}, 6),
    ]:
        either_lab.submit(name, "2x3", exclude=("held",), **asked)
        assert len(either_lab.column(name)) == size
        assert held.isdisjoint(either_lab.column(name))
    with pytest.raises(InputError, match=f"found only {360 - len(held)} instances"):
        either_lab.submit("more", "2x3", sample=300, exclude=("held",))
    with pytest.raises(InputError, match="is of 2x3, not 3x2"):
        either_lab.submit("more", "3x2", sample=3, exclude=("held",))
