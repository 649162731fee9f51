"""One backward search for many labels, against Bellman-Ford on random graphs."""

import math
import random
from collections import Counter

import pytest

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.plugin import listing
from pipeline.search.domains.plugin.domain import PluginDomain
from pipeline.search.outcome import solve_each
from pipeline.search.plugins import Plugins
from tests.bench import PANCAKES, Bench

CLASSES = """
class Graph:
    parse, format = int, str
    def __init__(self, arcs, claimed): self.arcs, self.claimed = arcs, claimed
    def is_goal(self, state): return state < 2
    def goals(self): return 0, 1
    def successors(self, state):
        return [(n, b, cost) for n, (a, b, cost) in enumerate(self.arcs) if a == state]
    def predecessors(self, state):
        return [('', a, cost) for a, b, cost in self.claimed if b == state]

class Line:
    parse, format = int, str
    def is_goal(self, state): return state == 0
    def goals(self): return [0]
    def successors(self, n): return [('down', n - 1, 1), ('up', n + 1, 1)] if n >= 0 else []
    def predecessors(self, n): return [('', m, 1) for m in (n - 1, n + 1) if m >= 0]
"""
NODES = range(12)


@pytest.fixture
def make(tmp_path):
    (path := tmp_path / "classes.py").write_text(CLASSES)

    def domain(name, vouched=None, **arguments):
        spelled = {key: repr(value) for key, value in arguments.items()}
        return PluginDomain(f"{path}:{name}", Plugins([path]), spelled, vouched)

    return domain


def labeller(domain):
    return domain.labellers[domain.exact_for_many](None, False)


def random_arcs(draw):
    return [(*draw.choices(NODES, k=2), draw.choice([0, 0.1, 0.7, 1, 3])) for _ in range(24)]


def distances(arcs):
    costs = [0 if node < 2 else math.inf for node in NODES]
    for a, b, cost in arcs * len(NODES):
        costs[a] = min(costs[a], cost + costs[b])
    return costs


def cost_of(solver, state):
    [outcome] = solve_each(solver, [str(state)])
    return {"optimal": outcome.cost, "unsolvable": math.inf}[outcome.status]


@pytest.mark.parametrize("vouched", [None, "predecessors"])
def test_labels_of_random_graphs(make, vouched):
    for draw in map(random.Random, range(25)):
        arcs = random_arcs(draw)
        solver, true = labeller(make("Graph", vouched, arcs=arcs, claimed=arcs)), distances(arcs)
        for node in draw.sample(NODES, len(NODES)):
            assert cost_of(solver, node) == pytest.approx(true[node])
        listed = make("Graph", arcs=arcs, claimed=arcs).every_state()
        assert sorted(map(int, listed)) == [node for node in NODES if true[node] < math.inf]


def test_wrong_predecessors_never_give_a_wrong_label(make):
    seen = Counter()
    for draw in map(random.Random, range(25)):
        arcs, others = random_arcs(draw), random_arcs(draw)
        repriced = [(a, b, draw.choice([0, 2])) for a, b, _ in arcs[:4]]
        claimed = draw.choice([arcs[4:], arcs + others[:2], repriced + arcs[4:]])
        solver, true = labeller(make("Graph", arcs=arcs, claimed=claimed)), distances(arcs)
        for node in NODES:
            try:
                assert cost_of(solver, node) == pytest.approx(true[node])
                seen["right"] += 1
            except InputError as error:
                seen["refused" if "predecessors" in str(error) else error] += 1
    assert seen.keys() == {"right", "refused"}


@pytest.mark.parametrize("long_way", [9, 3e12 + 1])
def test_a_shortcut_through_states_that_no_backward_search_meets(make, long_way):
    claimed = [(5, 0, long_way), (5, 4, 1), (4, 3, 1)]
    domain = make("Graph", arcs=[*claimed, (3, 0, long_way - 3)], claimed=claimed)
    with pytest.raises(InputError, match="successors leads from 5 to a goal at cost"):
        cost_of(labeller(domain), 5)
    with pytest.raises(InputError, match="disagree on the move from 3 to 0"):
        domain.every_state()


def test_vouching_still_compares_the_settled_states(make):
    claimed = [(3, 0, 5), (4, 3, 1)]
    domain = make("Graph", "predecessors", arcs=[*claimed, (3, 1, 1)], claimed=claimed)
    with pytest.raises(InputError, match="disagree on the move from 3 to 1"):
        cost_of(labeller(domain), 4)


@pytest.mark.parametrize("vouched", [None, "predecessors"])
def test_an_endless_space_is_searched_once_and_within_the_limits(make, vouched):
    solver = labeller(make("Line", vouched))
    outcomes = solve_each(solver, [str(n) for n in range(300)])
    assert [each.cost for each in outcomes] == list(range(300))
    assert sum(each.expanded for each in outcomes) < 10 * 300
    for limit, limits in {
        "nodes": Limits(max_nodes=50),
        "cost": Limits(max_cost=500),
        "seconds": Limits(max_seconds=0.01),
        "memory": Limits(max_bytes=1),
    }.items():
        [outcome] = solve_each(solver, ["1000000000"], limits)
        assert (outcome.status, outcome.limit) == ("limit", limit)
        assert outcome.lower_bound > (limits.max_cost or 0)
    assert cost_of(solver, 7) == 7


def test_an_endless_space_has_dead_ends_but_no_list(make, monkeypatch):
    assert cost_of(labeller(make("Line")), -1) == math.inf
    monkeypatch.setattr(listing, "MOST_STATES", 100)
    with pytest.raises(InputError, match="more states than the 100"):
        make("Line").every_state()


def test_a_check_of_the_whole_space_is_a_proof(site):
    bench = Bench(site, PANCAKES)
    bench.run(f"label d --domain {PANCAKES}:Pancakes --param size=4 --all")
    assert Counter(bench.column("d", "optimal_cost")) == {0: 1, 1: 3, 2: 6, 3: 11, 4: 3}
    assert set(bench.column("d", "algorithm")) == {"backward"}
    verdicts = bench.check("d", "gap", "2*gap", status=1)["heuristics"]
    assert [each["verdict"] for each in verdicts.values()] == ["proved", "refuted"]
    assert "proved admissible" in bench.run("report d")
