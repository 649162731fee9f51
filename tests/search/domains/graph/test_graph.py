"""Graphs against NetworkX."""

from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.graph.domain import GraphDomain
from pipeline.search.domains.graph.files.graphs import read_graph
from tests.reference import REFERENCE, needs_reference
from tests.search.algorithms.helpers import graph, quick, solve, solve_all
from tests.search.heuristic_values import values_of

PLACES = list("ABCDEFG")
places = st.integers(0, len(PLACES) - 1)
costs = st.sampled_from([0, 0.1, 0.7, 1, 2, 3, 5, 9.5])


def network(edges, directed):
    truth = nx.MultiDiGraph() if directed else nx.MultiGraph()
    truth.add_nodes_from(range(len(PLACES)))
    truth.add_weighted_edges_from(edges)
    return truth


@quick
@given(
    st.lists(st.tuples(places, places, costs), min_size=6, max_size=20), st.booleans(), st.data()
)
def test_exact_algorithms_agree_under_inconsistent_and_negative_estimates(edges, directed, data):
    true = nx.shortest_path_length(network(edges, directed), target=0, weight="weight")
    shares = st.sampled_from([-1, 0, 0.5, 1])
    table = [data.draw(shares) * true.get(place, 50) for place in range(len(PLACES))]
    table[0] = data.draw(st.sampled_from([0, -20]))
    domain = GraphDomain(PLACES, edges, directed, goal="A", tables={"table": table})
    for algorithm in ("uniform-cost", "bidirectional", "astar", "idastar"):
        for start, found in enumerate(solve_all(domain, PLACES, algorithm)):
            assert found.cost == pytest.approx(true.get(start))
            assert (found.status == "unsolvable") == (start not in true)
    for algorithm in ("bfs", "dfs", "iterative-deepening", "greedy", "weighted-astar"):
        for start, found in enumerate(solve_all(domain, PLACES, algorithm)):
            assert found.cost >= true[start] - 1e-9 if start in true else found.cost is None


@quick
@given(st.integers(0, 99), st.integers(1, 150), st.integers(0, 9000))
def test_bounds_at_a_limit_are_true(seed, max_nodes, max_cost):
    domain = GraphDomain.generate(25, seed)
    truth = nx.Graph()
    truth.add_weighted_edges_from(domain.settings()["edges"])
    (state,) = domain.sample(seed, 0, 1)
    true = nx.dijkstra_path_length(truth, *domain.route(state))
    for algorithm in ("uniform-cost", "bidirectional", "astar", "idastar"):
        found = solve(domain, state, algorithm, limits=Limits(max_nodes, max_cost=max_cost))
        assert found.lower_bound <= true
        assert found.cost == (true if found.status == "optimal" else None)


@pytest.mark.parametrize("algorithm", ["bfs", "iterative-deepening"])
def test_fewest_moves_is_optimal_only_at_unit_costs(algorithm):
    found = solve(graph("A B 1, B C 1, A C 5"), "A -> C", algorithm)
    assert (found.status, found.cost) == ("solved", 5)
    assert solve(graph("A B 1, B C 1, A C 1"), "A -> C", algorithm).status == "optimal"


def test_straight_lines_in_other_units_stay_admissible():
    edges, points = [(0, 2, 3), (0, 1, 1), (1, 2, 1)], [(0, 0), (0, 900), (100, 0)]
    domain = GraphDomain(PLACES[:3], edges, False, points)
    found = solve(domain, "A -> C", "astar", "straight-line")
    assert (found.status, found.cost) == ("optimal", 2)
    assert 0.9 < values_of(domain, "straight-line", ["B -> C"]).estimates[0] <= 1 + 1e-12
    assert domain.draw("A -> C", found.solution) == "A ─1→ B ─1→ C"


@quick
@given(
    st.lists(st.tuples(places, places, st.integers(0, 40)), min_size=6, max_size=20), st.booleans()
)
def test_decimal_costs_add_up_exactly(hundredths, directed):
    true = nx.shortest_path_length(network(hundredths, directed), target=0, weight="weight")
    domain = GraphDomain(PLACES, [(a, b, n / 100) for a, b, n in hundredths], directed, goal="A")
    for algorithm in ("astar", "bidirectional", "idastar"):
        found = solve_all(domain, [PLACES[start] for start in true], algorithm)
        assert [each.cost for each in found] == [cost / 100 for cost in true.values()]
    for start, cost in true.items():
        if cost:
            halted = solve(domain, PLACES[start], limits=Limits(max_cost=(cost - 0.5) / 100))
            assert (halted.status, halted.lower_bound) == ("limit", cost / 100)


def test_a_tenth_is_not_lost_beside_a_great_cost():
    chain = [(0, 1, 8e13), *((n, n + 1, 0.1) for n in range(1, 6))]
    domain = GraphDomain(PLACES, [*chain, (0, 6, 8e13 + 0.625)], True)
    with pytest.raises(InputError, match="cannot be kept exact"):
        domain.require_fine_sums()
    domain = GraphDomain(PLACES, [*chain, (0, 6, 8e13 + 1)], True)
    assert solve(domain, "A -> G").cost == 8e13 + 0.5


@pytest.mark.parametrize("algorithm", ["astar", "bidirectional", "idastar"])
def test_rounding_does_not_choose_the_route_among_computed_lengths(algorithm):
    """Added to 1 as a float, each small cost is lost, and the chain seems to cost 1."""
    chain = [(0, 1, 1.0), *((n, n + 1, 1e-16) for n in range(1, 6))]
    domain = GraphDomain(PLACES, [*chain, (0, 6, 1 + 2**-52)], True)
    found = solve(domain, "A -> G", algorithm)
    assert (found.status, found.solution, found.cost) == ("optimal", "A -> G", 1 + 2**-52)


@quick
@given(st.lists(st.tuples(places, places, st.integers(0, 9)), min_size=6, max_size=20))
def test_computed_lengths_give_the_float_nearest_to_the_exact_optimum(thirds):
    edges = [(a, b, n / 3) for a, b, n in thirds]
    exact = network([(a, b, Fraction(cost)) for a, b, cost in edges], True)
    domain = GraphDomain(PLACES, edges, True, goal="A")
    true = nx.shortest_path_length(exact, target=0, weight="weight")
    found = solve_all(domain, [PLACES[start] for start in true])
    assert [each.cost for each in found] == list(map(float, true.values()))


def test_checks_see_decimal_costs_and_estimates_as_they_were_given():
    domain = GraphDomain(PLACES[:2], [(0, 1, 0.25)], False, goal="B", tables={"h": [0.2, 0]})
    seen = values_of(domain, "h", ["A -> B"])
    assert (seen.estimates[0], seen.costs[0]) == (0.2, 0.25)


def test_refusals():
    with pytest.raises(InputError, match="never negative"):
        graph("A B -1")
    with pytest.raises(InputError, match="did you mean 'Gdańsk'"):
        graph("Gdańsk Opole 1").parse_state("Gdansk -> Opole")
    with pytest.raises(InputError, match="goal is B, not A"):
        graph("A B 1", goal="B").parse_state("B -> A")


@needs_reference
def test_distances_in_rome():
    path, truth = REFERENCE / "dimacs" / "rome99.gr", nx.MultiDiGraph()
    arcs = [line.split() for line in path.read_text().splitlines() if line.startswith("a")]
    truth.add_weighted_edges_from((a, b, int(cost)) for _, a, b, cost in arcs)
    domain = read_graph(path)
    for state in domain.sample(0, 0, 40):
        true = nx.dijkstra_path_length(truth, *state.split(" -> "))
        assert solve(domain, state).cost == solve(domain, state, "bidirectional").cost == true
