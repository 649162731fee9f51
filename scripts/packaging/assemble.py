"""Lay the checkout out as it is installed: one package, `hstar`, with the other folders inside.

People have their own `db.py` and `pipeline.py`, so those names must not be installed. The checkout
keeps them, and its copy has `hstar.` put before each. No line moves, so tracebacks fit both.
"""

import re
import runpy
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_PLACES = {"hstar": "", "pipeline": "pipeline", "workers": "workers", "db": "db"}
# `from db.engine import`, which is how all of them are imported, or the place of the migrations.
_OWN_NAME = re.compile(rb'(from (?=(?:pipeline|workers|db)[\w.]* import )|"(?=db:migrations"))')


def refresh(package: Path) -> None:
    """As `assemble`, where many hosts may start at once. If nothing has changed, none waits."""

    def is_current() -> bool:
        with suppress(OSError):  # another is changing it
            held = {path.relative_to(package): path.read_bytes() for path in _shipped(package)}
            return held == dict(_files())
        return False

    package.parent.mkdir(exist_ok=True)
    locks = runpy.run_path(str(_ROOT / "db" / "locks.py"))
    lock = locks["Lock"](package.with_suffix(".lock"))
    locks["done_once"](lock, is_current, lambda: assemble(package))


def assemble(package: Path) -> None:
    """Make the folder `package`, or bring it up to date."""
    files = {package / name: content for name, content in _files()}
    for stale in set(_shipped(package)) - files.keys():
        stale.unlink()
    for path, content in files.items():
        if not (path.exists() and path.read_bytes() == content):
            path.parent.mkdir(parents=True, exist_ok=True)
            # A running worker may be importing it.
            (draft := path.with_name(".draft")).write_bytes(content)
            draft.replace(path)


def _files() -> Iterator[tuple[Path, bytes]]:
    for folder, place in _PLACES.items():
        for path in _shipped(_ROOT / folder):
            content = path.read_bytes()
            renamed = _OWN_NAME.sub(rb"\1hstar.", content) if path.suffix == ".py" else content
            yield place / path.relative_to(_ROOT / folder), renamed


def _shipped(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir() if folder.exists() else ():
        if not path.name.startswith((".", "__pycache__")):
            yield from _shipped(path) if path.is_dir() else [path]
