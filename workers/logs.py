"""A worker's log: its own messages, and the warnings of Celery and the libraries below it."""

import logging
from typing import Any

from db.errors import first_line
from pipeline.text import visible

log = logging.getLogger("hstar")


class _Formatter(logging.Formatter):
    """One line and no address. A job's traceback is in the ledger, and Celery's say nothing."""

    def format(self, record: logging.LogRecord) -> str:
        line = visible(first_line(record.getMessage()))
        return f"{self.formatTime(record)} {record.levelname} {line}"


def set_up_logging(**_: Any) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(logging.INFO)
