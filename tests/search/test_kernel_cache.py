import pytest
from numba.core.registry import cpu_target

from pipeline.search.compiled import _specialise, specialise


def double(number):
    return 2 * number


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def is_loaded():
    """Whether a process that has just started would find the kernel in the cache."""
    kernel = _specialise.__wrapped__(double, specialise(double, 1).signatures[0])
    assert kernel(21) == 42
    return bool(kernel.stats.cache_hits)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored[:300] + bytes(512) + stored[812:],
    ],
)
def test_a_damaged_entry_is_compiled_again_and_replaced(folder, damage):
    is_loaded()
    [file] = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_two_kinds_of_processor_share_no_file(folder, monkeypatch):
    is_loaded()
    with monkeypatch.context() as patch:
        patch.setattr(cpu_target.target_context.codegen(), "_tm_features", "+another")
        assert [is_loaded(), is_loaded()] == [False, True]
    assert is_loaded()
    assert len(list(folder.iterdir())) == 2


def test_a_cache_that_cannot_be_written_costs_only_compiling(folder):
    folder.touch()
    assert [is_loaded(), is_loaded()] == [False, False]
