"""Interrupt a user's function that does not return, and so never lets a search see its limits."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.search.control import StopFlag

_GRACE_SECONDS = 1.0


class Overdue(BaseException):
    """Not an Exception, which the user's code might catch."""


@contextmanager
def watchdog(max_seconds: float, stop: StopFlag) -> Iterator[None]:
    """Raise Overdue in the block, once it has run well past `max_seconds` or past a stop."""
    watched = ctypes.c_ulong(threading.get_ident())
    ended, striking = threading.Event(), threading.Lock()
    began, processor_began = time.monotonic(), time.process_time()

    def is_due() -> bool:
        # Each of the two is at least the watched thread's own processor time.
        spent = min(time.monotonic() - began, time.process_time() - processor_began)
        return stop.is_set() or spent > max_seconds

    def watch() -> None:
        was_due = False
        while not ended.wait(_GRACE_SECONDS):
            with striking:
                if was_due and not ended.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Overdue))
                    return
            was_due = is_due()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with striking:
            ended.set()
