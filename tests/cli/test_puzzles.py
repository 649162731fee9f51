"""Tables, labels and depths of permutation puzzles, through the commands."""

import json
from collections import Counter

import pytest

from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from scripts.benchmarks.depths import LARGE, published_counts
from scripts.benchmarks.reference import REFERENCE, rows_of
from tests.reference import needs_reference
from tests.search.domains.permutation.support import distances, played

ONE_WAY = (
    '{"goal": [0, 0, 1, 2, 3, 4], "moves": {"a": [1, 2, 3, 4, 5, 0], "b": [1, 0, 2, 3, 4, 5]}}'
)


def test_a_worker_builds_a_users_table_from_the_store_alone(bench):
    path = bench.write("mine.json", ONE_WAY)
    domain = make_domain(ProblemOptions(path))
    bench.interrupt("label mine --all --tiles 0-1 --tiles 2,4 --puzzle", path)
    (bench.folder / "mine.json").unlink()
    bench.run("resume")
    truth = {" ".join(map(str, s)): cost for s, cost in distances(domain.definition).items()}
    assert dict(bench.column("mine", "state, optimal_cost")) == truth


def test_every_table_command_takes_a_puzzle(bench):
    pieces = "--puzzle cube2 --tiles 0-2 --tiles 3-5?"
    plans = json.loads(bench.run(f"pdb plan --json {pieces}"))
    assert [plan["entries"] for plan in plans] == [7 * 6 * 5 * 27, 7 * 6 * 5]
    bench.run(f"pdb build {pieces}")
    names = sorted(plan["table"] for plan in plans)
    assert [each["table"] for each in json.loads(bench.run("pdb list --json"))] == names
    assert bench.run("pdb verify").count(": ok") == 2

    spoilt = bench.site.tables / f"{names[0]}.pdb"
    spoilt.write_bytes(b"x" + spoilt.read_bytes()[1:])
    assert "DAMAGED" in bench.run("pdb verify", status=1)
    bench.run("pdb remove", names[0])
    assert not spoilt.exists()

    scores = json.loads(bench.run("pdb score --json --puzzle topspin-10-4 --sample 3 1-2 1-5"))
    assert [score["tables"] for score in scores] == ["1-5", "1-2"]


def test_the_tables_are_proved_on_a_whole_space(bench):
    out = bench.run("check --all --puzzle topspin-7-4 --tiles 1-3 --heuristic pdb")
    assert "proved" in out


@pytest.mark.parametrize(
    "puzzle", ["topspin-8-4", "burnt-pancake-4", "topspin-7-2 --goal any-rotation"]
)
def test_depths_are_those_of_breadth_first_search(bench, puzzle):
    definition = make_domain(ProblemOptions(*puzzle.split(" --goal "))).definition
    found = json.loads(bench.run(f"depths --json --puzzle {puzzle}"))
    assert dict(enumerate(found["counts"])) == Counter(distances(definition).values())
    assert found["complete"]


def test_depths_of_tiles_and_of_spaces_too_large_to_list(bench):
    whole = json.loads(bench.run("depths --json --puzzle 3x3"))["counts"]
    assert (sum(whole), len(whole), whole[-1]) == (181_440, 32, 2)
    part = json.loads(bench.run("depths --json --puzzle pancake-40 --max-depth 2"))
    assert (part["counts"], part["complete"]) == ([1, 39, 39 * 38], False)


@needs_reference
def test_published_depth_counts(bench):
    small = {
        options: c for options, c in published_counts(bench.folder).items() if sum(c) < LARGE[0]
    }
    assert len(small) > 15
    for options, counts in small.items():
        assert json.loads(bench.run(f"depths --json {options}"))["counts"] == counts, options


@needs_reference
def test_published_rings_get_their_lengths_and_paths_that_replay(bench):
    domain = make_domain(ProblemOptions("topspin-14-4"))
    bench.run("label rings --puzzle topspin-14-4 --from", REFERENCE / "topspin14.csv")
    labels = bench.column("rings", "state, optimal_cost, solution")
    assert [cost for _, cost, _ in labels] == [int(r["length"]) for r in rows_of("topspin14.csv")]
    for text, cost, solution in labels:
        state, moves = tuple(map(int, text.split())), domain.space.read_moves(solution)
        for move in moves:
            state = played(domain.definition, state, domain.definition.moves[move])
        assert (state, len(moves)) == (domain.definition.goal, cost)


def test_a_page_shows_a_puzzles_tables(bench):
    bench.run("label rings --puzzle topspin-8-4 --sample 20 --tiles 1-3")
    bench.run("report rings --html rings.html")
    assert "counted exactly" in (bench.folder / "rings.html").read_text()


def test_only_the_tables_that_a_user_names_are_used(bench):
    scores = json.loads(bench.run("pdb score --json --puzzle pancake-7 --sample 9 1-2 1-5"))
    assert [score["tables"] for score in scores] == ["1-5", "1-2"]
    assert scores[0]["nodes"] < 0.5


def test_no_search_expands_more_than_it_generates(bench):
    bench.run("label stacks --puzzle burnt-pancake-3 --all")
    assert all(expanded <= made for expanded, made in bench.column("stacks", "expanded, generated"))


def test_an_export_of_a_plug_in_says_how_to_read_it(bench):
    bench.write("own.csv", "state,domain,puzzle\n1 2,plugin,own.py:Own\n")
    assert "--domain FILE.py:CLASS" in bench.attempt("label copy --from own.csv").err


@pytest.mark.parametrize("half", [20, 40])
def test_a_puzzle_whose_pieces_fit_no_table_is_still_labelled(bench, half):
    places = list(range(2 * half))
    moves = {"turn": places[1:] + places[:1], "swap": [1, 0, *places[2:]]}
    path = bench.write("beads.json", json.dumps({"goal": [0] * half + [1] * half, "moves": moves}))
    bench.run("label beads --within 6 --puzzle", path)
    truth = distances(make_domain(ProblemOptions(path)).definition, deepest=6)
    labels = bench.column("beads", "state, optimal_cost")
    assert {tuple(map(int, state.split())): cost for state, cost in labels} == truth
