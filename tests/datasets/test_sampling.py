"""Samplers, extension and exclusion, against a breadth-first search that shares no code."""

from collections import Counter
from contextlib import contextmanager
from itertools import islice
from statistics import mean
from unittest import mock

import pytest
from hypothesis import given, settings

from pipeline.datasets import depths
from pipeline.datasets.walks import walk_states
from pipeline.errors import InputError
from pipeline.library.bars import Bars
from pipeline.search import space
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.numbering import sample_boards
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.space import TileSpace
from tests import oracle
from tests.bench import Bench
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
    six = TileSpace(SIX)
    quotas = (depths.Quota(six, "board", 2, range(9, 10), seed, None, iter) for seed in range(400))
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
    boards, _ = walk_states(TileSpace(EIGHT), range(7, 8), backtracks, 0, 0, 50_000)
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
    boards = [
        oracle.board_of(entry.state) for entry in depths.within(TileSpace(Puzzle(*puzzle)), 8)
    ]
    assert sorted(boards) == sorted(truth)
    assert [truth[board] for board in boards] == sorted(truth.values())


@needs_reference
@pytest.mark.parametrize("shape", ["4x4", "5x5"])
def test_layers_have_the_published_sizes(shape):
    rows = oracle.published("depth_counts.csv")
    published = [
        int(r["states"]) for r in rows if (r["shape"], r["blank_in_goal"]) == (shape, "corner")
    ]
    found = islice(TileSpace(parse_puzzle(shape, "blank-last")).layers(), 14)
    assert list(map(len, found)) == published[:14]


def notes_of(bench, line):
    said = bench.attempt(line).err.splitlines()
    return tuple(each.removeprefix("note: ") for each in said if each.startswith("note: "))


def test_a_quota_says_which_depths_fall_short(bench):
    notes = notes_of(bench, "label d --puzzle 2x3 --per-depth 4 --depths 0-30")
    boards = list(map(oracle.board_of, bench.column("d")))
    assert len(set(boards)) == len(boards)
    assert bench.column("d", "optimal_cost") == [TRUTH[board] for board in boards]
    sizes = Counter(TRUTH.values())
    assert Counter(map(TRUTH.get, boards)) == {depth: min(4, n) for depth, n in sizes.items()}
    assert notes[1:] == (
        "the quota is not filled: depth 0 has 1, 1 has 2, 2 has 3, 21 has 1",
        "no boards were found at depth 22-30",
    )


def test_depths_too_deep_to_list_come_from_a_labelled_pool_or_are_refused(
    either_bench, monkeypatch
):
    monkeypatch.setattr(space, "_MOST_PARENT_BYTES", 200)
    quota = "label d --puzzle 2x3 --per-depth 3 --depths 5-12"
    with pytest.raises(InputError, match=r"beyond depth 6.*--pool"):
        either_bench.run(quota)
    with pytest.raises(InputError, match="beyond depth 6"):
        either_bench.run("label d --puzzle 2x3 --within 7")
    walks = "label walks --puzzle 2x3 --sample 300 --walk 5-19"
    either_bench.interrupt(walks)
    with pytest.raises(InputError, match="not all labelled"):
        either_bench.run(f"{quota} --pool walks")
    either_bench.run(walks)
    notes = notes_of(either_bench, f"{quota} --pool walks")
    assert notes[-1] == "depth 7-12 is sampled from 'walks', and so not uniformly"
    found = Counter(TRUTH[oracle.board_of(state)] for state in set(either_bench.column("d")))
    assert found == dict.fromkeys(range(5, 13), 3)


@pytest.mark.parametrize(
    ("sampler", "small", "large"),
    [
        ("--sample", 5, 25),
        ("--walk 3-29 --sample", 210, 230),
        ("--within", 2, 5),
        ("--depths 0-5 --per-depth", 2, 4),
    ],
)
def test_an_extension_keeps_every_row_and_equals_a_fresh_dataset(bench, sampler, small, large):
    everything = "number, state, optimal_cost, split, job_id, seconds"
    bench.run(f"label d --puzzle 2x3 {sampler} {small}")
    before = bench.column("d", everything)
    with pytest.raises(InputError, match="add --extend"):
        bench.run(f"label d --puzzle 2x3 {sampler} {large}")
    bench.run(f"label d --puzzle 2x3 --extend {sampler} {large}")
    bench.run(f"label fresh --puzzle 2x3 {sampler} {large}")
    assert bench.column("d", everything)[: len(before)] == before
    assert bench.column("d", "state, optimal_cost") == bench.column("fresh", "state, optimal_cost")
    with pytest.raises(InputError, match="other settings"):
        bench.run(f"label d --puzzle 2x3 --extend {sampler} {small}")


def test_a_file_extends_a_dataset_only_if_it_begins_with_its_rows(bench):
    old, new = bench.folder / "old.txt", bench.folder / "new.txt"
    old.write_text("# goal: blank-last\n1: 1230\n")
    new.write_text("# goal: blank-last\n2: 1203\n")
    bench.run("label d --puzzle 2x2 --from", old)
    with pytest.raises(InputError, match="the instances differ"):
        bench.run("label d --puzzle 2x2 --extend --from", new, old)
    bench.run("label d --puzzle 2x2 --extend --from", old, new)
    assert bench.column("d", "source_id, optimal_cost") == [("1", 0), ("2", 1)]


@contextmanager
def while_storing(listener):
    """It hears how many instances are stored, whenever a command shows that."""

    def show(_bars, shown):
        if "storing" in shown:
            listener(shown["storing"][0])

    with mock.patch.object(Bars, "show", show):
        yield


def test_an_interrupted_extension_shows_just_the_old_rows(either_bench):
    def interrupt(_stored):
        raise KeyboardInterrupt

    either_bench.run("label d --puzzle 2x3 --sample 20")
    with pytest.raises(KeyboardInterrupt), while_storing(interrupt):
        either_bench.run("label d --puzzle 2x3 --sample 300 --extend")
    assert 20 < either_bench.site.value("SELECT stored FROM datasets") < 300
    assert either_bench.column("d", "status") == ["optimal"] * 20
    either_bench.run("label d --puzzle 2x3 --sample 300 --extend")
    assert either_bench.column("d", "status") == ["optimal"] * 300


def test_two_extensions_at_once_plan_every_row_once(either_bench):
    def overtake(stored):
        if stored < 200:
            with while_storing(lambda _: None):
                Bench(either_bench.site).interrupt("label d --puzzle 2x3 --sample 300 --extend")

    either_bench.run("label d --puzzle 2x3 --sample 20")
    with while_storing(overtake):
        either_bench.run("label d --puzzle 2x3 --sample 200 --extend")
    assert either_bench.column("d", "status") == ["optimal"] * 300
    assert either_bench.site.value("SELECT sum(size) FROM jobs") == 300


def test_an_excluded_board_is_replaced_by_another(either_bench):
    either_bench.interrupt("label held --puzzle 2x3 --within 12")
    held = set(either_bench.column("held"))
    for name, asked, size in [
        ("rest", "--all", 360 - len(held)),
        ("some", "--sample 100", 100),
        ("walks", "--sample 50 --walk 1-29", 50),
        ("quota", "--per-depth 2 --depths 10-15", 6),
    ]:
        either_bench.interrupt(f"label {name} --puzzle 2x3 --exclude held {asked}")
        assert len(either_bench.column(name)) == size
        assert held.isdisjoint(either_bench.column(name))
    with pytest.raises(InputError, match=f"found only {360 - len(held)} instances"):
        either_bench.run("label more --puzzle 2x3 --sample 300 --exclude held")
    with pytest.raises(InputError, match="is of 2x3, not 3x2"):
        either_bench.run("label more --puzzle 3x2 --sample 3 --exclude held")
