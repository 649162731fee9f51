import pytest

from scripts.lab import faults, works

DEEP = "--puzzle 4x4 --tiles 1-4 --tiles 5-9 --tiles 10-15"
TILES = works.labelling(DEEP, "--sample 200", "--puzzle 3x3", (works.PATHS,))


@pytest.fixture(autouse=True)
def _with_faults_close_together(monkeypatch):
    """Then as many strike in less work."""
    monkeypatch.setattr("scripts.lab.rounds.LONGEST_PAUSE", 0.25)


@pytest.fixture(scope="module")
def undisturbed():
    with faults.undisturbed(TILES) as (_, expected):
        return expected


@pytest.mark.parametrize(("mode", "store"), [("local", "sqlite"), ("celery", "postgresql")])
def test_a_short_fault_run(undisturbed, mode, store):
    """The run itself audits each round against `undisturbed`."""
    assert faults.run(TILES, mode, store, count=6, seed=0, expected=undisturbed).repeated_jobs > 0


def test_a_short_fault_run_with_the_general_solver_in_pieces():
    deep, wide = "--puzzle topspin-13-4 --tiles 1-3", "--puzzle hanoi-11 --tiles 1-11"
    work = works.labelling(deep, "--sample 3", wide, (works.COSTS,))._replace(hard_nodes=50_000)
    with faults.undisturbed(work) as (_, expected):
        tally = faults.run(work, "local", "sqlite", count=5, seed=0, expected=expected)
    assert tally.struck["kill_piece"] > 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE runs SET solution = 'U' WHERE number = 1", "results differ"),
        ("DELETE FROM runs WHERE number = 1", "do not add up"),
        ("UPDATE jobs SET error = 'KeyError'", "not injected"),
    ],
)
def test_the_audit_notices_damage(bench, damage, message):
    work = TILES._replace(tables=("--puzzle 2x2 --tiles 1-3",))
    bench.run("label d --puzzle 2x2 --all")
    bench.run(f"pdb build {work.tables[0]}")
    expected = faults.fingerprint(bench.site, work)
    faults.audit(bench.site, work, expected)
    bench.site.change(damage)
    with pytest.raises(AssertionError, match=message):
        faults.audit(bench.site, work, expected)
