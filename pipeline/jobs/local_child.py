"""One process of the local pool. Its orders are a line of JSON on standard input."""

import json
import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

from db.ledger import Scope
from pipeline.failures import exit_status_of
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute
from pipeline.settings import Settings

_IDLE_SECONDS = 0.1


def main() -> int:
    if not (line := sys.stdin.readline()):
        return 0  # the parent is gone already
    orders = json.loads(line)
    given = orders["settings"]
    paths = {"tables": Path(given["tables"]), "plugins": tuple(map(Path, given["plugins"]))}
    settings = Settings(**given | paths)
    context = Context.of(settings, orders["worker"], orders["threads"])
    scope = Scope(**orders["scope"])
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
