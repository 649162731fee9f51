import pytest

from scripts.lab import faults


@pytest.fixture(scope="module")
def undisturbed():
    return faults.undisturbed()


@pytest.mark.parametrize(("mode", "store"), [("local", "sqlite"), ("celery", "postgresql")])
def test_a_short_fault_run(undisturbed, mode, store):
    """The run itself audits each round against `undisturbed`."""
    assert faults.run(mode, store, count=6, seed=0, expected=undisturbed).repeated_jobs > 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE runs SET solution = 'U' WHERE number = 1", "labels differ"),
        ("DELETE FROM runs WHERE number = 1", "do not add up"),
        ("UPDATE jobs SET error = 'KeyError'", "not injected"),
    ],
)
def test_the_audit_notices_damage(bench, monkeypatch, damage, message):
    monkeypatch.setattr(faults, "TABLES", "--puzzle 2x2 --tiles 1-3")
    bench.run("label d --puzzle 2x2 --all")
    bench.run(f"pdb build {faults.TABLES}")
    expected = faults.fingerprint(bench.site)
    faults.audit(bench.site, expected)
    bench.site.change(damage)
    with pytest.raises(AssertionError, match=message):
        faults.audit(bench.site, expected)
