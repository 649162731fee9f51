"""Tours against enumeration."""

import itertools
import math
import statistics

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tsp.world import TspWorld, to_state
from pipeline.search.methods import Method
from pipeline.search.solver import Searcher
from tests.search.algorithms.helpers import quick, solve
from tests.search.surveying import survey

LOCAL = ["hill-climbing", "annealing", "local-beam", "tabu"]


@quick
@given(st.lists(st.tuples(*[st.integers(-4, 4)] * 2), min_size=3, max_size=7), st.booleans())
def test_exact_algorithms_agree_with_enumeration(points, rounded):
    def length(tour):
        legs = itertools.starmap(math.dist, itertools.pairwise([points[0], *tour, points[0]]))
        return sum(map(round, legs) if rounded else legs)

    true = min(map(length, itertools.permutations(points[1:])))
    for algorithm in ("astar", "idastar"):
        found = solve(TspWorld(rounded=rounded), to_state(points), algorithm)
        assert (found.status, found.cost) == ("optimal", pytest.approx(true))


def test_the_bound_is_a_spanning_tree_and_two_ways_from_home():
    world = TspWorld(20)
    (state,) = world.sample(0, 0, 1)
    home, *rest = (tuple(map(int, city.split(","))) for city in state.split())
    truth = nx.Graph(
        (a, b, {"weight": math.dist(a, b)}) for a, b in itertools.combinations(rest, 2)
    )
    bound = nx.minimum_spanning_tree(truth).size("weight")
    bound += 2 * min(math.dist(home, city) for city in rest)
    seen = survey(world, "spanning-tree", [state])
    assert (seen.estimates[0], seen.at_goal[0]) == (pytest.approx(bound), 0)
    assert seen.costs == pytest.approx([math.dist(home, city) for city in rest])


def test_nearest_neighbour_is_a_tenth_too_long_on_nine_cities():
    world = TspWorld(9)
    states = world.sample(0, 0, 3000)
    nearest, best = (
        Searcher(world, Method(name)).outcomes(states, [0] * 3000, Limits(), StopFlag())
        for name in ("nearest-neighbour", "astar")
    )
    mean = statistics.mean(100 * (a.cost / b.cost - 1) for a, b in zip(nearest, best, strict=True))
    assert mean == pytest.approx(9.62, abs=3 * 0.15 * math.sqrt(2))


@pytest.mark.parametrize("algorithm", LOCAL)
def test_local_searches_come_close_and_repeat_by_seed(algorithm):
    world = TspWorld(14)
    for state in world.sample(0, 0, 5):
        found, true = solve(world, state, algorithm), solve(world, state).cost
        assert found.status == "solved"
        assert true - 1e-6 <= found.cost <= 1.02 * true

    short = Limits(max_nodes=60)
    tours = [solve(world, state, algorithm, seed=s, limits=short).solution for s in (1, 1, 2)]
    assert tours[0] == tours[1] != tours[2]
    assert solve(world, "0,0 3,0 0,4", algorithm).cost == 12


def test_the_drawing_shows_each_city_and_the_tour():
    picture = TspWorld().draw("0,0 9,0 9,9 0,9", "1 2 3 4 1").splitlines()
    assert (picture[0], picture[-1]) == (f"4{'·' * 59}3", f"1{'·' * 59}2")
