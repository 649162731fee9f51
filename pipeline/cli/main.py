"""The `hstar` command, and the one place where errors become messages and exit statuses."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

import click

from db.errors import StoreError, redact
from pipeline import __version__
from pipeline.cli import check, export, label, manage, pdb, report, run, solve, sql
from pipeline.cli.output import farewell, say
from pipeline.errors import HstarError
from pipeline.interrupts import Interrupted, raise_on_signals


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hstar")
def hstar() -> None:
    """Build pattern databases, label puzzles with their optimal cost, and check heuristics.

    \b
    Start with:
      hstar solve 867254301
      hstar label demo --puzzle 4x4 --sample 10000
    """


for command in (
    solve.solve,
    label.label,
    run.run,
    pdb.pdb,
    export.export,
    check.check,
    report.report,
    sql.sql,
    *manage.COMMANDS,
):
    hstar.add_command(command)


def main() -> NoReturn:
    # No kernel uses BLAS, whose idle threads cost start-up time and memory on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    raise_on_signals(farewell)
    try:
        sys.exit(_run())
    except Interrupted as interrupted:
        farewell()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(interrupted.exit_status)  # a thread may still be compiling or searching


def _run() -> int:
    try:
        return int(hstar(prog_name="hstar", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        message, status = error.format_message(), 2
    except click.Abort:
        message, status = "nothing was changed", 2
    except (HstarError, StoreError) as error:
        message, status = str(error), error.exit_status
    except OSError as error:
        message, status = f"{error.filename or 'system'}: {error.strerror}", 3
    say(f"error: {redact(message)}")
    return status
