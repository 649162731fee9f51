"""The one place where errors become messages and exit statuses.

Python exits with 1 after an uncaught error, but that status is kept for a violation or a damaged
table. So nothing may go uncaught.
"""

import errno
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from db.errors import StoreError, first_line, redact
from pipeline.errors import HstarError
from pipeline.text import visible, visible_lines

_READER_IS_GONE = 128 + signal.SIGPIPE
_INTERRUPTED = 128 + signal.SIGINT


def exit_status_of(program: Callable[[], int]) -> int:
    """Run a whole program. If it fails, say why in one line."""
    try:
        status = program()
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        status = _READER_IS_GONE
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BaseException as error:
        status = (error if isinstance(error, HstarError | StoreError) else HstarError).exit_status
        with suppress(OSError):
            _report(error)
    _drop_unwritable_output()
    return status


def _report(error: BaseException) -> None:
    if os.environ.get("HSTAR_TRACEBACK"):
        import traceback

        print(visible_lines(redact("".join(traceback.format_exception(error)))), file=sys.stderr)
    print(f"error: {visible(redact(_describe(error)))}", file=sys.stderr)


def _describe(error: BaseException) -> str:
    match error:
        case HstarError() | StoreError():
            return str(error)
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return "out of memory; lower --max-memory or --workers, or allow hstar more"
        case OSError(strerror=str(reason)):
            return f"{error.filename or 'system'}: {reason}"
    cause = f"{type(error).__name__}: {first_line(error)}"
    return f"unexpected {cause} (HSTAR_TRACEBACK=1 shows where)"


def _drop_unwritable_output() -> None:
    """Python would try to write it once more on its way out, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
