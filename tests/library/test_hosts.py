"""PyTorch and IPython are no dependencies, so each has a stand-in for the little that is used."""

import builtins
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import hstar


class Tensor(np.ndarray):
    def to(self, kind):
        return self.astype(kind)

    def is_floating_point(self):
        return self.dtype.kind == "f"

    detach = cpu = double = lambda self: self
    numpy = np.ndarray.copy


class Linear:
    training, weights = True, np.arange(9, dtype=np.float32).view(Tensor)

    def __call__(self, rows):
        if rows.dtype != self.weights.dtype:
            raise RuntimeError("mat1 and mat2 must have the same dtype, but got Long and Float")
        assert len(rows) <= 7
        return (rows @ self.weights)[:, None] + 1000 * self.training

    def eval(self):
        self.training = False

    def modules(self):
        return [self]

    def parameters(self):
        return [self.weights]

    buffers = parameters


def test_a_module_gets_tensors_that_it_takes_and_is_left_as_it_was(eight, monkeypatch):
    torch = SimpleNamespace(nn=SimpleNamespace(Module=Linear), int64=np.int64, zeros=np.zeros)
    torch.no_grad, torch.as_tensor = nullcontext, lambda rows, device: rows.view(Tensor)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setattr("pipeline.library.models._ROWS_FOR_A_MODULE", 7)
    net, boards = Linear(), eight.sample(20)
    assert eight.estimate(boards, net).tolist() == (boards @ np.arange(9)).tolist()
    assert net.training


@pytest.mark.parametrize("progress", [True, False])
def test_a_notebook_gets_one_bar_that_is_redrawn_and_then_cleared(
    progress, in_this_process, monkeypatch
):
    drawn = []

    def draw(how):
        def record(shown, raw=False):
            drawn.append((how, None if raw else shown._repr_mimebundle_([], [])["text/plain"]))

        return record

    display = SimpleNamespace(
        DisplayHandle=lambda: SimpleNamespace(display=draw("new"), update=draw("again")),
        display=mock.Mock(),
    )
    shell = type("ZMQInteractiveShell", (), {})
    monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    monkeypatch.setattr("pipeline.library.bars._NOTEBOOK_SECONDS", 0)
    hstar.open(progress=progress).label("d", "2x2", all=True)
    assert [how for how, _ in drawn[2:]] == ["new", "again", "again"] * progress
    assert not progress or ("12/12" in drawn[-2][1] and drawn[-1][1] is None)
