"""One process of the local pool. `LocalPool` pickles its orders to its standard input."""

import logging
import os
import pickle
import signal
import sys
import threading
import time

from pipeline.failures import exit_status_of
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute

_IDLE_SECONDS = 0.1


def main() -> int:
    try:
        settings, scope, worker, threads = pickle.load(sys.stdin.buffer)
    except EOFError:
        return 0  # the parent is gone already
    context = Context.of(settings, worker, threads)
    logging.getLogger("hstar").disabled = True  # the parent reports from the ledger
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        if not execute(context, scope):
            time.sleep(_IDLE_SECONDS)


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(2)
    os._exit(0)


if __name__ == "__main__":
    sys.exit(exit_status_of(main))
