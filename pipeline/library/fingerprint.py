"""A digest of a callable with all that it holds, to tell one model from the next of its name.

No computation is ever skipped because of it. It decides only whether the results stored earlier
under that name stay in the views, and in any doubt the model counts as a new one.
"""

import hashlib
import inspect
import pickle
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from pipeline.search.plugins.watching import is_installed

_HSTAR = Path(__file__).parents[1]
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__dict__", "__firstlineno__", "__slotnames__", "__weakref__", "_abc_impl"),
    *("__annotations__", "__dataclass_fields__"),
}


def fingerprint(*things: object) -> str:
    digest = hashlib.sha256()
    try:
        _Describer(SimpleNamespace(write=digest.update), protocol=5).dump(things)
    except Exception:  # it holds something that cannot be described, such as an open connection
        return secrets.token_hex(32)
    return digest.hexdigest()


class _Describer(pickle.Pickler):
    """Pickle gives code by its name, which an edit keeps. This spells out the user's own."""

    def reducer_override(self, thing: Any) -> Any:
        parts = _parts(thing)
        # The parts are pickled as an object's state, since only that may refer back to the object.
        return NotImplemented if parts is None else (object, (), parts)


def _parts(thing: Any) -> object:
    match thing:
        case FunctionType(__code__=code):
            held = [cell.cell_contents for cell in thing.__closure__ or ()]
            held += [thing.__qualname__, thing.__defaults__, thing.__kwdefaults__, vars(thing)]
            if _is_a_library(code.co_filename):
                return thing.__module__, held
            used = filter(thing.__globals__.__contains__, dict.fromkeys(_names(code)))
            return code, held, {name: thing.__globals__[name] for name in used}
        case CodeType():
            return thing.co_code, thing.co_consts, thing.co_names
        case ModuleType():
            return thing.__name__, _is_users(thing) and _members(thing)
        case type() if _is_users(inspect.getmodule(thing)):
            return thing.__bases__, _members(thing)
        case staticmethod() | classmethod():
            return thing.__func__
        case property():
            return [thing.fget]
    if (torch := sys.modules.get("torch")) and isinstance(thing, torch.Tensor):
        # Its own pickle holds its address.
        flat = thing.detach().cpu().contiguous().view(-1)
        return str(thing.dtype), tuple(thing.shape), flat.view(torch.uint8).numpy()
    if type(thing).__module__ == "functools" and hasattr(thing, "__wrapped__"):
        return thing.__wrapped__  # a cache, which is pickled by name
    return None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _members(owner: object) -> dict[str, Any]:
    return {name: value for name, value in vars(owner).items() if name not in _BOOKKEEPING}


def _is_users(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return bool(file) and module.__name__ != "hstar" and not _is_a_library(str(file))


def _is_a_library(file: str) -> bool:
    path = Path(file)
    return file.startswith("<frozen") or is_installed(path) or path.is_relative_to(_HSTAR)
