"""The gap heuristic and its labeller, against a plain breadth-first search."""

import csv
from functools import cache

import pytest

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation import pancakes
from pipeline.search.domains.registry import make_domain
from pipeline.search.outcome import SHARES, solve_each
from pipeline.search.pieces import solve_on_threads
from tests.reference import REFERENCE, needs_reference

SMALL = ["pancake-2", "pancake-3", "pancake-7", "burnt-pancake-1", "burnt-pancake-5"]
HARD = "2 1 4 3 6 5 8 7 10 9 12 11"
"""Its 6 gaps are far short of its distance."""


@cache
def domain_of(puzzle):
    return make_domain(ProblemOptions(puzzle))


def solver_of(puzzle, hands_over=False):
    domain = domain_of(puzzle)
    return domain.labellers["idastar", "gap"](None, hands_over)


@cache
def truth(puzzle):
    size, sign = int(puzzle.rpartition("-")[2]), -1 if "burnt" in puzzle else 1
    distances = {tuple(range(1, size + 1)): 0}
    for stack in (queue := list(distances)):
        for count in range(1, size + 1):
            child = tuple(sign * each for each in stack[:count][::-1]) + stack[count:]
            if child not in distances:
                distances[child] = distances[stack] + 1
                queue.append(child)
    return {" ".join(map(str, stack)): distance for stack, distance in distances.items()}


@pytest.mark.parametrize("puzzle", SMALL)
def test_every_stack_gets_its_distance_and_no_greater_estimate(puzzle):
    domain, known = domain_of(puzzle), truth(puzzle)
    assert [each.cost for each in solve_each(solver_of(puzzle), list(known))] == [*known.values()]
    gaps = [domain.estimators["gap"].estimate(None, row) for row in domain.space.read(list(known))]
    assert all(min(d, 1) <= h <= d for h, d in zip(gaps, known.values(), strict=True))


@needs_reference
def test_the_reference_stacks():
    rows = list(csv.DictReader((REFERENCE / "pancake15.csv").read_text().splitlines()))
    stacks = [domain_of("pancake-15").parse_state(row["stack"]) for row in rows]
    costs = [each.cost for each in solve_each(solver_of("pancake-15"), stacks)]
    assert costs == [int(row["length"]) for row in rows]


def test_the_tallest_stacks():
    for puzzle, sign in (("pancake-100", 1), ("burnt-pancake-100", -1)):
        stack = list(range(1, 101))
        for count in (100, 37, 81, 5):
            stack[:count] = [sign * each for each in stack[:count][::-1]]
        [found] = solve_each(solver_of(puzzle), [" ".join(map(str, stack))])
        assert found.solution == "5 81 37 100"


@pytest.mark.parametrize(
    ("limits", "name"),
    [
        (Limits(max_nodes=100), "nodes"),
        (Limits(max_seconds=1e-9), "seconds"),
        (Limits(max_cost=8), "cost"),
    ],
)
def test_a_limit_leaves_a_true_bound_to_continue_from(limits, name):
    solver = solver_of("pancake-12")
    [whole], [cut] = solve_each(solver, [HARD]), solve_each(solver, [HARD], limits)
    assert (cut.status, cut.limit, cut.solution) == ("limit", name, None)
    assert 6 < cut.lower_bound <= whole.cost
    assert cut.generated <= (limits.max_nodes or whole.generated)
    [rest] = solve_each(solver, [HARD], bounds=[cut.lower_bound])
    assert rest.cost == whole.cost
    assert rest.generated < whole.generated


@pytest.mark.parametrize(("signal", "finished"), [(StopFlag.set, 0), (StopFlag.wind_down, 1)])
def test_a_batch_heeds_its_flag(signal, finished):
    batch = solver_of("pancake-12").batch([HARD] * 3, [0] * 3, Limits())
    signal(stop := StopFlag())
    batch.run(stop)
    assert len(batch.finished()) == finished


def test_a_wrong_path_is_never_a_label():
    solver = solver_of("pancake-12")
    solver.work.moves[:] = 0
    with pytest.raises(RuntimeError, match="does not reach the goal"):
        solve_each(solver, [HARD])


@pytest.mark.parametrize("puzzle", ["pancake-30", "burnt-pancake-9"])
def test_pieces_give_the_same_labels(puzzle, monkeypatch):
    stacks = domain_of(puzzle).sample(1, 0, 8)
    expected = [each.cost for each in solve_each(solver_of(puzzle), stacks)]
    monkeypatch.setattr(pancakes.GapSolver, "hard_nodes", 50)
    (batch := solver_of(puzzle, True).batch(stacks, [0] * 8, Limits())).run(StopFlag())
    assert [share for piece in batch.handover.pieces for share in piece] == list(range(SHARES))
    found = [solve_on_threads(lambda: solver_of(puzzle, True), s, 0, Limits(), 2) for s in stacks]
    assert [each.cost for each in found] == expected


def test_label_uses_gaps_and_finds_optimal_moves(bench):
    bench.run("label d --puzzle burnt-pancake-5 --sample 50 --optimal-moves")
    known, space = truth("burnt-pancake-5"), domain_of("burnt-pancake-5").space
    for stack, cost, moves in bench.column("d", "state, optimal_cost, optimal_moves"):
        children = space.write(space.successors(space.read([stack]))[2])
        assert cost == known[stack]
        assert moves.split() == [str(n) for n, each in enumerate(children, 1) if known[each] < cost]
