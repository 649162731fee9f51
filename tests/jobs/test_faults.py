import pytest

from scripts.lab import faults


@pytest.fixture(scope="module")
def undisturbed():
    return faults.undisturbed()


@pytest.mark.parametrize(("mode", "store"), [("local", "sqlite"), ("celery", "postgresql")])
def test_a_short_fault_run(undisturbed, mode, store):
    assert faults.run(mode, store, count=6, seed=0, expected=undisturbed).total() >= 6
