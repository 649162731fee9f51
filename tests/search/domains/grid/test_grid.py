"""Grids against NetworkX and the MovingAI scenarios."""

import math
import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import InputError
from pipeline.files.reading import InputFile
from pipeline.search.domains.grid.domain import GridDomain
from pipeline.search.domains.grid.files.maps import read_map
from pipeline.search.domains.grid.files.routes import read_routes
from tests.reference import REFERENCE, needs_reference
from tests.search.algorithms.helpers import quick, solve
from tests.search.heuristic_values import values_of


def test_the_textbook_grid():
    domain = GridDomain(["...", "##.", "..."])
    found = solve(domain, "(0, 0) (2, 2)")
    assert (found.status, found.cost, found.solution) == ("optimal", 4, "E E S S")
    assert domain.draw("0,0 -> 2,2", found.solution) == "S**\n##*\n..G"
    for text, message in [("1,0 -> 2,2", "blocked"), ("0,0 -> 0,3", "outside"), ("0 0", "route")]:
        with pytest.raises(InputError, match=message):
            domain.require_open_ends(domain.parse_state(text))


@quick
@given(st.integers(0, 999), st.sampled_from([4, 8]))
def test_exact_algorithms_agree(seed, connectivity):
    rng = random.Random(seed)
    rows = ["".join(rng.choices(".#", [7, 3], k=5)) for _ in range(3)]
    domain = GridDomain(rows, connectivity)
    truth = nx.grid_2d_graph(3, 5)
    truth.remove_nodes_from([(r, c) for r, c in truth if domain.rows[r][c] == "#"])
    for r, c in list(truth) if connectivity == 8 else []:
        for side in (c - 1, c + 1):
            if all(cell in truth for cell in [(r, side), (r + 1, c), (r + 1, side)]):
                truth.add_edge((r, c), (r + 1, side), weight=math.sqrt(2))
    (state,) = domain.sample(seed, 0, 1)
    start, goal = (tuple(map(int, end.split(","))) for end in state.split("->"))
    true = nx.single_source_dijkstra_path_length(truth, start).get(goal)

    admissible = [name for name, known in domain.heuristics.items() if known]
    methods = [(a, h) for a in ("astar", "idastar") for h in admissible] + [("bidirectional",)]
    for method in methods:
        found = solve(domain, state, *method)
        assert found.status == ("unsolvable" if true is None else "optimal")
        assert found.cost == pytest.approx(true)


def test_estimates_and_that_manhattan_overestimates_diagonals():
    domain, state = GridDomain(["." * 5] * 4, 8), "0,0 -> 3,4"
    estimates = {name: values_of(domain, name, [state]).estimates[0] for name in domain.heuristics}
    octile = 1 + 3 * math.sqrt(2)
    expected = {"zero": 0, "chebyshev": 4, "euclidean": 5, "octile": octile, "manhattan": 7}
    assert estimates == pytest.approx(expected)
    assert solve(domain, state, "astar", "manhattan").status == "solved"
    assert solve(GridDomain(domain.rows, 4), state, "astar", "manhattan").status == "optimal"


@needs_reference
def test_the_movingai_scenarios():
    domain = read_map(REFERENCE / "movingai" / "arena.map")
    cases = list(read_routes(domain, [InputFile(REFERENCE / "movingai" / "arena.map.scen")])[1])
    assert len(cases) == 160
    for state, cost, *_ in cases:
        found = solve(domain, state)
        assert (found.cost, found.reopened) == (pytest.approx(cost, abs=1e-4), 0)
