"""Check and report in the other domains, against figures worked out by hand or by brute force."""

import itertools
import math

import pytest

from tests.bench import PANCAKES, Bench


def reported(bench, name):
    bench.run(f"report {name} --html page.html")
    assert 'id="plot-estimates"' in (bench.folder / "page.html").read_text()
    return bench.report(name)


def test_a_graph_table_is_proved_or_refuted_on_every_place(either_site):
    bench = Bench(either_site)
    bench.write("roads.csv", "from,to,km\nS,Łódź,1\nS,B,3\nŁódź,B,1\nB,G,3\nG,Pit,1\n")
    bench.write("reopens.csv", "place,h\nS,0\nŁódź,4\nB,0\nG,0\nPit,99\n")
    bench.write("sunken.csv", "place,h\nS,0\nŁódź,0\nB,3.5\nG,-2\nPit,0\n")
    bench.write("starts.txt", "S\nŁódź\nB\nG\nPit\n")
    bench.run(
        "label d --graph roads.csv --directed --goal G --from starts.txt --workers 1",
        *("--estimates", "reopens.csv", "--estimates", "sunken.csv"),
    )
    found = bench.check("d", status=1)
    zero, reopens, sunken = found["heuristics"].values()
    assert (found["exhaustive"], zero["verdict"]) == (True, "proved")
    assert reopens["summary"] == "proved admissible; not consistent"
    edge = reopens["counterexamples"]["inconsistent_edges"]
    assert (edge["state"], edge["successor"], edge["worst"]) == ("Łódź -> G", "B", 3)
    kinds = "overestimates", "inconsistent_edges", "negative", "nonzero_goals"
    assert [sunken[kind] for kind in kinds] == [1, 1, 1, 1]
    assert found["dominance"][-1]["relation"] == "incomparable"
    # From S, the cheapest move leads to Łódź, which is right, and `reopens` prefers B.
    assert [each["percent_best_move_optimal"] for each in (zero, reopens)] == [
        100,
        pytest.approx(200 / 3),
    ]
    assert either_site.rows(
        f"SELECT verdict, {', '.join(kinds)} FROM verdicts ORDER BY heuristic"
    ) == [
        ("refuted", 0, 1, 0, 0),
        ("refuted", 1, 1, 1, 1),
        ("proved", 0, 0, 0, 0),
    ]
    assert [row["cost"] for row in reported(bench, "d")["lengths"]] == [0, 3, 4, 5]

    bench.run("run d --algorithm astar --heuristic zero --workers 1")
    assert bench.report("d")["effort"][0]["instances"] == 4
    either_site.change(
        "UPDATE runs SET status = 'unsolvable', cost = NULL, lower_bound = NULL "
        "WHERE number = 2 AND experiment_id = (SELECT max(id) FROM experiments)"
    )
    clash = bench.report("d", status=1)["contradictions"]
    assert [(run["state"], run["cost"]) for run in clash] == [
        ("Łódź -> G", "4"),
        ("Łódź -> G", None),
    ]


def test_manhattan_is_refuted_on_a_grid_with_diagonal_moves(bench):
    bench.write("map.txt", "0000\n0000\n0000\n")
    bench.write("routes.txt", "0,0 -> 0,3\n0,0 -> 2,3\n1,1 -> 1,1\n")
    bench.run("label d --map map.txt --connectivity 8 --from routes.txt --workers 1")
    found = bench.check("d", status=1)["heuristics"]
    assert [name for name in found if found[name]["verdict"] == "refuted"] == ["manhattan"]
    manhattan = found["manhattan"]
    assert manhattan["overestimates"] == 1
    assert manhattan["counterexamples"]["overestimates"]["worst"] == pytest.approx(
        4 - 2 * math.sqrt(2)
    )
    # Of each goal's 12 cells, 6 share neither its row nor its column.
    assert manhattan["beyond"]["near_goal"]["overestimates"] == 18
    assert found["octile"]["percent_exact"] == found["octile"]["percent_best_move_optimal"] == 100
    assert "  ...G\n  ..S.\n  ....\n" in bench.check("d", "manhattan", as_json=False, status=1)
    assert reported(bench, "d")["labels"][0]["count"] == 3


def test_a_bound_on_profit_errs_by_being_too_low(bench):
    bench.write("item.txt", "4 11\n10 10\n7 8\n8 2\n6 3\n")
    bench.run("label d --domain knapsack --from item.txt --workers 1")
    found = bench.check("d", "fractional", "best-ratio", "0.7*fractional", status=1)
    fractional, ratio, scaled = found["heuristics"].values()
    assert [each["mean_h"] for each in (fractional, ratio)] == [20, 44]
    assert [each["verdict"] for each in (fractional, ratio)] == ["no violation"] * 2
    assert (fractional["mean_error"], found["dominance"][0]["relation"]) == (5, "dominates")
    assert (fractional["moves_judged"], fractional["percent_best_move_optimal"]) == (1, 100)
    assert scaled["counterexamples"]["overestimates"]["worst"] == pytest.approx(15 - 14)
    # After taking 8/2 and leaving 6/3 and 10/10, the bound is exactly the 7 that can still be won.
    assert scaled["beyond"]["on_paths"]["counterexamples"]["overestimates"]["cost"] == 7
    assert reported(bench, "d")["lengths"][0]["profit"] == 15


def test_tours(bench):
    bench.run("label d --domain tsp --size 6 --sample 5 --workers 1")
    verdicts = {name: each["verdict"] for name, each in bench.check("d")["heuristics"].items()}
    assert verdicts == dict.fromkeys(["zero", "spanning-tree", "held-karp"], "no violation")
    found = bench.check("d", "spanning-tree", "2*spanning-tree", status=1)
    tree, doubled = found["heuristics"].values()
    assert (tree["verdict"], doubled["overestimates"]) == ("no violation", 5)
    assert found["beyond"] == {"near_goal": 5, "on_paths": 30}
    example = doubled["counterexamples"]["overestimates"]
    first, *others = (tuple(map(float, city.split(","))) for city in example["state"].split())
    tours = (itertools.pairwise([first, *order, first]) for order in itertools.permutations(others))
    assert example["cost"] == pytest.approx(
        min(sum(itertools.starmap(math.dist, t)) for t in tours)
    )
    assert sum(row["count"] for row in reported(bench, "d")["lengths"]) == 5


def test_a_users_own_domain(site):
    bench = Bench(site, PANCAKES)
    bench.write("stacks.txt", "3 1 2\n2 1 3\n1 2 3\n")
    bench.run("label d --from stacks.txt --workers 1 --domain", f"{PANCAKES}:Pancakes")
    guesses = bench.write("guesses.csv", "state,h\n3 1 2,2\n2 1 3,0\n")
    gap, doubled, guessed = bench.check("d", "gap", "2*gap", guesses, status=1)[
        "heuristics"
    ].values()
    assert (gap["verdict"], gap["percent_exact"], doubled["overestimates"]) == (
        "no violation",
        100,
        2,
    )
    assert (guessed["missing"], guessed["inconsistent_edges"]) == (1, 1)
    # A report runs no plug-in that it was not given, and needs none.
    assert len(reported(Bench(site), "d")["verdicts"]) == 3
