"""Rubik's cube from the shell, with the smallest table, against a cube of plain stickers."""

import json
import random
from functools import cache

import pytest

from pipeline.search.control import Limits
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation.cosets.databases import CUBE_LADDER
from pipeline.search.domains.permutation.puzzles import puzzle_named
from pipeline.search.domains.registry import make_domain
from pipeline.search.tables import Workload
from scripts.benchmarks.reference import rows_of
from scripts.lab.cube import FACES, QUARTERS, SOLVED, cost, turned, undoing
from scripts.lab.site import Site
from tests.bench import Bench
from tests.reference import needs_reference

METRICS = ["half-turn", "quarter-turn"]
SMALL = "--puzzle cube3 --tiles 21MB"
SUPERFLIP = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"


@pytest.fixture
def bench(tmp_path, shared_tables):
    with Site(tmp_path, tables=shared_tables) as site:
        yield Bench(site)


def moves_of(metric):
    return [face + end for face in FACES for end in QUARTERS if cost(face + end, metric) == 1]


def ball(start, radius, metric):
    found, queue = {start: 0}, [start]
    for cube in queue:
        for move in moves_of(metric) * (found[cube] < radius):
            if (child := turned(cube, move)) not in found:
                found[child] = found[cube] + 1
                queue.append(child)
    return found


@cache
def near_the_goal(metric):
    return ball(SOLVED, 3, metric)


def with_swaps(cube, *pairs):
    stickers = list(cube)
    for a, b in pairs:
        stickers[a], stickers[b] = stickers[b], stickers[a]
    return "".join(stickers)


def label(bench, scrambles, options):
    bench.run(f"label d {SMALL} {options} --from", bench.write("cubes.txt", "\n".join(scrambles)))
    return bench.column("d", "state, optimal_cost, solution")


@pytest.mark.parametrize("metric", METRICS)
def test_labels_are_shortest_and_solve_the_stickers(bench, metric):
    rng, near = random.Random(0), near_the_goal(metric)
    scrambles = [" ".join(rng.choices(moves_of(metric), k=n)) for n in [*range(1, 15), 5, 5, 5]]
    rows = label(bench, scrambles, f"--metric {metric}")
    for scramble, (state, found, solution) in zip(scrambles, rows, strict=True):
        assert state == turned(SOLVED, scramble)
        assert turned(state, solution) == SOLVED
        assert found == cost(solution, metric) <= cost(scramble, metric)
        meetings = [
            far + near[cube] for cube, far in ball(state, 2, metric).items() if cube in near
        ]
        assert found == min(meetings) if meetings else found > 5


@needs_reference
def test_published_cubes_are_shared_out_and_get_their_lengths(bench, replace):
    replace("pipeline.search.domains.permutation.cosets.solver.CosetSolver.hard_nodes", 2_000_000)
    rows = rows_of("cubes/chen500_half_turn.csv")[:2]
    for row, (state, found, solution) in zip(
        rows, label(bench, [row["scramble"] for row in rows], ""), strict=True
    ):
        assert found == int(row["length"]) == 15
        assert turned(state, solution) == SOLVED
    assert bench.site.value("SELECT count(*) FROM jobs WHERE parent_id IS NOT NULL") >= 2


@needs_reference
@pytest.mark.parametrize("metric", METRICS)
def test_the_first_depths_are_as_published(bench, metric):
    counts = json.loads(bench.run(f"depths --puzzle cube3 --metric {metric} --max-depth 4 --json"))
    rows = [list(row.values()) for row in rows_of("puzzle_depth_counts.csv")]
    assert counts["counts"] == [int(row[3]) for row in rows if row[:2] == ["cube3", metric]][:5]


def test_a_limit_in_quarter_turns_proves_the_next_bound_of_that_parity(bench):
    line = f"solve {SMALL} --metric quarter-turn --max-cost 12 --json"
    found = json.loads(bench.run(line, SUPERFLIP))
    assert (found["lower_bound"], found["expanded"] > 0) == (14, True)


def test_the_general_solver_and_the_generic_search_agree(bench):
    line, scramble = "solve --puzzle cube3 --json", "R U2 F' L D B2 R'"
    ways = "", "--tiles corners:0-3 --tiles edges:0-3", "--tiles 21mb --algorithm astar"
    assert [json.loads(bench.run(f"{line} {way}", scramble))["cost"] for way in ways] == [7] * 3


TWISTED, FLIPPED = [(8, 9), (8, 20)], [(5, 10)]
SWAPPED = [(5, 7), (10, 19)]


@pytest.mark.parametrize(
    ("swaps", "reason"),
    [
        (TWISTED, "it has a twisted corner"),
        (FLIPPED, "it has a flipped edge"),
        (SWAPPED, "it has two swapped pieces"),
        (TWISTED + FLIPPED + SWAPPED, "it has a twisted corner, a flipped edge and two swapped"),
    ],
)
def test_an_impossible_cube_is_unsolvable_with_its_reason(bench, swaps, reason):
    cube = turned(with_swaps(SOLVED, *swaps), "R U F2 L'")
    assert f"unsolvable: {reason}" in bench.run("solve --puzzle cube3", cube)
    assert json.loads(bench.run("solve --puzzle cube3 --json", cube))["reason"].startswith(reason)


def test_label_tells_why_cubes_are_unsolvable(bench):
    cubes = bench.write("cubes.txt", f"R U\n{with_swaps(SOLVED, *FLIPPED)}\n")
    result = bench.attempt(f"label d {SMALL} --from", cubes)
    assert "number 2 is unsolvable: it has a flipped edge" in result.err
    assert bench.column("d", "status") == ["optimal", "unsolvable"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOLVED[:-1], "54 facelets, not 53"),
        (with_swaps(SOLVED, (4, 13)), "the centres read RUFDLB"),
        (with_swaps(SOLVED, (8, 9)), "the facelets at URF read RUF"),
        (with_swaps(SOLVED, (5, 12)), "no cube can show"),
        ("R U Q", "'Q' is not a move"),
    ],
)
def test_a_malformed_cube_is_an_input_error(bench, text, message):
    result = bench.attempt("solve --puzzle cube3", text)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("text", "scramble"),
    [
        ("x U", "U"),  # the faces keep their names, and the colours follow the centres
        ("Rw", "L"),
        ("u' M2", "U' R2 L2"),
        ("S E", "R' L U D'"),
        (turned(SOLVED, "R U").translate(str.maketrans(FACES, "wrgyob")), "R U"),
        (" ".join(turned(SOLVED, "R U").translate(str.maketrans(FACES, "012345"))), "R U"),
        ("12. (R U\N{ACUTE ACCENT})2 (F) // and (B)", "R U' R U' F"),
    ],
)
def test_a_cube_may_be_given_as_cubers_write_it(text, scramble):
    notation = puzzle_named("cube3").notation
    assert notation.parse(text).tolist() == notation.parse(scramble).tolist()


def test_a_split_holds_all_48_images_of_a_cube_and_their_inverses(bench):
    def images(scramble):
        mirrored = " ".join(
            undoing(m.translate(str.maketrans("RL", "LR"))) for m in scramble.split()
        )
        found = [scramble, mirrored, undoing(scramble)]
        turnings = [str.maketrans("RFLB", "FLBR"), str.maketrans("UFDB", "FDBU")]
        return found + [scramble.translate(turning) for turning in turnings]

    families = []
    for first in ("R U2 F' L D", "R U F2 D' B", "F2 L U' B D2", "D R' B U L2", "B U' R2 F L"):
        family = [first]
        for scramble in family:
            family += [each for each in dict.fromkeys(images(scramble)) if each not in family]
        families.append(family)
    assert list(map(len, families)) == [96] * 5
    label(bench, [each for family in families for each in family], "")
    splits = bench.column("d", "split")
    by_family = [set(splits[first : first + 96]) for first in range(0, 480, 96)]
    assert list(map(len, by_family)) == [1] * 5
    assert len(set(splits)) > 1


def test_the_plan_shows_the_ladder_and_what_each_rung_gives(bench, replace):
    replace("pipeline.host.free_memory", lambda: 4_000_000_000)
    plans = json.loads(bench.run("pdb plan --puzzle cube3 --workers 2 --json"))
    assert [plan["tiles"] for plan in plans] == list(CUBE_LADDER)
    assert [plan["tiles"] for plan in plans if plan["chosen"]] == ["2.6GB"]
    rates = [plan["solved_per_hour"] for plan in plans]
    assert rates == sorted(set(rates))
    assert "labels an hour" in bench.run("pdb plan --puzzle cube3")

    korf = json.loads(bench.run("pdb plan --puzzle cube3 --tiles korf --json"))
    assert [plan["entries"] for plan in korf] == [3 * 88_179_840, 42_577_920, 42_577_920]
    assert "use 21MB, 320MB" in bench.attempt("pdb plan --puzzle cube3 --tiles 3GB").err


def test_the_work_chooses_the_rung():
    domain = make_domain(ProblemOptions("cube3"))

    def best(*arguments, **keywords):
        return next(domain.pattern_databases().defaults(Workload(*arguments, **keywords))).described

    assert [best(1), best(30), best(1_000_000)] == ["320MB", "2.6GB", "180GB"]
    assert best(1000, limits=Limits(max_nodes=1000)) == "21MB"
    assert best(1000, lambda: [domain.parse_state("R U2 F' L D B2 R' U F")]) == "21MB"
