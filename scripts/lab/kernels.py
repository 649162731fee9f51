"""With an empty cache, compiling is the largest cost of the tests. This makes it smaller.

LLVM's options stay as a user has them. A lower NUMBA_OPT saves little, since most of the time is
spent in Python, and would leave the real machine code untested.
"""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def compile_cheaply() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # the compiler makes them by the million
