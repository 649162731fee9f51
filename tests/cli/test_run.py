import json
import shutil

import pytest

from pipeline.errors import InputError
from scripts.lab.servers import wait_until
from tests import oracle
from tests.bench import PANCAKES, Bench
from tests.reference import REFERENCE, needs_reference

ROADS = "from,to,km\nS,Łódź,1\nS,B,4\nŁódź,G,10\nB,G,3\n"


def test_every_combination_is_stored_with_the_textbook_counts(either_bench):
    bench, site = either_bench, either_bench.site
    (site.folder / "boards.txt").write_text("724506831\n187432650\n")
    bench.run("label d --puzzle 3x3 --goal blank-last --from boards.txt")
    line = "run d --algorithm astar --algorithm uniform-cost --algorithm weighted-astar --weight 3 "
    line += "--heuristic misplaced --heuristic manhattan --ties low-g"
    bench.run(f"{line} --max-nodes 1000")
    assert site.value("SELECT count(*) FROM results WHERE limit_hit = 'nodes'") >= 2
    assert "astar manhattan low-g" in bench.run(line)
    columns = "experiment, status, cost, optimal_cost, expanded, below_optimal"
    assert {
        ("astar misplaced low-g", "optimal", 20, 20, 3667, 2284),
        ("astar manhattan low-g", "optimal", 20, 20, 283, 76),
        ("uniform-cost low-g", "optimal", 20, 20, 48390, 44695),
        ("weighted-astar manhattan weight=3 low-g", "solved", 20, 20, 47, None),
    } < set(site.rows(f"SELECT {columns} FROM results WHERE number = 1"))
    assert site.rows("SELECT status, count(*) FROM results WHERE number = 2 GROUP BY 1") == [
        ("unsolvable", 5)
    ]


def test_a_combination_that_makes_no_sense_queues_nothing(site, bench):
    bench.run("label d --puzzle 2x2 --all")
    for options, message in [
        ("--algorithm astar --algorithm nearest-neighbour", "does not apply to tiles; use bfs"),
        ("--algorithm bfs --heuristic manhattan", "bfs takes no heuristic; use greedy"),
        ("--algorithm astar --heuristic octile", "unknown heuristic 'octile' for tiles; use zero"),
        ("--algorithm bfs --tiles 1,2", "--tiles goes with the heuristic pdb"),
    ]:
        with pytest.raises(InputError, match=message):
            bench.run(f"run d {options}")
    assert site.value("SELECT count(*) FROM experiments") == 1


def test_each_domain_is_labelled_and_run_by_workers_with_no_files(cluster):
    cluster.worker("--concurrency 1")
    bench, sizes = (
        Bench(cluster),
        {"grid": "12x12 --connectivity 8", "graph": 40, "knapsack": 10, "tsp": 7},
    )
    for domain, size in sizes.items():
        bench.run(f"label {domain} --sample 12 --domain {domain} --size {size}")
        bench.run(f"run {domain} --algorithm uniform-cost --algorithm greedy")
        rows = cluster.rows(
            "SELECT algorithm, status, cost, optimal_cost FROM results "
            f"WHERE cost IS NOT NULL AND dataset = '{domain}'"
        )
        assert len(rows) >= 16, domain
        for algorithm, status, cost, optimal in rows:
            if algorithm == "greedy":
                assert status == "solved", domain
                assert cost <= optimal if domain == "knapsack" else cost >= optimal, domain
            else:
                assert (status, float(cost)) == ("optimal", pytest.approx(float(optimal))), domain


@needs_reference
def test_published_routes_and_knapsacks_through_the_pipeline(site, bench):
    scenarios = REFERENCE / "movingai" / "arena.map.scen"
    bench.run("label arena --map", scenarios.with_suffix(""), "--from", scenarios)
    expected = [float(line.split()[-1]) for line in scenarios.read_text().splitlines()[1:]]
    costs = "SELECT optimal_cost FROM labels WHERE dataset = '{}' ORDER BY number"
    assert [c for (c,) in site.rows(costs.format("arena"))] == pytest.approx(expected, abs=1e-4)

    optima = [list(row.values()) for row in oracle.published("knapsack/optima.csv")]
    bench.run(
        "label bags --domain knapsack", *(f"--from={REFERENCE}/knapsack/{row[0]}" for row in optima)
    )
    assert site.rows(costs.format("bags")) == [(int(row[-1]),) for row in optima]


def test_a_worker_runs_only_the_plug_in_that_its_operator_gave(cluster):
    shutil.copy(PANCAKES, cluster.folder / "pancakes.py")
    (cluster.folder / "edited.py").write_text(PANCAKES.read_text() + "# edited\n")
    stranger = cluster.worker("--concurrency 1 --plugin edited.py")
    cluster.run("label d --domain pancakes.py:Pancakes --sample 5 --detach")
    wait_until(lambda: "was not given the plug-in pancakes.py" in stranger.err)
    assert cluster.value("SELECT count(*) FROM runs") == 0
    assert "successors" not in cluster.value("SELECT definition FROM worlds")
    stranger.process.terminate()

    cluster.worker("--concurrency 1", plugins=PANCAKES)
    assert "--plugin FILE" in cluster.run("run d --algorithm astar --heuristic gap", status=2).err
    cluster.run("run d --algorithm astar --heuristic gap --plugin pancakes.py")
    cluster.wait_until_idle()
    assert cluster.rows("SELECT DISTINCT status, cost - optimal_cost FROM results") == [
        ("solved", 0)
    ]


def test_a_users_heuristic_drives_a_search_but_is_never_optimal(site):
    (site.folder / "mine.py").write_text("def h(boards):\n    return 0 * boards[:, 0]\n")
    site.run("label d --puzzle 2x3 --sample 5")
    site.run("run d --algorithm astar --heuristic mine.py:h")
    assert site.rows("SELECT DISTINCT status, cost - optimal_cost FROM results") == [("solved", 0)]


def test_solve_traces_a_graph_with_real_names(bench):
    (bench.folder / "roads.csv").write_text(ROADS)
    line = "solve 'S -> G' --graph roads.csv --directed --algorithm uniform-cost --trace"
    answer = json.loads(bench.run(f"{line} --json"))
    assert [frontier[0]["state"] for frontier in answer["trace"]] == ["S", "Łódź", "B", "G"]
    assert (answer["cost"], answer["solution"]) == (7, "S -> B -> G")
    assert "2. expand Łódź  g=1 h=0 f=1\n            B  g=4" in bench.run(line)


def test_astar_on_a_hard_board_ends_as_a_limit_on_memory(bench):
    line = "solve '1 5 9 13/2 6 10 14/3 7 11 15/4 8 12 0' --algorithm astar --heuristic manhattan"
    answer = json.loads(bench.run(f"{line} --max-memory 20MB --json"))
    assert (answer["status"], answer["limit"]) == ("limit", "memory")
    assert 40 <= answer["lower_bound"] <= 72
