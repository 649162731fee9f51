"""The Towers of Hanoi against a plain breadth-first search."""

import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from pipeline.errors import InputError, StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.hanoi import breadth_first
from pipeline.search.domains.hanoi.domain import HanoiDomain
from pipeline.search.domains.hanoi.problem import Misplaced
from pipeline.search.domains.hanoi.table import DiscTable
from pipeline.search.outcome import solve_each
from pipeline.search.tables import Workload
from pipeline.tables import construction
from tests.reference import REFERENCE, needs_reference


def successors(state):
    for source, target in permutations(range(1, 5), 2):
        if source in state and target not in state[: (disc := state.index(source))]:
            yield f"{source}>{target}", (*state[:disc], target, *state[disc + 1 :])


@cache
def truth(discs):
    distances = {(4,) * discs: 0}
    for state in (queue := list(distances)):
        for _, child in successors(state):
            if child not in distances:
                distances[child] = distances[state] + 1
                queue.append(child)
    return distances


def numbers(text):
    return tuple(map(int, text.split()))


def loaded(domain, *groups):
    databases = domain.pattern_databases()
    tables = databases.named(groups, completed=True)
    spaces = {table: HanoiDomain(f"hanoi-{table.discs}").space for table in tables.own}
    return databases.loaded(tables, {t: space.distances(StopFlag()) for t, space in spaces.items()})


def solver(domain, *groups):
    return domain.labellers[domain.exact](loaded(domain, *groups), False)


@pytest.mark.parametrize("discs", [1, 2, 3, 4, 6])
def test_the_space_has_the_true_distances_and_symmetries(discs):
    space, known = HanoiDomain(f"hanoi-{discs}").space, truth(discs)
    states, distances = np.array(list(known), np.uint8), space.distances(StopFlag())
    images = list(space.images(states))
    assert len({image.tobytes() for image in images}) == 6
    for image in images:
        assert distances[space.ranks(image)].tolist() == list(known.values())
    counts = list(Counter(known.values()).values())
    assert space.depth_counts(StopFlag()) == counts == list(map(len, space.layers()))[:-1]
    assert space.ranks(space.numbered(0, space.size)).tolist() == list(range(len(known)))
    assert all(Misplaced().estimate(None, state) <= known[state] for state in known)


@needs_reference
@pytest.mark.parametrize("puzzle", ["hanoi-8", "hanoi-11"])
def test_depth_counts_match_the_reference(puzzle):
    rows = csv.DictReader((REFERENCE / "puzzle_depth_counts.csv").read_text().splitlines())
    expected = [int(row["count"]) for row in rows if row["puzzle"] == puzzle]
    assert HanoiDomain(puzzle).space.depth_counts(StopFlag()) == expected


def test_a_sample_is_a_shuffle_that_any_part_can_be_taken_from():
    domain = HanoiDomain("hanoi-5")
    whole = domain.sample(1, 0, 1024)
    assert set(map(numbers, whole)) == set(truth(5))
    assert domain.sample(1, 100, 200) == whole[100:200] != domain.sample(2, 100, 200)
    pegs = HanoiDomain("hanoi-30").space.sample(1, 0, 4000)
    assert all(abs(np.bincount(disc)[1:] - 1000).max() < 130 for disc in pegs.T)


@pytest.mark.parametrize("groups", [["1-7"], ["3-7"], ["1,4-5", "2,7"], list("1234567")])
def test_any_split_is_admissible_and_gives_true_labels(groups):
    domain, known = HanoiDomain("hanoi-7"), truth(7)
    estimates = loaded(domain, *groups).estimates(np.array(list(known), np.uint8))
    assert (estimates <= list(known.values())).all()
    states = [domain.goal, *domain.sample(1, 0, 40)]
    outcomes = solve_each(solver(domain, *groups), states)
    for state, outcome in zip(map(numbers, states), outcomes, strict=True):
        assert (outcome.status, outcome.cost) == ("optimal", known[state])
        end = state
        for move in outcome.solution.split():
            end = dict(successors(end))[move]
        assert known[end] == 0


def test_pdb_is_the_greater_of_the_two_splits():
    domain, large, small = HanoiDomain("hanoi-6"), truth(4), truth(2)
    sums = [max(small[s[:2]] + large[s[2:]], large[s[:4]] + small[s[4:]]) for s in truth(6)]
    assert loaded(domain, "3-6").estimates(np.array(list(truth(6)), np.uint8)).tolist() == sums


def test_each_table_gives_the_distance_of_its_own_discs():
    tables, states = loaded(HanoiDomain("hanoi-6"), "1,4-5", "6"), list(truth(6))
    expected = [[truth(3)[s[0], s[3], s[4]], truth(1)[s[5:]], truth(2)[s[1:3]]] for s in states]
    assert tables.per_table(np.array(states, np.uint8)).tolist() == expected


@pytest.mark.parametrize(
    ("limits", "name"),
    [
        (Limits(max_nodes=500), "nodes"),
        (Limits(max_seconds=1e-9), "seconds"),
        (Limits(max_cost=32), "cost"),
        (Limits(max_bytes=5000), "memory"),
    ],
)
def test_a_limit_leaves_a_true_bound_to_continue_from(limits, name):
    own, tower = solver(HanoiDomain("hanoi-8"), "5-8"), " ".join("1" * 8)
    [cut] = solve_each(own, [tower], limits)
    assert (cut.status, cut.limit, cut.solution) == ("limit", name, None)
    assert 18 <= cut.lower_bound <= 33
    assert solve_each(own, [tower], bounds=[cut.lower_bound])[0].cost == 33


def test_a_stopped_build_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(breadth_first, "_WORDS_PER_CHUNK", 8)
    monkeypatch.setattr(construction, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(construction, "_WORK_PER_CHECKPOINT", 0)
    table, stop, shares, file = DiscTable(6), StopFlag(), [], tmp_path / "checkpoint"
    with ThreadPoolExecutor(2) as pool:
        with pytest.raises(StoppedError):
            table.build(
                construction.Site(table, file, pool, stop, lambda s: s > 0.2 and stop.set())
            )
        built = table.build(construction.Site(table, file, pool, StopFlag(), shares.append))
    assert shares[0] > 0.2
    ranks = HanoiDomain("hanoi-6").space.ranks(np.array(list(truth(6)), np.uint8))
    assert built[ranks].tolist() == list(truth(6).values())


def test_the_verifier_refuses_any_wrong_entry():
    distances = HanoiDomain("hanoi-5").space.distances(StopFlag())
    for rank in range(0, len(distances), 7):
        for error in (1, -1):
            spoilt = distances.copy()
            spoilt[rank] = (int(spoilt[rank]) + error) % 256
            with pytest.raises(RuntimeError, match="is wrong at entry"):
                DiscTable(5).verify(spoilt, range(len(spoilt)))


def test_more_instances_repay_a_larger_table():
    databases = HanoiDomain("hanoi-16").pattern_databases()
    assert next(databases.defaults(Workload(1))).groups == ("3-16", "1-2")
    assert [tables.own[0].discs for tables in databases.defaults(Workload())] == [*range(16, 9, -1)]


@pytest.mark.parametrize("groups", [["0-3"], ["5-2"], ["21"], ["a"], [""], ["1-3", "3"], ["1-17"]])
def test_bad_groups_are_refused(groups):
    with pytest.raises(InputError, match="disc"):
        HanoiDomain("hanoi-20").pattern_databases().named(groups, completed=True)


def test_notation_and_drawing():
    domain = HanoiDomain("hanoi-4")
    assert domain.parse_state("1124") == domain.parse_state("[1, 1, 2, 4]") == "1 1 2 4"
    assert domain.draw("1 1 2 4") == "1  |  |  |\n2  3  |  4\n=========="
    for text in ("0 1 2 3", "1 2 3", "1 2 3 5"):
        with pytest.raises(InputError, match="not a state of hanoi-4"):
            domain.parse_state(text)
    for puzzle in ("hanoi", "hanoi-0", "hanoi-31"):
        with pytest.raises(InputError, match="1 to 30 discs"):
            HanoiDomain(puzzle)


@pytest.mark.parametrize("tables", ["", "--tiles 1-2 --tiles 3-4"])
def test_label_finds_every_optimal_move(bench, tables):
    bench.run(f"label d --puzzle hanoi-4 --all --optimal-moves {tables}")
    rows, known = bench.column("d", "state, optimal_cost, optimal_moves"), truth(4)
    assert {numbers(state): cost for state, cost, _ in rows} == known
    for state, cost, moves in rows:
        best = [move for move, child in successors(numbers(state)) if known[child] < cost]
        assert moves.split() == best
