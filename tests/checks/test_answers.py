"""Other people's solutions and lengths, against verdicts worked out by hand."""

import json
import math
import random

import pytest

from pipeline.checks.replay import Attempt, replay
from pipeline.checks.state_paths import Unreadable
from pipeline.errors import InputError
from pipeline.search.domains.grid.domain import GridDomain
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from tests.bench import PANCAKES, Bench
from tests.files.helpers import SAVED, instances

LABEL = "label d --puzzle 2x3 --goal blank-last --from"
ONE, TWO, SWAPPED = "1 2 3 4 0 5", "1 2 3 0 4 5", "2 1 3 4 5 0"
HOMEWORK = f"""name,board,length,solution
right,{TWO},2,RR
long,{TWO},4,RLRR
short,{TWO},1,R
wall,{TWO},,LRR
typo,{TWO},,RX
mirror,{TWO},,LL
numbers,{TWO},,4 5
miscounted,{TWO},3,right right
denied,{TWO},,unsolvable
knew,{SWAPPED},unsolvable,
hoped,{SWAPPED},9,
over,{TWO},8,
under,{TWO},1,
blank,{TWO},,
"""


def answers(bench, *options, status=1):
    return json.loads(bench.run("check d --heuristic zero --json", *options, status=status))[
        "answers"
    ]


def verdicts(bench, *options, status=1):
    found = answers(bench, *options, status=status)
    return {r["number"]: (r["verdict"], r["excess"]) for r in found["wrong"] + found["unmarked"]}


def test_a_homework_is_marked(either_bench):
    either_bench.run(LABEL, either_bench.write("homework.csv", HOMEWORK))
    found = answers(either_bench)
    assert [found[key] for key in ("answers", "correct", "unanswered")] == [13, 3, 1]
    assert {w["id"]: (w["verdict"], w["excess"], w["reason"]) for w in found["wrong"]} == {
        "long": ("suboptimal", 2, "2 moves longer than optimal"),
        "short": ("invalid", None, "it is not at the goal after 1 move"),
        "wall": ("invalid", None, "move 1, 'L', cannot be played there"),
        "mirror": (
            "invalid",
            None,
            "move 1, 'L', cannot be played there; it is a solution with --moves tile",
        ),
        "miscounted": ("miscounted", None, "the file gives its cost as 3"),
        "denied": ("invalid", None, "it says that there is no solution, but there is one"),
        "hoped": ("impossible", None, "the board has no solution"),
        "over": ("suboptimal", 6, "6 moves longer than optimal"),
        "under": ("impossible", None, "1 move shorter than optimal"),
    }
    assert {w["id"]: (w["verdict"], w["reason"]) for w in found["unmarked"]} == {
        "typo": ("unreadable", "in 'RX', 'X' is not a move"),
        "blank": ("unanswered", "it gives no solution and no length"),
    }
    assert "2 moves longer than optimal" in either_bench.run("check d --heuristic zero", status=1)
    assert len(either_bench.report("d")["wrong-answers"]) == 9
    [split] = either_bench.site.rows("SELECT split FROM labels WHERE number = 1")
    alike = either_bench.column("d", "split").count(*split)
    assert (part := answers(either_bench, "--split", *split))["answers"] == alike - 1
    assert part["unanswered"] == 1
    as_tiles = verdicts(either_bench, "--moves", "tile")
    assert (as_tiles[1], 6 in as_tiles, 7 in as_tiles) == (("invalid", None), False, False)


@pytest.mark.parametrize("saved", SAVED)
def test_a_column_of_moves_is_read_however_it_was_saved(bench, saved):
    content = SAVED[saved](f"board,moves\n{ONE},R\n{TWO},R L R R\n")
    (bench.folder / "a.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    bench.run(LABEL, "a.csv")
    assert verdicts(bench) == {2: ("suboptimal", 2)}


def test_columns_that_only_sound_like_solutions_are_left_alone(bench):
    bench.run(LABEL, bench.write("a.csv", f"board,moves,path\n{ONE},1,a/1.png\n{TWO},2,a/2.png\n"))
    assert answers(bench, status=0)["correct"] == 2


def test_each_file_of_a_class_is_named(bench):
    bench.write("ada.csv", f"id,board,solution\n1,{ONE},R\n")
    bench.write("bo.json", json.dumps([{"id": 1, "board": ONE, "solution": ["L", "R", "R"]}]))
    bench.run(LABEL, "ada.csv", "bo.json")
    assert [(w["file"], w["id"], w["cost"]) for w in answers(bench)["wrong"]] == [
        ("bo.json", "1", 3)
    ]
    bench.write("ada.csv", f"id,board,solution\n1,{ONE},L\n")
    for more in ([], ["bo.json", "--extend"]):
        with pytest.raises(InputError, match="the instances differ"):
            bench.run(LABEL, "ada.csv", "bo.json", *more)


def test_a_dataset_that_was_stored_without_its_solutions_continues(bench):
    bench.write("a.csv", f"board,length,solution\n{ONE},1,L\n")
    bench.run(LABEL, "a.csv", "--column", "solution=none")
    bench.site.change("UPDATE datasets SET version = '0.1.0'")
    bench.run(LABEL, "a.csv")
    assert answers(bench, status=0)["correct"] == 1


@pytest.mark.parametrize(("ending", "moves"), [("csv", "tile"), ("npz", "number")])
def test_an_export_is_all_correct_in_the_convention_that_it_states(labelled, ending, moves):
    labelled.run(f"export eight e.{ending} --moves {moves}")
    labelled.run(f"label d --from e.{ending}")
    assert labelled.site.value("SELECT count(given_solution) FROM instances") == 120
    assert answers(labelled, status=0)["correct"] == 120


def test_only_what_the_bounds_prove_is_said_of_a_limit_row(bench):
    rows = "".join(f"{TWO},{cells}\n" for cells in ("0,", "2,", ",RR", ",RLRR", ",R"))
    bench.run(LABEL, bench.write("a.csv", f"board,length,solution\n{rows}"), "--max-cost", 1)
    found = answers(bench)
    assert (found["correct"], found["undecided"]) == (1, 2)
    assert [each["verdict"] for each in found["wrong"]] == ["impossible", "invalid"]
    assert found["wrong"][0]["reason"] == "at least 2 moves shorter than optimal"


def test_answers_are_judged_even_if_nothing_is_solvable(bench):
    bench.run(LABEL, bench.write("a.csv", f"board,solution\n{SWAPPED},UL\n"))
    assert "not at the goal" in bench.run("check d --heuristic zero", status=1)


def test_routes_in_a_graph(bench):
    bench.write("g.csv", "from,to,km\nNew York,Rye,0.1\nRye,G,0.2\nNew York,G,0.5\nRye,Pit,1\n")
    paths = ["New York -> Rye -> G", "\"['New York', 'G']\"", "New York-Pit-G", "New York-Ry-G"]
    bench.write("a.csv", "from,to,path\n" + "".join(f"New York,G,{path}\n" for path in paths))
    bench.run("label d --graph g.csv --from a.csv")
    found = answers(bench)
    assert [
        (w["number"], w["excess"], w["reason"]) for w in found["wrong"] + found["unmarked"]
    ] == [
        (2, 0.2, "0.2 above the optimal cost"),
        (3, None, "no move leads to state 2, 'Pit'"),
        (4, None, "in 'New York-Ry-G', the graph has no place 'Ry'; did you mean 'Rye'?"),
    ]


def test_a_rounded_cost_is_correct_but_a_corner_cut_is_not(bench):
    bench.write("map.txt", "000\n001\n000\n")
    rows = ["2.414,se s", "2.41,", "3,S S E", "2.4,E E S", "2.7,", ",SE X"]
    bench.write("a.csv", "state,cost,solution\n" + "".join(f'"0,0 -> 2,1",{r}\n' for r in rows))
    bench.run("label d --map map.txt --connectivity 8 --from a.csv")
    assert verdicts(bench) == {
        3: ("suboptimal", pytest.approx(2 - math.sqrt(2))),
        4: ("invalid", None),
        5: ("suboptimal", pytest.approx(1.7 - math.sqrt(2))),
        6: ("unreadable", None),
    }


def test_less_profit_is_suboptimal(bench):
    bench.write("item.txt", "3 10\n10 10\n7 6\n8 4\n")
    bench.run("label bag --domain knapsack --from item.txt")
    [state] = bench.column("bag")
    rows = "".join(f'"{state}",{r}\n' for r in (",011", ",1 0 0", ",110", ",0x1", "16,", "14,"))
    bench.run(
        "label d --domain knapsack --from", bench.write("a.csv", f"state,optimal,solution\n{rows}")
    )
    found = json.loads(bench.run("check d --json", status=1))["answers"]["wrong"]
    assert [(each["verdict"], each["excess"]) for each in found] == [
        ("suboptimal", 5),
        ("invalid", None),
        ("impossible", None),
        ("suboptimal", 1),
    ]


def test_a_users_own_domain_replays_by_its_own_rules(site):
    bench = Bench(site, PANCAKES)
    bench.write("a.csv", "state\n2 1 3\n")
    bench.run("label one --from a.csv --domain", f"{PANCAKES}:Pancakes")
    [flip] = bench.column("one", "solution")
    plans = [flip, f"{flip},{flip},{flip}", "3", "flip two", "[(2, 1, 3), (1, 2, 3)]"]
    bench.write("a.csv", "state,plan\n" + "".join(f'2 1 3,"{plan}"\n' for plan in plans))
    bench.run("label d --from a.csv --domain", f"{PANCAKES}:Pancakes")
    assert verdicts(bench) == {2: ("suboptimal", 2), 3: ("invalid", None), 4: ("unreadable", None)}
    assert len(bench.report("d")["wrong-answers"]) == 2
    assert "answers" not in Bench(site).report("d")  # a report runs no code that it was not given


@pytest.mark.parametrize(
    ("problem", "state", "solutions", "cost"),
    [
        (
            {"puzzle": "2x3"},
            TWO,
            ["r r", "R R.", "Right, RIGHT", "['R', 'R']", "R->R", "[4, 5]"],
            2,
        ),
        ({"puzzle": "pancake-4"}, "3 1 2 4", ["3 2", "3,2", "(3, 2)", "3 -> 2"], 2),
        ({"puzzle": "hanoi-2"}, "1 1", ["1>2 1>4 2>4", "1->2, 1->4, 2->4"], 3),
        ({"puzzle": "cube2"}, "R U2 F'", ["F U2 R'", "F1 U2' R\N{PRIME}"], 3),
        ({"puzzle": "cube2", "metric": "quarter-turn"}, "R U2", ["U U R'", "U2 R'", "U2' R'"], 3),
        ({"domain": "tsp"}, "0,0 3,0 0,4", ["1 2 3 1", "2 3 1", "0-2-1", "[0, 1, 2, 0]"], 12),
    ],
)
def test_solutions_as_people_write_them(problem, state, solutions, cost):
    domain = make_domain(ProblemOptions(**problem))
    attempts = [Attempt(domain.parse_state(state), each, None) for each in solutions]
    assert replay(domain, attempts) == [cost] * len(solutions)
    spoilt = [each._replace(solution=text) for each in attempts[:1] for text in ("1 1 2", "?", "9")]
    assert all(isinstance(fault, str) for fault in replay(domain, spoilt))


def test_replaying_many_at_once_agrees_with_playing_each():
    domain, chance = make_domain(ProblemOptions("2x2")), random.Random(1)
    attempts = [
        Attempt(state, "".join(chance.choices("UDLR", k=chance.randint(1, 4))), None)
        for state in domain.sample(0, 0, 12) * 300
    ]
    truth = [domain.instance(each.state).replay(each.solution) for each in attempts]
    assert sum(cost is not None for cost in truth) > 30
    assert [None if isinstance(c, str) else c for c in replay(domain, attempts)] == truth


def outcomes(domain, state, solutions):
    found = replay(domain, [Attempt(state, each, None) for each in solutions])
    return [{str: "invalid", Unreadable: "unreadable"}.get(type(each), each) for each in found]


@pytest.mark.parametrize("puzzle", ["2x3", "pancake-4", "hanoi-3", "cube2"])
def test_a_path_of_states_in_any_puzzle(puzzle):
    domain = make_domain(ProblemOptions(puzzle))
    path = [domain.goal]
    while len(path) < 4:
        nearby = domain.space.write(domain.space.successors(domain.space.read(path[:1]))[2])
        path.insert(0, next(state for state in nearby if state not in path))
    forms = [" -> ".join(path), " -> ".join(path[1:]), "; ".join(path), str(path), " ".join(path)]
    spoilt = [" -> ".join(each) for each in (path[:-1], [path[0], path[0], path[-1]])]
    assert outcomes(domain, path[0], forms + spoilt) == [3] * 5 + ["invalid"] * 2


def test_boards_and_cells_as_programs_print_them():
    boards = [[1, 2, 3, 0, 4, 5], [1, 2, 3, 4, 0, 5], [1, 2, 3, 4, 5, 0]]
    forms = [boards, list(map(tuple, boards)), [[b[:3], b[3:]] for b in boards], "123405 123450"]
    assert outcomes(make_domain(ProblemOptions("2x3")), TWO, map(str, forms)) == [2] * 4
    paths = {
        "[(0, 0), (1, 0), (1, 1)]": 2,
        "1,0 1,1": 2,
        "0 0 -> 1 0 -> 1 1.": 2,
        "(0,0) (1,1)": "invalid",
        "(0,0) (0,1) (1,1)": "unreadable",  # right as x,y
        "N by east": "unreadable",
    }
    assert outcomes(GridDomain([".#", ".."]), "0,0 -> 1,1", paths) == list(paths.values())


def test_moves_that_are_not_read_do_not_pass_for_a_scramble():
    cube = make_domain(ProblemOptions("cube2"))
    assert outcomes(cube, cube.parse_state("R"), ["R R R R U U U U", "R x x x x R'"]) == [
        "invalid",
        "unreadable",
    ]


def test_a_class_is_marked_whatever_its_files_say(bench):
    silent = ["None,-1", "timeout,", "Failed: out of memory,0", "[],", ",timed out"]
    rows = [
        f"{TWO},{cells}"
        for cells in ("RR,2 moves", ",2\xa0moves", "RR,two", *silent, ",two", "R2,")
    ]
    bench.write("ada.csv", "\n".join(["board,solution,length", *rows, f"{SWAPPED},None,-1"]))
    bench.write("bo.csv", f"board,my_solution\n{SWAPPED},No solution.\n{ONE},LLL\n")
    path = [[[1, 2, 3], [4, 0, 5]], [[1, 2, 3], [4, 5, 0]]]
    bench.write("cy.json", json.dumps([{"board": ONE, "path": p} for p in (path, path[1:], None)]))
    bench.run(LABEL, "ada.csv", "bo.csv", "cy.json")

    shown = bench.run("check d", status=1)
    assert shown.split()[0] == "Answers"
    assert "manhattan" not in shown
    report = bench.report("d")
    columns = "file", "correct", "invalid", "unreadable", "unanswered"
    assert [[row[key] for key in columns] for row in report["answers"]] == [
        ["ada.csv", 3, 0, 2, 6],
        ["bo.csv", 1, 1, 0, 0],
        ["cy.json", 2, 0, 0, 1],
    ]
    listed = report["wrong-answers"] + report["unmarked-answers"]
    assert [(row["file"], row["place"]) for row in listed] == [
        ("bo.csv", "line 3"),
        *(("ada.csv", f"line {line}") for line in range(5, 13)),
        ("cy.json", "item 3"),
    ]
    assert listed[-2]["reason"].endswith("the board has no solution")


@pytest.mark.parametrize("headings", ["solution,my_solution", "solution_bfs,solution_dfs"])
def test_two_columns_of_solutions_are_a_doubt(write, headings):
    with pytest.raises(InputError, match="'solution' could be"):
        instances(write(f"board,{headings}\n{ONE},R,L\n"), puzzle="2x3", goal="blank-last")
