"""The entry point. It imports little itself, so that even a failure to load gets one line."""

import sys
from importlib import import_module
from typing import NoReturn

from pipeline.failures import exit_status_of
from pipeline.rlimits import require_room_to_start


def start() -> NoReturn:
    if status := exit_status_of(_load):
        sys.exit(status)

    from pipeline.cli.main import main

    main()


def _load() -> int:
    require_room_to_start()
    import_module("pipeline.cli.main")
    return 0


if __name__ == "__main__":
    start()
