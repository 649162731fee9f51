"""A user's own domain: the manual's pancakes, and classes that go wrong."""

import itertools
import re
import threading
from collections import Counter

import pytest

from pipeline.errors import InputError, StoppedError, UnfitHostError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.plugin.domain import PluginDomain
from pipeline.search.domains.registry import load_domain
from pipeline.search.methods import Method, algorithms_for
from pipeline.search.plugins import Plugins, watchdog
from pipeline.search.solver import Searcher
from tests import oracle
from tests.bench import PANCAKES
from tests.reference import needs_reference
from tests.search.algorithms.helpers import solve, solve_all, trace
from tests.search.heuristic_values import values_of

DOMAIN = PluginDomain(f"{PANCAKES}:Pancakes", Plugins([PANCAKES]))


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        path = tmp_path / "pancakes.py"
        assert old in PANCAKES.read_text()
        path.write_text(PANCAKES.read_text().replace(old, new))
        return PluginDomain(f"{path}:Pancakes", Plugins([path]))

    return edit


@needs_reference
def test_pancake_counts(edited):
    rows = oracle.published("pancake_depth_counts.csv")

    def published(size):
        return {int(r["depth"]): int(r["states"]) for r in rows if int(r["pancakes"]) == size}

    for size in range(1, 7):
        stacks = (" ".join(stack) for stack in itertools.permutations("123456"[:size]))
        found = solve_all(DOMAIN, stacks, "astar", "gap")
        assert Counter(each.cost for each in found) == published(size)

    # Flips undo themselves, so a search from the sorted stack passes every stack at its distance.
    endless = edited("stack == self.goal(stack)", "False")
    counts, state = published(7), " ".join("1234567")
    within = [
        solve(endless, state, "bfs", limits=Limits(max_cost=depth)).expanded for depth in counts
    ]
    assert within == list(itertools.accumulate(counts.values()))


def test_the_manuals_smallest_domain(tmp_path):
    page, path = (PANCAKES.parents[1] / "domains.md").read_text(), tmp_path / "countdown.py"
    path.write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    domain = PluginDomain(f"{path}:Countdown", Plugins([path]))
    for number in range(1, 20):
        halvings, subtractions = number.bit_length() - 1, number.bit_count() - 1
        assert solve(domain, str(number)).cost == halvings + subtractions


@pytest.mark.parametrize("algorithm", algorithms_for(DOMAIN))
def test_every_algorithm_runs_interpreted(algorithm):
    for state in ["1 3 2 4", "2 4 1 3", "5 1 4 2 3", "1 2 3"]:
        true, found = solve(DOMAIN, state), solve(DOMAIN, state, algorithm)
        assert true.status == "optimal"
        assert found.status == ("optimal" if algorithm == "uniform-cost" else "solved")
        shortest = algorithm in ("bfs", "iterative-deepening", "astar", "idastar")
        assert found.cost == true.cost if shortest else found.cost >= true.cost
    assert trace(DOMAIN, "2 4 1 3", algorithm, steps=2)[0].chosen.state == "2 4 1 3"


def test_sampling_and_heuristic_values():
    assert DOMAIN.sample(1, 0, 6)[2:] == DOMAIN.sample(1, 2, 6) != DOMAIN.sample(2, 2, 6)
    seen = values_of(DOMAIN, "gap", ["3 1 2"])
    assert (seen.estimates[0], seen.at_goal[0], list(seen.successors)) == (2, 0, [2, 1])


def test_only_a_given_file_runs(tmp_path):
    text, copy = DOMAIN.dumps(), tmp_path / "copy.py"
    assert "successors" not in text
    assert str(PANCAKES.parent) not in text
    with pytest.raises(UnfitHostError, match=r"was not given the plug-in pancakes\.py"):
        solve(load_domain(text), "2 1")
    copy.write_bytes(PANCAKES.read_bytes())
    plugins = Plugins([copy])
    copy.write_text("raise SystemExit")
    with pytest.raises(UnfitHostError, match="was not given"):
        solve(load_domain(text, plugins), "2 1")
    copy.write_bytes(PANCAKES.read_bytes())
    assert solve(load_domain(text, plugins), "2 1").solution == "2"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("stack[count:], 1", "stack[count:], -1", r"successors failed on \(2, 1\).*negative cost"),
        ("stack[count:], 1", "stack[count:], 1e308", "too large to add up"),
        ("stack[count:], 1", "stack[count:], 2**53 + 1", "sums are exact only below"),
        ("return sum(", "return 1e308 + sum(", "too large to add up"),
        ("range(2, len(stack) + 1):", "__import__('itertools').count(2):", "at most 100,000 moves"),
        ("yield count,", "yield 'flip it',", "not one word"),
        ("return stack\n", "return list(stack)\n", "parse failed on '2 1'.*unhashable"),
        ("def is_goal", "def solved", "needs a method named is_goal"),
        ("map(str, stack)", "map(str, sorted(stack))", "parse does not undo format"),
        ("return sum(", "return float('nan') * sum(", "heuristic_gap failed on.*not a finite"),
        ("class Pancakes:", "class Pancakes", "failed to load: SyntaxError"),
    ],
)
def test_faults_are_named(edited, old, new, message):
    with pytest.raises(InputError, match=message):
        solve(edited(old, new), "2 1", "astar")


def test_the_memory_limit_counts_the_users_own_states(tmp_path):
    path = tmp_path / "heavy.py"
    path.write_text(
        "class Heavy:\n"
        "    parse = format = str\n"
        "    def is_goal(self, state): return False\n"
        "    def successors(self, state): yield 'on', state[-1] + '.' + state.ljust(10**5), 1\n"
    )
    domain = PluginDomain(f"{path}:Heavy", Plugins([path]))
    assert solve(domain, "a", limits=Limits(max_nodes=5000, max_bytes=10**6)).limit == "memory"


def test_a_method_that_never_returns_keeps_to_the_time_limit_and_can_be_stopped(
    edited, monkeypatch
):
    monkeypatch.setattr(watchdog, "_GRACE_SECONDS", 0.02)
    domain = edited(
        "        for count in range(2", "        while True: pass\n        for count in range(2"
    )
    assert solve(domain, "2 1", limits=Limits(max_seconds=0.05)).limit == "seconds"

    stop = StopFlag()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(StoppedError):
        Searcher(domain, Method()).solve("2 1", Limits(), stop)
