"""Checks of labelled boards: what a sample, a bound and a stored answer may be taken to show."""

from collections import Counter
from pathlib import Path

import pytest

from pipeline.errors import InputError
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.formulas import parse
from tests import oracle
from tests.bench import FUNCTIONS

GOAL = (1, 2, 3, 4, 5, 6, 7, 8, 0)


def test_only_a_complete_space_is_a_proof(labelled):
    sample = labelled.check("eight", "manhattan", "zero", as_json=False)
    assert "no violation in 120 boards" in sample
    assert "proved" not in sample
    assert "proved admissible and consistent" in labelled.check("six", "manhattan", as_json=False)
    assert labelled.site.rows("SELECT dataset, verdict, states FROM verdicts ORDER BY 1") == [
        *[("eight", "no violation", 120)] * 2,
        ("six", "proved", 360),
    ]


def test_as_many_rows_as_states_is_not_the_space_if_one_repeats(labelled):
    own = "dataset_id = (SELECT id FROM datasets WHERE name = 'six')"
    second = f"(SELECT state FROM instances WHERE {own} AND number = 2)"
    labelled.site.change(f"UPDATE instances SET state = {second} WHERE {own} AND number = 1")
    assert labelled.check("six", "zero")["exhaustive"] is False


def test_faults_beyond_the_sample_are_found_and_counted_apart(labelled):
    truth = oracle.distances(GOAL, 3)
    rows = labelled.site.rows("SELECT state, solution FROM labels WHERE dataset = 'eight'")
    visits = Counter(
        oracle.replay(oracle.board_of(state), 3, path[:moves])
        for state, path in rows
        for moves in range(1, len(path) + 1)
    )
    passed = next(board for board in visits if truth[board] == 25)
    near = next(board for board in truth if truth[board] == 12 and board not in visits)
    name = labelled.lookup({passed: 26, near: 13})
    found = labelled.check("eight", name, status=1)["heuristics"][name]
    assert (found["verdict"], found["overestimates"], found["inconsistent_edges"]) == (
        "refuted",
        0,
        0,
    )
    assert [each["overestimates"] for each in found["beyond"].values()] == [1, visits[passed]]
    for region, guilty in (("near_goal", near), ("on_paths", passed)):
        example = found["beyond"][region]["counterexamples"]["overestimates"]
        assert oracle.board_of(example["state"]) == guilty
        assert oracle.replay(guilty, 3, example["path"]) == GOAL
        assert len(example["path"]) == example["cost"] == truth[guilty]
    assert labelled.site.rows("SELECT verdict, overestimates FROM verdicts") == [("refuted", 0)]
    assert labelled.check("eight", labelled.lookup({passed: 26}), paths=0)["states"] == 120


def test_a_limit_proves_nothing_above_its_bound_but_any_path_convicts(bench):
    bench.write("boards.txt", "867254301\n187432650\n123456708\n")
    label = "label d --puzzle 3x3 --goal blank-last --from boards.txt --tiles 1-4 --workers 1"
    bench.run(f"{label} --max-cost 10")
    bound, hardest = bench.site.value("SELECT lower_bound FROM labels"), (8, 6, 7, 2, 5, 4, 3, 0, 1)

    def judged(value):
        name = bench.lookup({hardest: value})
        found = bench.check("d", name, status=1)  # so lone a peak is never consistent
        assert (found["states"], found["left_out"], found["undecided"]) == (2, 1, 1)
        return [found["heuristics"][name][key] for key in ("undecided", "overestimates")]

    assert [judged(bound), judged(bound + 1), judged(200)] == [[0, 0], [1, 0], [1, 0]]
    bench.run("run d --algorithm weighted-astar --weight 3 --heuristic manhattan --ties low-g")
    assert [judged(200), judged(39)] == [[0, 1], [1, 0]]
    assert "no violation in 1 board; 1 undecided" in bench.check(
        "d", bench.write("all.csv", f"state,h\n867254301,{bound + 1}\n123456708,1"), as_json=False
    )


def test_the_best_move_is_judged_on_a_space_too_large_to_search(bench):
    goal = (*range(1, 12), 0)
    truth = oracle.distances(goal, 4, deepest=9)
    boards = [board for board, cost in truth.items() if cost == 8][:30]
    bench.write("boards.txt", "\n".join(" ".join(map(str, board)) for board in boards))
    tiles = "--tiles 1-4 --tiles 5-8 --tiles 9-11"
    bench.run(f"label d --puzzle 3x4 --goal blank-last --from boards.txt {tiles} --workers 1")
    zero, pdb = bench.check("d", "zero", "pdb")["heuristics"].values()
    shares = []
    for board in boards:
        children = list(filter(None, (oracle.move(board, 4, letter) for letter in "UDLR")))
        shares.append(sum(truth[child] == 7 for child in children) / len(children))
    assert zero["moves_judged"] == 30
    assert zero["percent_best_move_optimal"] == pytest.approx(100 * sum(shares) / 30)
    assert pdb["percent_best_move_optimal"] > zero["percent_best_move_optimal"]
    assert bench.site.value("SELECT patterns FROM checks") == "1,2,3,4 5,6,7,8 9,10,11"


def test_combinations_are_computed_and_stored_for_sql(labelled):
    mine = f"{FUNCTIONS}:manhattan"
    formulas = {
        "manhattan": lambda a, b: a,
        "misplaced": lambda a, b: b,
        mine: lambda a, b: a,
        "max(zero, misplaced)": lambda a, b: b,
        "sum(manhattan,misplaced)": lambda a, b: a + b,
        "manhattan + 2*misplaced": lambda a, b: a + 2 * b,
        "(manhattan+misplaced) * 0.25": lambda a, b: (a + b) / 4,
        f"max(.5*{mine}, misplaced)": lambda a, b: max(a / 2, b),
        "-1*misplaced": lambda a, b: -b,
    }
    found = labelled.check("eight", *formulas, status=1, paths=0)
    rows = labelled.site.rows("SELECT state, heuristic, estimate FROM estimates")
    assert len(rows) == 120 * len(formulas)
    names = {typed: parse(TileDomain("3x3"), typed).name for typed in formulas}
    named = {names[typed]: value for typed, value in formulas.items()}
    for state, name, estimate in rows:
        tiles = [(cell, tile - 1) for cell, tile in enumerate(oracle.board_of(state)) if tile]
        steps = [abs(a // 3 - b // 3) + abs(a % 3 - b % 3) for a, b in tiles]
        assert estimate == named[name](sum(steps), sum(map(bool, steps)))
    pairs = {
        (names[pair["a"]], names[pair["b"]], pair["greater"], pair["equal"], pair["less"])
        for pair in found["dominance"]
    }
    assert pairs < set(labelled.site.rows("SELECT a, b, greater, equal, less FROM dominance"))


def test_an_edited_function_or_new_weights_are_checked_afresh(labelled):
    def verdict(status):
        labelled.check("six", name, status=status)
        return labelled.site.rows("SELECT DISTINCT estimate FROM estimates")

    weights = labelled.write("weights", "0")
    source = "def h(boards):\n  print('this must not spoil the JSON')\n"
    source += f"  return [float(open({weights!r}).read()) + OFFSET] * len(boards)\n"
    name = labelled.write("net.py", source + "OFFSET = 0") + ":h"
    assert verdict(0) == [(0,)]
    assert "stored by an earlier check" in labelled.attempt("check six --heuristic", name).err
    labelled.write("net.py", source + "OFFSET = 1")
    assert verdict(1) == [(1,)]
    Path(weights).write_text("5")
    assert verdict(1) == [(6,)]
    assert labelled.site.value("SELECT count(*) FROM checks") == 1


@pytest.mark.parametrize(
    ("heuristic", "message"),
    [
        (f"{FUNCTIONS}:raises", "raised KeyError: 'no such weight' on board 1 2 3 4 5 6 7 0 8"),
        (f"{FUNCTIONS}:not_a_number", "returned NaN on board 1 2 3 4 5 6 7 0 8"),
        (f"{FUNCTIONS}:wrong_shape", r"returned shape \(1, 2\) in place of \(1,\) on board \d"),
        (f"{FUNCTIONS}:absent", "no class or function named absent"),
        ("max(manhattan,octile)", "unknown heuristic 'octile' for tiles; use zero"),
        ("max()", "unknown heuristic ''"),
        ("absent.csv", "absent.csv: No such file"),
        ("(" * 99 + "zero" + ")" * 99, "nested at most"),
    ],
    ids=range(8),
)
def test_a_bad_heuristic_gets_a_message_and_no_verdict(labelled, heuristic, message):
    with pytest.raises(InputError, match=message):
        labelled.run("check eight --workers 1 --heuristic", heuristic)
    assert labelled.site.rows("SELECT * FROM verdicts") == []


def test_runs_that_disagree_fail_the_check_and_the_report(labelled):
    astar = "(SELECT id FROM experiments WHERE name = 'astar manhattan')"
    labelled.site.change(
        f"UPDATE runs SET cost = cost + 2 WHERE experiment_id = {astar} AND number = 7"
    )
    assert labelled.check("eight", "zero", status=1)["contradictions"] == 1
    assert {run["number"] for run in labelled.report("eight", status=1)["contradictions"]} == {7}
    assert "ERROR: runs disagree" in labelled.run("report eight", status=1).splitlines()[2]
