"""One language of heuristics, for solve, run and check alike."""

import json

import pytest

from pipeline.errors import InputError
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.formulas import parse
from tests import oracle

DOMAIN = TileDomain("2x3")
TRUTH = oracle.distances((1, 2, 3, 4, 5, 0), 3)


@pytest.mark.parametrize(
    ("text", "name", "is_admissible"),
    [
        (" max( pdb , manhattan,pdb)", "max(manhattan,pdb)", True),
        ("pdb*0.90", "0.9*pdb", True),
        ("0.1*pdb + 0.9*manhattan", "sum(0.1*pdb,0.9*manhattan)", True),
        ("0.5*(2*pdb)", "0.5*2*pdb", True),
        ("pdb + 1e20*zero", "sum(1e+20*zero,pdb)", True),
        ("manhattan+pdb", "sum(manhattan,pdb)", False),
        ("1.000001*pdb", "1.000001*pdb", False),
        ("-1*(-2*pdb)", "-1*-2*pdb", False),
        ("max(0*(a+b.py:h), pdb)", "max(0*a+b.py:h,pdb)", False),
    ],
)
def test_names_and_admissibility(text, name, is_admissible, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a+b.py").write_text("")
    formula = parse(DOMAIN, text)
    assert (formula.name, formula.is_admissible(DOMAIN)) == (name, is_admissible)
    assert parse(DOMAIN, formula.identity).identity == formula.identity


def test_a_formula_is_one_heuristic_in_solve_run_and_check(bench):
    function = bench.lookup(TRUTH).rpartition("/")[2]
    typed = {f"max(0.9*{function}, pdb)": "solved", "0.5*pdb + misplaced*0.5": "optimal"}
    bench.run("label d --puzzle 2x3 --sample 8")
    for text, status in typed.items():
        solved = json.loads(bench.run("solve 450/123 --json --algorithm astar --heuristic", text))
        assert (solved["status"], solved["cost"]) == (status, 21)
        bench.run("run d --algorithm astar --heuristic", text)
    bench.check("d", f"max(pdb,{function}*0.9)", "sum(0.5*misplaced,0.5*pdb)")
    joined = "FROM results r JOIN estimates e USING (dataset, number, heuristic, identity)"
    assert bench.site.rows(f"SELECT heuristic, count(*) {joined} GROUP BY 1") == [
        (f"max(0.9*{function},pdb)", 8),
        ("sum(0.5*misplaced,0.5*pdb)", 8),
    ]
    assert bench.site.value("SELECT max(suboptimality) FROM results") == 1


def test_two_spellings_of_a_formula_are_checked_once(bench):
    bench.run("label d --puzzle 2x3 --sample 8")
    found = bench.check("d", "max(misplaced, manhattan)", "max(manhattan,misplaced)")
    assert list(found["heuristics"]) == ["max(misplaced, manhattan)"]
    assert bench.site.rows("SELECT heuristic FROM verdicts") == [("max(manhattan,misplaced)",)]


def test_a_search_takes_no_predictions(bench):
    bench.write("guess.csv", "state,h\n")
    with pytest.raises(InputError, match="only `check` takes it"):
        bench.run("solve 450/123 --heuristic max(guess.csv,pdb)")
