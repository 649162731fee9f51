"""Heuristics that name their tables, and tables' histograms, against plain searches."""

import json
import re
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.jobs.naming import named_heuristics
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.formulas import parse
from pipeline.search.histograms import histogram_of
from pipeline.search.tables import Unattended, by_heuristic
from pipeline.tables.choice import stored_tables
from scripts.benchmarks import classic
from tests import oracle
from tests.search.domains.permutation.support import distances

GOAL = (1, 2, 3, 4, 5, 6, 7, 8, 0)


def domain_of(puzzle):
    return make_domain(ProblemOptions(puzzle=puzzle))


def added_up(board, *groups):
    return sum(TILE_TABLES[tiles][oracle.blur(board, tiles)] for tiles in groups)


def with_reflection(board, *groups):
    transposed = [board[cell % 3 * 3 + cell // 3] for cell in range(9)]
    reflected = [tile and (tile - 1) % 3 * 3 + (tile - 1) // 3 + 1 for tile in transposed]
    return max(added_up(board, *groups), added_up(reflected, *groups))


ROWS, COLUMNS = [(1, 2, 3), (4, 5, 6, 7)], [(1, 4, 7), (2, 5, 8)]
TILE_TABLES = {
    tiles: oracle.pattern_distances(GOAL, 3, tiles) for tiles in [*ROWS, *COLUMNS, (3, 6)]
}


@pytest.mark.parametrize(
    ("puzzle", "text", "name"),
    [
        ("4x4", "pdb( 15,8-14 / 1,2,3,4,5,6,7 )", "pdb(1-7/8-15)"),
        ("4x4", "pdb-unreflected (10,12-15/2,1,5)", "pdb-unreflected(1,2,5/10,12-15)"),
        (
            "4x4",
            "max(pdb(7,8), pdb-unreflected, pdb(6-9))",
            "max(pdb(6-9),pdb(7,8),pdb-unreflected)",
        ),
        ("hanoi-12", "pdb(12,11,3-10/1,2)", "pdb(1-2/3-12)"),
        ("topspin-12-4", "pdb(10-12/3,2,1/3-5)", "pdb(1-3/3-5/10-12)"),
        ("cube2", "0.5*pdb(0-2?)+0.5*pdb(3)", "sum(0.5*pdb(0-2?),0.5*pdb(3))"),
    ],
)
def test_a_partition_has_one_name_and_is_admissible(puzzle, text, name):
    formula = parse(domain := domain_of(puzzle), text)
    assert formula.name == parse(domain, formula.identity).identity == name
    assert formula.is_admissible(domain)
    assert not parse(domain, f"{text} + {text}").is_admissible(domain)


@pytest.mark.parametrize(
    ("puzzle", "text", "message"),
    [
        ("4x4", "pdb(1-5/5-9)", "overlap in tile 5"),
        ("4x4", "pdb(7-8)", r"not its size, as in pdb\(1-7/8-15\)"),
        ("4x4", "pdb(6-6-3)", r"as in pdb\(1-6/7-12/13-15\)"),
        ("4x4", "pdb(1-5/)", "1 to 8 tiles, not 0"),
        ("4x4", "pdb(1-5", r"unknown heuristic .* pdb\(1-3/4-6\)"),
        ("6x6", "pdb(1-3)", "at most 25 cells"),
        ("hanoi-5", "pdb(1-3/3-5)", "disc 3 is named twice"),
    ],
)
def test_a_bad_partition_is_refused(puzzle, text, message):
    with pytest.raises(InputError, match=message):
        parse(domain_of(puzzle), text)


def test_partitions_are_run_and_checked_side_by_side(bench):
    expected = {
        "pdb(1-3/4-7)": lambda board: with_reflection(board, *ROWS),
        "pdb-unreflected(1-3/4-7)": lambda board: added_up(board, *ROWS),
        "pdb(1,4,7/2,5,8)": lambda board: with_reflection(board, *COLUMNS),
    }
    heuristics = [f"--heuristic={name}" for name in expected]
    bench.run("label d --puzzle 3x3 --sample 30")
    bench.interrupt("run d --algorithm idastar", *heuristics)
    bench.run("resume d")
    runs = (
        "SELECT heuristic, count(*) FROM results WHERE status = 'optimal' AND cost = optimal_cost"
    )
    assert dict(bench.site.rows(f"{runs} GROUP BY 1")) == dict.fromkeys(expected, 30)

    bench.run(
        "check d --tiles 1,4,7 --tiles 2,5,8 --tiles 3,6",
        *heuristics,
        "--heuristic=pdb-unreflected",
    )
    expected["pdb-unreflected"] = lambda board: added_up(board, *COLUMNS, (3, 6))
    rows = bench.site.rows("SELECT heuristic, state, estimate FROM estimates")
    assert len(rows) == 4 * 30
    assert [h for *_, h in rows] == [expected[name](oracle.board_of(s)) for name, s, _ in rows]
    assert bench.report("d")
    with pytest.raises(InputError, match="--tiles goes with the heuristic pdb"):
        bench.run("run d --tiles 1-4", *heuristics)


@pytest.mark.parametrize(
    ("puzzle", "groups", "combine"),
    [("hanoi-5", "1/2-5", np.sum), ("topspin-6-4", "1-2/2-4", np.max)],
)
def test_other_puzzles_read_only_the_state_itself_when_unreflected(puzzle, groups, combine):
    domain = domain_of(puzzle)
    names = f"pdb({groups})", f"pdb-unreflected({groups})"
    tables = stored_tables(domain, None, [parse(domain, name) for name in names])
    arrays = {table: table.build(Unattended()) for table in tables.every}
    reflected, plain = map(
        by_heuristic(domain.pattern_databases().loaded(tables, arrays)).get, names
    )
    states = domain.space.sample(0, 0, 300)
    assert (plain.estimates(states) == combine(plain.per_table(states), axis=1)).all()
    assert min(gains := reflected.estimates(states) - plain.estimates(states)) == 0 < max(gains)


def histogram(domain, group):
    [table] = domain.pattern_databases().named([group], completed=False).own
    found = histogram_of(table, array := table.build(Unattended()))
    assert histogram_of(table, array) == found  # only the first may come from the build itself
    return found


def by_value(values):
    return [count for _, count in sorted(Counter(values).items())]


@pytest.mark.parametrize(("tiles", "unreachable"), [((2, 4), 0), ((1, 2, 3, 4, 5), 360)])
def test_a_histogram_of_tiles_counts_each_placement_and_region_once(tiles, unreachable):
    truth, entries = oracle.pattern_distances((1, 2, 3, 4, 5, 0), 3, tiles), {}
    for board, distance in truth.items():
        for each in (region := [board]):
            moved = filter(None, (oracle.move(each, 3, letter) for letter in "UDLR"))
            region += [b for b in moved if b[each.index(0)] == -1 and b not in region]
        entries[min(region)] = distance
    found = histogram(TileDomain("2x3"), ",".join(map(str, tiles)))
    assert found == (by_value(entries.values()), unreachable)
    assert found.mean == pytest.approx(np.mean(list(entries.values())))


def test_a_histogram_of_a_whole_puzzle_has_its_depths():
    domain = domain_of("topspin-7-4")
    assert histogram(domain, "1-7") == (by_value(distances(domain.definition).values()), 2520)


def test_the_histogram_command(bench):
    command = "pdb histogram --puzzle hanoi-3 --tiles 1 --tiles 2-3"
    found = [(t["tiles"], t["counts"], t["mean"]) for t in json.loads(bench.run(command, "--json"))]
    assert found == [("1", [1, 3], 0.75), ("2-3", [1, 3, 6, 6], 33 / 16)]
    lines = [line.split() for line in bench.run(command).splitlines()]
    assert ["1", "3", "3"] in lines
    assert ["hanoi-2-discs", "2-3", "16", "0", "2.062"] in lines


def test_the_benchmark_runs_the_manuals_classic_table():
    manual = (Path(__file__).parents[2] / "docs" / "algorithms.md").read_text()
    command = re.search(r"hstar run korf(.*\\\n)*.*", manual)[0]
    typed = [text for text in shlex.split(command)[5:] if text not in ("--heuristic", "\n")]
    named = named_heuristics(TileDomain("4x4", "blank-first"), typed)
    assert {each.name: each.formula.identity for each in named} == classic.HEURISTICS
