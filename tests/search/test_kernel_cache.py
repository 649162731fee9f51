import numpy as np
import pytest
from numba.core.registry import cpu_target

from pipeline.search.compiled import _specialise, specialise
from pipeline.search.kernel_cache import remembered

worked_out = []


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


def squares(count):
    worked_out.append(count)
    return np.arange(count) ** 2


def test_arrays_are_worked_out_once_for_each_argument_and_again_if_damaged(folder):
    worked_out.clear()
    assert [remembered(squares)(n).tolist() for n in (3, 3, 2)] == [[0, 1, 4], [0, 1, 4], [0, 1]]
    assert worked_out == [3, 2]
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(np.int64(4).tobytes(), np.int64(5).tobytes()))
    recalled = [remembered(squares)(3) for _ in range(2)]
    assert [each.tolist() for each in recalled] == [[0, 1, 4]] * 2
    assert worked_out == [3, 2, 3]
    assert recalled[1].flags.writeable  # or kernels would be compiled for both kinds


def test_an_edit_to_the_search_core_outdates_remembered_arrays(folder, monkeypatch):
    worked_out.clear()
    remembered(squares)(3)
    monkeypatch.setattr("pipeline.search.kernel_cache._CORE", "edited")
    remembered(squares)(3)
    assert worked_out == [3, 3]
