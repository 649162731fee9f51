"""A `limit` row of a tour or a knapsack keeps a solution, which never passes for optimal."""

import csv

import pytest

from pipeline.search.control import Limits
from pipeline.search.domains.knapsack.domain import KnapsackDomain
from pipeline.search.domains.tsp.domain import TspDomain
from tests.search.algorithms.helpers import solve
from tests.search.domains.tsp.test_tsp import random_matrix, to_state

TOURS, KNAPSACKS = TspDomain(14), KnapsackDomain(30)
MATRICES = [f"EXPLICIT: {to_state(random_matrix(seed, 9))}" for seed in range(10)]


@pytest.mark.parametrize(
    ("domain", "states", "share"),
    [
        (TOURS, [*TOURS.sample(0, 0, 10), "0,0 3,0 0,4"], 0.98),
        (TOURS, MATRICES, 0.8),
        (KNAPSACKS, [*KNAPSACKS.sample(0, 0, 10), "100: 2/1 100/100 500/101"], 0.95),
    ],
    ids=["points", "matrices", "knapsacks"],
)
def test_the_optimum_lies_between_the_proof_and_a_good_solution(domain, states, share):
    for state in states:
        found, true = solve(domain, state, limits=Limits(max_nodes=2)), solve(domain, state).cost
        assert (found.status, found.cost) == ("limit", None)
        assert found.lower_bound <= true <= found.upper_bound
        achieved = found.lower_bound if domain.maximises else found.upper_bound
        assert domain.instance(state).replay(found.solution) == achieved
        assert min(achieved, true) >= share * max(achieved, true)


def test_a_tour_that_is_over_the_cost_limit_is_kept():
    for algorithm in ("astar", "nearest-neighbour"):
        found = solve(TOURS, "0,0 3,0 0,4", algorithm, limits=Limits(max_cost=11))
        assert (found.status, found.limit, found.upper_bound) == ("limit", "cost", 12)


def test_it_is_stored_exported_checked_and_continued(bench):
    site = bench.site
    label = "label d --domain tsp --size 20 --sample 4 --workers 1"
    query = "SELECT status, optimal_cost, upper_bound, solution FROM labels ORDER BY number"
    bench.run(f"{label} --max-nodes 2")
    first = site.rows(query)
    assert {row[:2] for row in first} == {("limit", None)}

    bench.run("export d out.csv")
    rows = csv.DictReader((site.folder / "out.csv").read_text().splitlines())
    assert [(r["optimal_cost"], float(r["upper_bound"]), r["solution"]) for r in rows] == [
        ("", pytest.approx(row[2]), row[3]) for row in first
    ]
    checked = bench.check("d", "spanning-tree", "2*spanning-tree", status=1)
    tree, doubled = checked["heuristics"].values()
    assert (tree["verdict"], doubled["overestimates"]) == ("no violation", 4)

    bench.run(f"{label} --max-nodes 4")
    assert site.rows(query) == first
    bench.run(label)
    for (status, cost, *_), (*_, kept, _) in zip(site.rows(query), first, strict=True):
        assert (status, cost <= kept) == ("optimal", True)
