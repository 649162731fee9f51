"""Parameters for a user's class, and labels on the user's word."""

import csv
import json

import pytest

from pipeline.errors import HstarError, InputError
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.plugin import parameters
from pipeline.search.domains.registry import load_domain, make_domain
from pipeline.search.plugins import Plugins, pin
from tests.bench import PANCAKES, Bench

DOMAIN = f"{PANCAKES}:Pancakes"
DETOUR = """
class Detour:
    parse = format = str
    def __init__(self, h): self.h = h
    def is_goal(self, state): return state in 'yz'
    def successors(self, state):
        return {'a': [('b', 'b', 1), ('y', 'y', 1)], 'b': [('z', 'z', 1)]}.get(state, [])
    def heuristic_h(self, state): return self.h.get(state, 0)
"""


def made(*param, **more):
    return make_domain(ProblemOptions(domain=DOMAIN, param=param, **more), 0, Plugins([PANCAKES]))


def test_parameters_are_part_of_the_problem():
    assert made().dumps() == json.dumps({"domain": "plugin", "source": str(pin(DOMAIN))})
    assert made("size=9").dumps() == made(" size = 0x9").dumps() != made("size=8").dumps()
    stored = load_domain(made("size=9").dumps(), Plugins([PANCAKES]))
    assert stored.puzzle == "pancakes.py:Pancakes(size=9)"
    assert len(stored.sample(0, 0, 1)[0].split()) == 9
    given = parameters.read(["b=half-turn", "a=(1, [2.5, None], {'k': 'x=y'})"])
    assert [*parameters.values(given).values()] == [(1, [2.5, None], {"k": "x=y"}), "half-turn"]


@pytest.mark.parametrize(
    ("param", "message"),
    [
        (["9"], "takes NAME=VALUE"),
        (["size=1", "size=2"], "given twice"),
        *(([f"size={v}"], "not a plain value") for v in ("int(9)", "{1}", "1e999", "false", "")),
        (["size=" + "[" * 900], "not a plain value"),
        (["sise=9"], r"Pancakes\(sise=9\) raised TypeError.*'sise'"),
    ],
)
def test_wrong_parameters_are_refused(param, message):
    with pytest.raises(InputError, match=message):
        made(*param).sample(0, 0, 1)


def test_vouched_labels_say_so(site):
    bench, label = Bench(site, PANCAKES), f"--domain {DOMAIN} --param size=5 --sample 8"
    assert "your word" not in bench.run(f"label proved {label}")
    assert "you vouched for gap" in bench.run(f"label d {label} --vouch gap")
    assert bench.column("d", "optimal_cost") == bench.column("proved", "optimal_cost")
    assert set(bench.column("d", "status, algorithm, heuristic")) == {("optimal", "astar", "gap")}
    bench.run("export d out.csv")
    with (site.folder / "out.csv").open() as file:
        rows = csv.DictReader(file)
        assert {row["vouched_for"] for row in rows} == {"gap"}
        assert rows.fieldnames.count("vouched_for") == 1
    assert "you vouched for gap" in bench.check("d", "gap", as_json=False)
    bench.run("run d --algorithm astar --heuristic gap")
    assert ("solved",) in site.rows("SELECT status FROM results WHERE dataset = 'd'")
    with pytest.raises(InputError, match="--vouch gap, not none"):
        bench.run(f"label d {label}")
    with pytest.raises(InputError, match="no 'gaps' to vouch for; use gap or predecessors"):
        bench.run(f"label e {label} --vouch gaps")


@pytest.mark.parametrize(
    ("estimates", "message"),
    [({"a": 2}, "2 for a, from which a path costs 1"), ({"y": 5}, "5 for y, which is a goal")],
)
def test_evidence_against_the_users_word_leaves_no_label(bench, estimates, message):
    domain = ["--domain", bench.write("detour.py", DETOUR) + ":Detour", "--vouch=h"]
    domain.append(f"--param=h={estimates}")
    with pytest.raises(InputError, match=message):
        bench.run("solve a", *domain)
    with pytest.raises(HstarError, match="1 job failed"):
        bench.run("label d --from", bench.write("states.txt", "a\nb\n"), *domain)
    assert bench.column("d", "status") == ["pending", "optimal"]
