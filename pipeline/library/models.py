"""Users' callables as heuristics. A PyTorch module is given tensors, and anything else arrays."""

import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from pipeline.errors import StoppedError
from pipeline.search.arrays import States

_ROWS_FOR_A_MODULE = 8192
"""A check asks for far more at once than a network's layers may have room for."""
_GRACE_SECONDS = 2.0
"""How long the end of a block waits for a call that is still running."""
_ERRORS_KEPT = 8


class Model:
    """A callable, for as long as hstar uses it, which is a `with` block."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._calling, self._has_ended = threading.Lock(), False
        self.errors = deque[Exception](maxlen=_ERRORS_KEPT)
        """The latest that it raised. It is called again, to find the state at fault."""

    @staticmethod
    def of(function: Callable[..., Any]) -> "Model":
        torch = sys.modules.get("torch")
        is_module = torch and isinstance(function, torch.nn.Module)
        return _Module(function, torch) if is_module else Model(function)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """After Ctrl-C, a thread may still be in a call."""
        self._has_ended = True
        self._calling.acquire(timeout=_GRACE_SECONDS)

    def __call__(self, states: States) -> Any:
        if self._has_ended:
            raise StoppedError
        with self._calling:
            try:
                return self._estimate(states)
            except Exception as error:
                self.errors.append(error)
                raise

    def _estimate(self, states: States) -> Any:
        return _without_tensor(self._function(states))


class _Module(Model):
    """It is in evaluation mode meanwhile, or dropout would blur it and batch norms would learn."""

    def __init__(self, module: Any, torch: Any) -> None:
        super().__init__(module)
        self._module, self._torch, self._type = module, torch, torch.int64
        weights = *module.parameters(), *module.buffers()
        self._weight = next((w for w in weights if w.is_floating_point()), torch.zeros(()))

    def __enter__(self) -> Self:
        self._modes = [(part, part.training) for part in self._module.modules()]
        self._module.eval()
        return self

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        for part, was_training in self._modes:
            part.training = was_training

    def _estimate(self, states: States) -> Any:
        parts = []
        for start in range(0, len(states), _ROWS_FOR_A_MODULE):
            if self._has_ended:
                raise StoppedError
            with self._torch.no_grad():
                estimates = self._forward(states[start : start + _ROWS_FOR_A_MODULE])
                parts.append(_without_tensor(estimates))
        return np.concatenate(parts) if parts[1:] else parts[0]

    def _forward(self, states: States) -> Any:
        """Try integers, which an embedding needs. A linear layer's error calls them Long."""
        rows = self._torch.as_tensor(states, device=self._weight.device)
        try:
            return self._module(rows.to(self._type))
        except RuntimeError as error:
            if self._type == self._weight.dtype or "long" not in str(error).lower():
                raise
        self._type = self._weight.dtype
        return self._module(rows.to(self._type))


def _without_tensor(estimates: Any) -> Any:
    """NumPy cannot read a tensor that has gradients, or that is on another device."""
    return estimates.detach().cpu().double().numpy() if hasattr(estimates, "detach") else estimates
