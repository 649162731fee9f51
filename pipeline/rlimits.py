"""`ulimit -v` and `-d`. They hold for each process, and count memory that is only reserved."""

import resource
import sys

from pipeline.errors import UnfitHostError

_LEAST_TO_START = 700_000 * 1024
# Each with its flag for `ulimit`, and psutil's name for what it counts.
_LIMITS = {resource.RLIMIT_AS: ("-v", "vms"), resource.RLIMIT_DATA: ("-d", "data")}


def require_room_to_start() -> None:
    """With less, the compiler and the numerical libraries end the process from native code."""
    for kind, size in _in_force().items():
        if size < _LEAST_TO_START:
            raise UnfitHostError(
                f"`ulimit {_LIMITS[kind][0]}` is {size // 1024}, "
                f"but hstar needs at least {_LEAST_TO_START // 1024}"
            )


def reservable_memory() -> int:
    """How much more this process may reserve."""
    import psutil

    used = psutil.Process().memory_info()
    left = (size - getattr(used, _LIMITS[kind][1], 0) for kind, size in _in_force().items())
    return max(0, min(left, default=sys.maxsize))


def _in_force() -> dict[int, int]:
    sizes = {kind: resource.getrlimit(kind)[0] for kind in _LIMITS}
    return {kind: size for kind, size in sizes.items() if size != resource.RLIM_INFINITY}
