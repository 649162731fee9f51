"""Datasets of a user's permutation puzzle, from `label` to `check` and back through an export."""

import json
from collections import Counter

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.search.domains.permutation.puzzles import puzzle_named
from tests.search.domains.permutation.support import distances, played

ONE_WAY = {"goal": [0, 0, 1, 2, 3], "moves": {"a": [1, 2, 3, 4, 0], "b": [1, 2, 0, 3, 4]}}
EVEN = {"goal": [0, 1, 2, 3, 4], "moves": ONE_WAY["moves"]}
OWN = "--puzzle own.json"


def as_row(text):
    return tuple(map(int, text.split()))


def labels_of(bench, name):
    return [(as_row(state), cost) for state, cost in bench.column(name, "state, optimal_cost")]


@pytest.fixture
def definition(bench):
    return puzzle_named(bench.write("own.json", json.dumps(ONE_WAY))).definition


def test_every_sampler_gives_true_labels(bench, definition):
    truth = distances(definition)
    bench.run(f"label all {OWN} --all --optimal-moves")
    assert sorted(labels_of(bench, "all")) == sorted(truth.items())
    for state, moves in bench.column("all", "state, optimal_moves"):
        after = {m.name: truth[played(definition, as_row(state), m)] for m in definition.moves}
        assert moves.split() == [name for name in after if after[name] < truth[as_row(state)]]

    bench.run(f"label near {OWN} --within 3")
    assert dict(labels_of(bench, "near")) == {s: cost for s, cost in truth.items() if cost <= 3}
    bench.run(f"label even {OWN} --per-depth 2 --depths 1-4")
    assert Counter(cost for _, cost in labels_of(bench, "even")) == dict.fromkeys(range(1, 5), 2)
    bench.run(f"label walks {OWN} --sample 20 --walk 2")
    assert {cost for _, cost in labels_of(bench, "walks")} == {2}
    bench.run(f"label far {OWN} --sample 30 --exclude near")
    assert len({s for s, cost in labels_of(bench, "far") if truth[s] == cost > 3}) == 30


def test_a_state_may_begin_with_a_minus_sign(bench):
    assert "optimal: 1 move" in bench.run("solve '-2 -1 3' --puzzle burnt-pancake-3")


def test_a_space_that_is_too_large_is_refused_at_once(bench):
    with pytest.raises(InputError, match=r"about 8\.2e\+47 states"):
        bench.run("label d --puzzle pancake-40 --all")
    # Eleven pairs of pieces move as one, so very few of their orders are solvable.
    flips = puzzle_named("pancake-11").definition.moves
    moves = {flip.name: [*flip.sources, *(11 + n for n in flip.sources)] for flip in flips}
    bench.write("own.json", json.dumps({"goal": list(range(22)), "moves": moves}))
    with pytest.raises(InputError, match="too many states to list"):
        bench.run(f"check --all {OWN} --heuristic zero")


def test_unsolvable_states_are_rows(bench):
    bench.write("own.json", json.dumps(EVEN))
    bench.run(f"label d {OWN} --from", bench.write("in.txt", "1 0 2 3 4\n4 0 1 2 3\n"))
    assert bench.column("d", "status, solution") == [("unsolvable", None), ("optimal", "a")]


@pytest.mark.parametrize(
    ("puzzle", "endings"),
    [
        (OWN, ["csv", "npz"]),
        ("--puzzle burnt-pancake-3", ["parquet"]),
        ("--puzzle topspin-6-4 --goal any-rotation", ["jsonl"]),
    ],
)
@pytest.mark.usefixtures("definition")
def test_an_export_reads_back_with_no_options(bench, puzzle, endings):
    bench.run(f"label d {puzzle} --sample 8")
    columns = "puzzle, state, optimal_cost"
    for ending in endings:
        bench.run(f"export d d.{ending}")
        assert "0 disagreements" in bench.run(f"label {ending} --from d.{ending}")
        assert bench.column(ending, columns) == bench.column("d", columns)


def test_path_states_have_true_labels(bench, definition):
    bench.run(f"label d {OWN} --sample 8")
    bench.run("export d d.npz --paths --overlapping")
    truth, found = distances(definition), np.load(bench.folder / "d.npz")
    assert len(found["board"]) > 8
    assert [truth[tuple(row)] for row in found["board"].tolist()] == found["optimal_cost"].tolist()


@pytest.mark.usefixtures("definition")
def test_two_definitions_with_one_file_name_are_never_mixed(bench):
    bench.run(f"label old {OWN} --sample 8")
    bench.run("export old old.csv")
    bench.run(f"check --all {OWN} --heuristic zero")
    bench.write("own.json", json.dumps(EVEN))
    for options in ("--sample 2 --exclude old", "--per-depth 1 --pool old", "--from old.csv"):
        with pytest.raises(InputError, match=r"own\.json@\w+, not own\.json@"):
            bench.run(f"label new {OWN} {options}")
    bench.run(f"check --all {OWN} --heuristic zero")
    assert len(bench.site.rows("SELECT DISTINCT puzzle FROM verdicts")) == 2
    (bench.folder / "own.json").unlink()
    with pytest.raises(InputError, match="give that file as --puzzle"):
        bench.run("label new --from old.csv")


@pytest.mark.parametrize("puzzle", [["own.json"], ["topspin-6-4", "any-rotation"]])
@pytest.mark.usefixtures("definition")
def test_checks_prove_the_truth_and_find_a_single_fault(bench, monkeypatch, puzzle):
    monkeypatch.chdir(bench.folder)
    truth = distances(puzzle_named(*puzzle).definition)
    options = "--puzzle " + " --goal ".join(puzzle)
    found = json.loads(bench.run(f"check --all {options} --json --heuristic", bench.lookup(truth)))
    [verdict] = found["heuristics"].values()
    assert (found["states"], verdict["verdict"]) == (len(truth), "proved")

    bench.run(f"label d {options} --sample 3")
    faulty = truth | {max(truth, key=truth.get): 99}
    [verdict] = bench.check("d", bench.lookup(faulty), status=1)["heuristics"].values()
    assert verdict["beyond"]["near_goal"]["overestimates"] == 1
    assert bench.report("d")


def test_predictions_are_joined_by_board(bench, definition):
    truth = distances(definition)
    np.savez(bench.folder / "p.npz", board=list(truth), prediction=list(truth.values()))
    bench.run(f"label d {OWN} --all")
    assert bench.check("d", "p.npz")["heuristics"]["p.npz"]["verdict"] == "proved"
