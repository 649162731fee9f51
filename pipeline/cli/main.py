"""The `hstar` command."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from pipeline import __version__
from pipeline.cli import (
    check,
    datasets,
    depths,
    export,
    jobs,
    label,
    merge,
    pdb,
    report,
    run,
    solve,
    sql,
    status,
    worker,
)
from pipeline.cli.arguments import require_unambiguous, shield_negative_state
from pipeline.cli.output import farewell
from pipeline.errors import InputError
from pipeline.interrupts import Interrupted, raise_on_signals

_COMPLETION = "_HSTAR_COMPLETE"
"""A shell sets this variable to ask for its script, or for the words that may come next."""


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
    merge.merge,
    run.run,
    pdb.pdb,
    depths.depths,
    export.export,
    check.check,
    report.report,
    sql.sql,
    worker.worker,
    status.status,
    jobs.resume,
    jobs.retry,
    jobs.cancel,
    datasets.list_datasets,
    datasets.remove,
):
    hstar.add_command(command)


def main() -> int:
    # No kernel uses BLAS, whose idle threads cost start-up time and memory on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    raise_on_signals(farewell)
    try:
        return invoke(sys.argv[1:])
    except Interrupted as interrupted:
        farewell()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(interrupted.exit_status)  # a thread may still be compiling or searching


def invoke(words: Sequence[str]) -> int:
    """In place of click's `main`, which exits with 1 on a broken pipe and hides an EOFError."""
    if request := os.environ.get(_COMPLETION):
        return _complete(request)
    words = list(map(shield_negative_state, words))
    try:
        require_unambiguous(hstar, words)
        with hstar.make_context("hstar", list(words)) as context:
            return int(hstar.invoke(context) or 0)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        raise InputError(error.format_message()) from None
    except click.Abort:
        raise InputError("nothing was changed") from None


def _complete(request: str) -> int:
    from click.shell_completion import shell_complete

    if shell_complete(hstar, {}, "hstar", _COMPLETION, request):
        raise InputError(f"{_COMPLETION} must be bash_source, zsh_source or fish_source")
    return 0
