"""Ctrl-C and SIGTERM. Python handles signals only in its main thread and between bytecodes, so
compiled work runs in a second thread while the main one waits and listens.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn, TypeVar

from db.locks import release_unshared

T = TypeVar("T")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SECONDS_TO_STOP = 1.7
_SECONDS_TO_TERMINATE = 8
"""No person waits for it, and a file server may be slow. Docker allows 10, and Slurm 30."""


class Interrupted(BaseException):
    def __init__(self, signal_number: int) -> None:
        self.exit_status = 128 + signal_number


def raise_on_signals(farewell: Callable[[], None]) -> None:
    """Turn the first stop signal into `Interrupted`, and exit if cleaning up takes too long."""

    def interrupt(number: int, _frame: FrameType | None) -> NoReturn:
        for each in STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        interrupted = Interrupted(number)

        def give_up() -> None:
            farewell()
            _exit_at_once(interrupted.exit_status)

        seconds = _SECONDS_TO_TERMINATE if number == signal.SIGTERM else _SECONDS_TO_STOP
        threading.Timer(seconds, give_up).start()
        raise interrupted

    for number in STOP_SIGNALS:
        # A signal that is ignored on entry, as under nohup, is meant to stay so.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)


@contextmanager
def deferred_termination() -> Iterator[threading.Event]:
    """Hold SIGTERM back until the block ends. The event tells the block to hurry."""
    asked = threading.Event()
    previous = signal.signal(signal.SIGTERM, lambda *_: asked.set())
    try:
        yield asked
    finally:
        # A second SIGTERM, as from Slurm and then from the pool, must not cut the exit short.
        if not asked.is_set():
            signal.signal(signal.SIGTERM, previous)
        if asked.is_set():  # which it may have become just now
            _exit_at_once(0)


def _exit_at_once(status: int) -> NoReturn:
    """A second thread may be compiling, which nothing else can end."""
    release_unshared()
    os._exit(status)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, this thread does not hold up the process's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
