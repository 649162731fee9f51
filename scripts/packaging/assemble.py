"""Lay the checkout out as it is installed: one package, `hstar`, with the other folders inside.

People have their own `db.py` and `pipeline.py`, so those names must not be installed. The checkout
keeps them, and its copy has `hstar.` put before each. No line moves, so tracebacks fit both.
"""

import os
import re
import runpy
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_PLACES = {"hstar": "", "pipeline": "pipeline/", "workers": "workers/", "db": "db/"}
# `from db.engine import`, which is how all of them are imported.
_OWN_IMPORT = re.compile(rb"from (?=(?:pipeline|workers|db)[\w.]* import )")


def refresh(package: Path) -> None:
    """As `assemble`, where many hosts may start at once. If nothing has changed, none waits."""

    def is_current() -> bool:
        with suppress(OSError):  # another is changing it
            return dict(_shipped(package)) == dict(_files())
        return False

    package.parent.mkdir(exist_ok=True)
    locks = runpy.run_path(str(_ROOT / "db" / "locks.py"))
    lock = locks["Lock"](package.with_suffix(".lock"))
    locks["done_once"](lock, is_current, lambda: assemble(package))


def assemble(package: Path) -> None:
    """Make the folder `package`, or bring it up to date."""
    held, files = dict(_shipped(package)), dict(_files())
    for stale in held.keys() - files.keys():
        (package / stale).unlink()
    for name, content in files.items():
        if held.get(name) != content:
            (path := package / name).parent.mkdir(parents=True, exist_ok=True)
            # A running worker may be importing it.
            (draft := path.with_name(".draft")).write_bytes(content)
            draft.replace(path)


def _files() -> Iterator[tuple[str, bytes]]:
    for folder, place in _PLACES.items():
        for name, content in _shipped(_ROOT / folder, place):
            yield name, _renamed(content) if name.endswith(".py") else content


def _renamed(source: bytes) -> bytes:
    imports = _OWN_IMPORT.sub(b"from hstar.", source)
    return imports.replace(b'"db:migrations"', b'"hstar.db:migrations"')


def _shipped(folder: Path | str, place: str = "") -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Every command reads them all, and pathlib is slow."""
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():  # noqa: PTH112
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            yield from _shipped(entry.path, f"{place}{entry.name}/")
        else:
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
                yield place + entry.name, file.read()
