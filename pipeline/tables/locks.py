"""A lock between processes that a frozen holder cannot keep.

These locks only save work and memory. Builds are deterministic and files are renamed into
place, so taking one from a holder that later wakes up does no harm.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from pipeline.search.control import StopFlag

_PULSE_SECONDS = 0.5


@contextmanager
def exclusive(path: Path, patience: float, stop: StopFlag) -> Iterator[None]:
    """Wait for the lock, or take it once its holder has had no pulse for `patience` seconds."""
    lock, pulse = filelock.FileLock(path), path.with_suffix(".pulse")
    last_pulse, heard_at = None, time.monotonic()
    while not lock.is_locked:
        stop.raise_if_set()
        with suppress(filelock.Timeout):
            lock.acquire(timeout=0.1)
            break
        if (latest := _modified(pulse)) != last_pulse:
            last_pulse, heard_at = latest, time.monotonic()
        elif time.monotonic() - heard_at > patience:
            path.unlink(missing_ok=True)
            heard_at = time.monotonic()

    released = threading.Event()

    def beat() -> None:
        while not released.wait(_PULSE_SECONDS):
            with suppress(OSError):
                pulse.touch()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        released.set()
        pulse.unlink(missing_ok=True)
        lock.release()


def _modified(path: Path) -> int | None:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return None
