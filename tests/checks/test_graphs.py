"""A heuristic on every place of a graph, with no file of routes."""

import json
import random

import pytest

from pipeline.errors import InputError

GRAPH = "--graph roads.csv --directed --goal p0"


def test_a_whole_graph_is_checked_as_brute_force_would(either_bench):
    bench, chance, places = either_bench, random.Random(3), range(40)
    arcs = {(a, chance.choice(places)): chance.randint(100, 900) for a in [*places, *places]}
    arcs = {(a, b): cost for (a, b), cost in arcs.items() if a != b}
    arcs |= {(1, 0): 5, (2, 40): 1, (40, 41): 1}  # the last two lead nowhere
    truth = {0: 0}
    for _ in places:
        for (a, b), cost in arcs.items():
            if b in truth:
                truth[a] = min(truth.get(a, 10**9), truth[b] + cost)
    every = sorted({place for arc in arcs for place in arc})
    exact = {place: truth.get(place, 10**6) for place in every}
    tables = {
        "exact": exact,
        "noisy": {place: h + chance.randint(-99, 99) for place, h in exact.items()},
        "steep": exact | {41: 10**6 - 2},
    }
    bench.write(
        "roads.csv", "from,to,km\n" + "".join(f"p{a},p{b},{c}\n" for (a, b), c in arcs.items())
    )
    for name, h in tables.items():
        bench.write(f"{name}.csv", "place,h\n" + "".join(f"p{p},{h[p]}\n" for p in every))

    estimates = [f"--estimates={name}.csv" for name in tables]
    found = json.loads(bench.run(f"check {GRAPH} --all --json", *estimates, status=1))
    assert (found["states"], found["exhaustive"]) == (len(every), True)
    for name, h in tables.items():
        counts = found["heuristics"][name]
        assert counts["overestimates"] == sum(h[p] > cost for p, cost in truth.items())
        assert counts["inconsistent_edges"] == sum(h[a] > c + h[b] for (a, b), c in arcs.items())
    exactly, steep = found["heuristics"]["exact"], found["heuristics"]["steep"]
    assert (exactly["verdict"], exactly["percent_best_move_optimal"]) == ("proved", 100)
    assert exactly["by_depth"][-1]["depth"] == pytest.approx(max(truth.values()), rel=0.1)
    edge = steep["counterexamples"]["inconsistent_edges"]
    assert (edge["state"], edge["path"]) == ("p40 -> p0", None)

    bench.run(f"label d {GRAPH} --all --estimates exact.csv")
    assert bench.check("d")["heuristics"]["exact"]["verdict"] == "proved"


def test_a_file_of_predictions_is_proved_on_a_graph(bench):
    bench.write("roads.csv", "from,to,km\np2,p1,1.5\np1,p0,2\n")
    bench.write("h.csv", "place,mine,theirs\np0,0,0\np1,2,2\np2,3.5,4\n")
    line = f"check {GRAPH} --heuristic h.csv --column state=place --column"
    assert "proved admissible and consistent" in bench.run(line, "prediction=mine")
    assert "path: p2 -> p1 -> p0" in bench.run(line, "prediction=theirs", status=1)
    with pytest.raises(InputError, match="give --goal PLACE"):
        bench.run("check --graph roads.csv")
