"""The entry point. It imports little itself, so that even a failure to load gets one line."""

import sys
from typing import NoReturn

from pipeline.failures import exit_status_of
from pipeline.process import become_command
from pipeline.rlimits import require_room_to_start


def start() -> NoReturn:
    sys.exit(exit_status_of(_load_and_run))


def _load_and_run() -> int:
    require_room_to_start()
    become_command()

    from pipeline.cli.main import main

    return main()


if __name__ == "__main__":
    start()
