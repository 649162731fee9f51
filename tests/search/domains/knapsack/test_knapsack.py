"""Knapsacks against enumeration and published optima."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.search.control import Limits
from pipeline.search.domains.knapsack.domain import KnapsackDomain
from pipeline.search.domains.knapsack.notation import to_state
from tests import oracle
from tests.files.helpers import instances
from tests.reference import REFERENCE, needs_reference
from tests.search.algorithms.helpers import quick, solve
from tests.search.heuristic_values import values_of

DOMAIN = KnapsackDomain(12)
ITEMS = [(10, 10), (7, 8), (8, 2), (6, 3)]


def test_the_textbook_knapsack():
    state = to_state(11, ITEMS)
    found = solve(DOMAIN, state)
    assert (found.status, found.cost, found.solution) == ("optimal", 15, "0110")
    assert DOMAIN.draw(state, found.solution).split()[-5:] == ["total", "15", "10", "of", "11"]
    assert values_of(DOMAIN, "fractional", [state]).estimates[0] == 20


@pytest.mark.parametrize(
    ("packed", "bound"),
    [("0000", 44), ("0001", 32), ("0010", 18), ("0100", 12)]
    + [(full, 0) for full in ("0011", "0101", "0110", "1000")],
)
def test_the_best_ratio_bound_on_what_is_left(packed, bound):
    left = [item for item, bit in zip(ITEMS, packed, strict=True) if bit == "0"]
    room = 11 - sum(weight for profit, weight in ITEMS if (profit, weight) not in left)
    assert values_of(DOMAIN, "best-ratio", [to_state(room, left)]).estimates[0] == bound


@quick
@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, 12)), min_size=1, max_size=8),
    st.integers(0, 40),
)
def test_exact_algorithms_and_bounds_agree_with_enumeration(items, capacity):
    subsets = (s for size in range(9) for s in itertools.combinations(items, size))
    true = max(sum(p for p, _ in s) for s in subsets if sum(w for _, w in s) <= capacity)
    state = to_state(capacity, items)
    for method in [(), ("astar", "best-ratio"), ("idastar", "fractional")]:
        found = solve(DOMAIN, state, *method)
        assert (found.status, found.cost) == ("optimal", true)
        halted = solve(DOMAIN, state, *method, limits=Limits(max_nodes=4))
        assert halted.status == "optimal" or halted.lower_bound <= true
        assert halted.upper_bound >= true
    for heuristic in ("best-ratio", "fractional"):
        seen = values_of(DOMAIN, heuristic, [state])
        assert (seen.sign, seen.at_goal[0]) == (-1, 0)
        assert seen.estimates[0] + 1e-9 >= max(true, *(seen.costs + seen.successors))


@quick
@given(
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 12)), min_size=1, max_size=6),
    st.integers(0, 30),
)
def test_decimals_add_up_exactly(items, capacity):
    subsets = (s for size in range(7) for s in itertools.combinations(items, size))
    true = max(sum(p for p, _ in s) for s in subsets if sum(w for _, w in s) <= capacity) / 100
    state = f"{capacity / 10}: " + " ".join(f"{p / 100}/{w / 10}" for p, w in items)
    assert solve(DOMAIN, state).cost == true
    assert solve(DOMAIN, state, limits=Limits(max_nodes=3)).upper_bound >= true
    seen = values_of(DOMAIN, "fractional", [DOMAIN.parse_state(state)])
    assert sum(p for p, _ in items) / 100 >= seen.estimates[0] >= true - 1e-9


def test_annealing_packs_nearly_as_well_as_possible():
    for state in DOMAIN.sample(0, 0, 10):
        found, true = solve(DOMAIN, state, "annealing"), solve(DOMAIN, state).cost
        assert found.status == "solved"
        assert 0.95 * true <= found.cost <= true


@needs_reference
def test_the_published_optima():
    for row in oracle.published("knapsack/optima.csv"):
        ((state, expected, *_),) = instances(
            REFERENCE / "knapsack" / row["file"], domain="knapsack"
        )
        assert solve(DOMAIN, state).cost == int(row["optimum"])
        assert expected == (int(row["optimum"]) if row["file"].startswith("knapPI") else None)
