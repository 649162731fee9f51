"""Tours against enumeration, a dynamic programme and published optima."""

import functools
import itertools
import math
import random
import statistics
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.checks.subgraph import Example, Subgraph
from pipeline.checks.walkers import Walker
from pipeline.errors import InputError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.methods import Method
from pipeline.search.problem import ILLEGAL
from pipeline.search.solver import Searcher
from scripts.benchmarks.reference import REFERENCE, rows_of
from tests.files import helpers
from tests.reference import needs_reference
from tests.search.algorithms.helpers import quick, solve
from tests.search.heuristic_values import estimates_on, values_of

LOCAL = ["hill-climbing", "annealing", "local-beam", "tabu"]
BOUNDS = ["spanning-tree", "held-karp"]


def to_state(rows):
    return " ".join(",".join(map(str, row)) for row in rows)


def random_matrix(seed, cities):
    """By turns symmetric or not, and with many ties, with forbidden arcs, huge or in decimals."""
    draw = random.Random(seed)
    weight = [
        lambda: draw.randrange(100),
        lambda: draw.randrange(3),
        lambda: draw.choice([draw.randrange(100), 10**8]),
        lambda: 10**12 - draw.randrange(5),
        lambda: draw.randrange(100) / 10,
    ][seed // 2 % 5]
    matrix = np.array([[weight() for _ in range(cities)] for _ in range(cities)])
    return matrix if seed % 2 else np.triu(matrix, 1) + np.triu(matrix, 1).T


def rest_of_tour(matrix):
    """The least cost home from a city through a set of others, in exact arithmetic."""

    @functools.cache
    def rest(city, others):
        return min(
            (matrix[city][other] + rest(other, others - {other}) for other in others),
            default=matrix[city][0],
        )

    return rest


def optimum(matrix):
    decimals = [[Fraction(str(weight)) for weight in row] for row in matrix]
    return float(rest_of_tour(decimals)(0, frozenset(range(1, len(matrix)))))


@quick
@given(st.lists(st.tuples(*[st.integers(-4, 4)] * 2), min_size=3, max_size=7), st.booleans())
def test_exact_algorithms_agree_with_enumeration(points, rounded):
    def length(tour):
        legs = itertools.starmap(math.dist, itertools.pairwise([points[0], *tour, points[0]]))
        return sum(map(round, legs) if rounded else legs)

    true = min(map(length, itertools.permutations(points[1:])))
    for algorithm in ("astar", "idastar"):
        found = solve(TspDomain(rounded=rounded), to_state(points), algorithm)
        assert (found.status, found.cost) == ("optimal", pytest.approx(true))


@pytest.mark.parametrize("seed", range(10))
def test_matrices_agree_with_a_dynamic_programme(seed):
    for cities in range(3, 9):
        matrix = random_matrix(seed + 10 * cities, cities)
        for method in [("astar", "spanning-tree"), ("astar", "held-karp"), ("idastar",)]:
            found = solve(TspDomain(), f"EXPLICIT: {to_state(matrix)}", *method)
            assert (found.status, found.cost) == ("optimal", optimum(matrix))


@pytest.mark.parametrize("seed", range(14))
def test_bounds_are_admissible_and_consistent_in_every_state(seed):
    """Held and Karp's is so with no allowance for rounding, even where distances are irrational."""
    domain = TspDomain(6)
    text = f"EXPLICIT: {to_state(random_matrix(seed, 6))}"
    walker = Walker(domain, text if seed < 10 else domain.sample(seed, 0, 1)[0])
    instance = walker.instance
    states = {(0, frozenset(range(1, 6))): instance.start}
    for length in range(1, 6):
        for path in itertools.permutations(range(1, 6), length):
            states[path[-1], frozenset(range(1, 6)) - set(path)] = state = instance.start.copy()
            for city in path:
                instance.problem.play(state, city)
    rows = np.array(list(states.values()))
    graph = Subgraph(walker, *walker.with_successors(rows), lambda _: Example(""))
    rest = rest_of_tour([list(map(Fraction, row)) for row in instance.problem.distances])
    origins = np.arange(len(states)).repeat(np.diff(graph.edges.first))
    for name, allowance in zip(BOUNDS, [Fraction(1, 10**9), 0], strict=True):
        h = list(map(Fraction, estimates_on(graph, name)))
        assert all(0 <= h[n] <= rest(*key) + allowance for n, key in enumerate(states))
        for origin, target, cost in zip(origins, *graph.edges[1:], strict=True):
            assert h[origin] <= Fraction(cost) + h[target] + allowance


@needs_reference
def test_published_optima():
    rows = rows_of("tsplib/optima.csv")
    assert len(rows) >= 10
    for row in rows:
        domain, state = helpers.tour(REFERENCE / "tsplib" / row["file"])
        found = solve(domain, state, limits=Limits(max_nodes=1_000_000))
        assert (found.status, found.cost) == ("optimal", int(row["optimum"])), row


@pytest.mark.parametrize("seed", range(4))
def test_a_local_move_changes_the_tour_by_what_it_says(seed):
    instance = TspDomain().instance(f"EXPLICIT: {to_state(random_matrix(seed, 7))}")
    landscape, tour = instance.neighbourhood().landscape, np.array([0, 3, 1, 6, 2, 5, 4, 0])

    def length(point):
        return instance.replay(instance.write(instance.moves_to(point)))

    moves = [m for m in range(landscape.degree(tour)) if landscape.change(tour, m) != ILLEGAL]
    assert len(moves) >= 14
    for move in moves:
        landscape.shift(after := tour.copy(), move)
        assert length(after) - length(tour) == landscape.change(tour, move)


def test_an_asymmetric_tour_is_found_replayed_and_drawn_in_its_own_direction():
    domain, state = TspDomain(), "EXPLICIT: 0,9,7,1 4,0,8,7 7,3,0,9 8,7,2,0"
    for algorithm in ("astar", "nearest-neighbour", "tabu"):
        found = solve(domain, state, algorithm)
        assert (found.cost, found.solution) == (10, "1 4 3 2 1")
    assert domain.instance(state).replay("1 2 3 4 1") == 34
    assert domain.draw(state, found.solution).splitlines()[1].split() == ["1", "4", "1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("EXPLICIT: 0,1,2 1,0,3", "give a square matrix"),
        ("EXPLICIT: 0,1,2 1,0,nan 1,1,0", "from city 2 to 3 is nan"),
        ("EUC_3D: 0,0 1,1 2,2 3,3", "give x,y,z x,y,z"),
        ("EARTH: 0,0 1,1 2,2", "unknown metric 'EARTH'"),
        ("EXPLICIT:", "3 to 700 cities, not 0"),
        pytest.param("MAN_3D:" + " 1e12,1e12,1e12 -1e12,-1e12,-1e12" * 900, "exact", id="far"),
        pytest.param("EXPLICIT:" + " 1e11" * 300**2, "the limit is 1,000,000", id="long"),
    ],
)
def test_typed_instances_are_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        TspDomain().parse_state(text)


def test_the_bound_is_a_spanning_tree_and_two_ways_from_home():
    domain = TspDomain(20)
    (state,) = domain.sample(0, 0, 1)
    home, *rest = (tuple(map(int, city.split(","))) for city in state.split())
    truth = nx.Graph(
        (a, b, {"weight": math.dist(a, b)}) for a, b in itertools.combinations(rest, 2)
    )
    bound = nx.minimum_spanning_tree(truth).size("weight")
    bound += 2 * min(math.dist(home, city) for city in rest)
    seen = values_of(domain, "spanning-tree", [state])
    assert (seen.estimates[0], seen.at_goal[0]) == (pytest.approx(bound), 0)
    assert seen.costs == pytest.approx([math.dist(home, city) for city in rest])


def test_nearest_neighbour_is_a_tenth_too_long_on_nine_cities():
    domain = TspDomain(9)
    states = domain.sample(0, 0, 3000)
    nearest, best = (
        Searcher(domain, Method(name)).outcomes(states, [0] * 3000, Limits(), StopFlag())
        for name in ("nearest-neighbour", "astar")
    )
    mean = statistics.mean(100 * (a.cost / b.cost - 1) for a, b in zip(nearest, best, strict=True))
    assert mean == pytest.approx(9.62, abs=3 * 0.15 * math.sqrt(2))


@pytest.mark.parametrize("algorithm", LOCAL)
def test_local_searches_come_close_and_repeat_by_seed(algorithm):
    domain = TspDomain(14)
    for state in domain.sample(0, 0, 5):
        found, true = solve(domain, state, algorithm), solve(domain, state).cost
        assert found.status == "solved"
        assert true - 1e-6 <= found.cost <= 1.02 * true

    short = Limits(max_nodes=60)
    tours = [solve(domain, state, algorithm, seed=s, limits=short).solution for s in (1, 1, 2)]
    assert tours[0] == tours[1] != tours[2]
    assert solve(domain, "0,0 3,0 0,4", algorithm).cost == 12


def test_the_drawing_shows_each_city_and_the_tour():
    picture = TspDomain().draw("0,0 9,0 9,9 0,9", "1 2 3 4 1").splitlines()
    assert (picture[0], picture[-1]) == (f"4{'·' * 59}3", f"1{'·' * 59}2")
