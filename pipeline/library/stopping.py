"""Compiled work that Ctrl-C ends, in a program that lives on afterwards."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from pipeline.interrupts import in_background
from pipeline.search.control import StopFlag

T = TypeVar("T")

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 0.5
"""A thread that is compiling takes longer to notice, and is left to end by itself."""


def run_stoppably(work: Callable[[], T], meanwhile: Callable[[], None] = lambda: None) -> T:
    """Run `work` on another thread, while this one calls `meanwhile` and can hear Ctrl-C."""
    stop = StopFlag()
    running = in_background(lambda: stop.governing(work))
    try:
        while wait([running], _POLL_SECONDS).not_done:
            meanwhile()
    except BaseException:
        stop.set()
        wait([running], _GRACE_SECONDS)
        raise
    return running.result()
