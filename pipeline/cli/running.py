"""The library's objects as the commands make them, so that their advice names commands."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from pipeline.cli.output import command, given_as_option, say, set_farewell
from pipeline.interrupts import Interrupted
from pipeline.library.display import Display
from pipeline.library.store import Store
from pipeline.search.domains.options import ProblemOptions
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.library.problems import Problem
    from pipeline.library.puzzles import Puzzle


class _CommandDisplay(Display):
    def note(self, *messages: str) -> None:
        for message in messages:
            say(message)

    def will_wait(self, settings: Settings, names: Sequence[str]) -> None:
        watch, resume = (self.how_to(verb, settings, names) for verb in ("status", "resume"))
        if settings.broker:
            stop = " && ".join(command("cancel", name) for name in names) or command("cancel")
            set_farewell(
                f"The workers carry on.\n  To follow them: {watch}\n  To stop them:   {stop}"
            )
        else:
            set_farewell(f"Stopped. Finished work is kept; to continue, run: {resume}")

    def how_to(self, verb: str, settings: Settings, names: Sequence[str]) -> str:
        one = names if len(names) == 1 else []
        if verb == "status":
            return command(verb, *one, "--watch")
        if len(names) > 1:
            return "the same command"
        return command(verb, *one, *_host_flags(settings))


def store_of(settings: Settings) -> Store:
    """Unlike `hstar.open`, this makes no database that a command would not."""
    return Store(settings, _CommandDisplay())


@contextmanager
def at_work(
    settings: Settings,
    farewell: str = "Stopped. Finished work is kept; run the same command to continue.",
) -> Iterator[Store]:
    """The store, for a call that takes a while. `farewell` is what Ctrl-C prints meanwhile.

    The call may run a user's file, so whatever it prints goes to standard error.
    """
    set_farewell(farewell)
    try:
        with redirect_stdout(sys.stderr):
            yield store_of(settings)
    except Interrupted:
        from db.occupancy import close_all

        close_all()  # the process ends without Python's own cleaning up
        raise


def problem_of(options: ProblemOptions, settings: Settings) -> "Problem":
    from pipeline.library.problems import Problem

    return Problem(options, settings.tables, _CommandDisplay())


def puzzle_of(options: ProblemOptions, settings: Settings) -> "Puzzle":
    from pipeline.library.puzzles import Puzzle

    return Puzzle(options, settings.tables, _CommandDisplay())


def _host_flags(settings: Settings) -> list[str]:
    """What a later command needs in order to run the jobs as this one does."""
    plugins = (word for path in dict.fromkeys(settings.plugins) for word in ("--plugin", str(path)))
    return [*given_as_option("broker"), *given_as_option("tables"), *plugins]
