"""Pattern databases, optimal labels and heuristic checks.

    puzzle = hstar.puzzle("4x4")
    puzzle.solve(puzzle.sample(1000, seed=1)).cost

    store = hstar.open("hstar.db")
    store.label("demo", puzzle, sample=1000)
    store.check("demo", {"net": model})

The library is loaded when one of its names is first used, so importing this takes no time.
"""

from typing import TYPE_CHECKING

from pipeline import __version__ as __version__

if TYPE_CHECKING:
    from hstar._library import *  # noqa: F403
else:

    def __getattr__(name):
        if name == "__all__" or not name.startswith("_"):  # tools probe for private names
            from hstar import _library

            if name in ("__all__", *_library.__all__):
                return getattr(_library, name)
        raise AttributeError(f"module 'hstar' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
