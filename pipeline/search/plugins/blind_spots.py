"""Find in a plug-in's source the ways of reading data that no audit event would show.

A false alarm only costs a computation that could have been spared, so whatever is not known to
read through Python's `open` counts.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_REACHING_OUT = {
    *("asyncio", "concurrent", "multiprocessing", "pty", "subprocess", "threading"),
    *("ftplib", "http", "socket", "ssl", "urllib", "xmlrpc"),
    *("argparse", "ctypes", "dbm", "glob", "importlib", "shelve", "sqlite3"),
}
_WATCHABLE = (sys.stdlib_module_names - _REACHING_OUT) | {"networkx", "numpy", "scipy", "sympy"}
_UNSEEN_NAMES = {
    *("argv", "environ", "environb", "expandvars", "getenv", "stdin"),
    *("__import__", "ctypeslib", "popen", "system"),
    *("glob", "iterdir", "listdir", "rglob", "scandir"),
    *("exists", "getmtime", "getsize", "is_file", "isfile", "readlink", "stat"),
}
_ONLY_AS_A_SCRIPT = "__name__ == '__main__'"


@lru_cache(maxsize=8)
def blind_spot(sources: tuple[tuple[Path, bytes], ...]) -> str | None:
    """`sources` are the plug-in and the modules of the user's own that it has imported."""
    own = {path.parent.name if path.stem == "__init__" else path.stem for path, _ in sources}
    for path, source in sources:
        with suppress(SyntaxError, ValueError):  # it was read as data, and never ran
            for node in running_nodes(ast.parse(source)):
                for name in _suspects(node, own):
                    return f"{path.name} uses {name}"
    return None


def running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    is_skipped = isinstance(node, ast.If) and ast.unparse(node.test) == _ONLY_AS_A_SCRIPT
    for child in node.orelse if is_skipped else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from running_nodes(child)


def _suspects(node: ast.AST, own: set[str]) -> list[str]:
    modules, names = [], []
    match node:
        case ast.Import(names=aliases):
            modules = [alias.name for alias in aliases]
        case ast.ImportFrom(module=module, names=aliases, level=0):
            modules, names = [str(module)], [alias.name for alias in aliases]
        case ast.Attribute(attr=name) | ast.Name(id="__import__" as name):
            names = [name]
    packages = {module.partition(".")[0] for module in modules}
    return sorted(packages - _WATCHABLE - own) + sorted(_UNSEEN_NAMES.intersection(names))
