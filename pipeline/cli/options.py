"""Options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from db.address import parse_address
from pipeline.errors import InputError
from pipeline.library import keywords, values
from pipeline.library import settings as readers
from pipeline.search.domains.options import MOVE_CONVENTIONS, MOVE_CONVENTIONS_HELP
from pipeline.settings import DEFAULT_DATABASE, DEFAULT_LEASE, Settings

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_DASH = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)

# Completions for values that click must not read as paths, since it would repeat a stray URL.
file_names, _folder_names = FILE.shell_complete, click.Path(file_okay=False).shell_complete


class ReadBy(click.ParamType[Any]):
    """One of the library's readers of values, as the type of an option."""

    def __init__(self, read: Callable[[Any], Any], name: str) -> None:
        self._read, self.name = read, name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._read(value)
        except InputError as error:
            raise click.BadParameter(str(error)) from None


class Count(ReadBy):
    def __init__(self, least: int = 1, most: int = values.LARGEST_INTEGER) -> None:
        super().__init__(functools.partial(values.count, least=least, most=most), "N")


SPAN = ReadBy(values.span, "N|A-B")
_AMOUNT = ReadBy(values.amount, "X")
_ABOVE_ZERO = ReadBy(functools.partial(values.amount, above_zero=True), "X")


def together(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda c, option: option(c), reversed(options), command)


def _setting(
    name: str, read: Callable[[str], Any], description: str, metavar: str, **more: Any
) -> Decorator:
    """`read` must not repeat a value that it refuses: a password may have strayed into it."""
    kind = ReadBy(read, metavar)
    return click.option(
        f"--{name}",
        envvar=f"HSTAR_{name.upper()}",
        show_envvar=True,
        callback=lambda context, option, text: kind(text, option, context) if text else None,
        metavar=metavar,
        help=description,
        **more,
    )


def _database(text: str) -> str:
    parse_address(text)
    return text


_SETTINGS = {
    "db": _setting(
        "db",
        _database,
        f"SQLite file or PostgreSQL URL. Default: {DEFAULT_DATABASE}",
        "URL",
        shell_complete=file_names,
    ),
    "broker": _setting("broker", readers.broker, "Redis URL. Without one, jobs run here.", "URL"),
    "tables": _setting(
        "tables",
        readers.tables,
        "Folder of pattern databases. Default: in your cache.",
        "DIRECTORY",
        shell_complete=_folder_names,
    ),
    "plugins": click.option(
        "--plugin",
        "plugins",
        envvar="HSTAR_PLUGINS",
        show_envvar=True,
        type=FILE,
        multiple=True,
        help="A Python file that jobs may run here.",
    ),
    "lease": _setting(
        "lease",
        readers.lease,
        f"Silence after which a worker loses its job. Default: {DEFAULT_LEASE:g}",
        "SECONDS",
    ),
}


def with_settings(*shown: str) -> Decorator:
    """Pass the command one `settings`, made from the options named, or from all."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {field.name: arguments.pop(field.name, None) for field in fields(Settings)}
            return command(settings=Settings(**{k: v for k, v in given.items() if v}), **arguments)

        return together(*(_SETTINGS[name] for name in shown or _SETTINGS))(wrapper)

    return decorate


def method(*, multiple: bool) -> Decorator:
    """An option for each field of a Method."""
    option = functools.partial(click.option, multiple=multiple)
    return together(
        option(
            "--algorithm", metavar="A", help="astar, idastar, batched-astar, beam, bfs and more."
        ),
        option(
            "--heuristic",
            metavar="H",
            help="manhattan, pdb, pdb(1-4/5-8), max(a,b), FILE.py:FUNCTION and more.",
        ),
        option(
            "--weight",
            type=_AMOUNT,
            metavar="W",
            help="Of weighted-astar (default 2) or batched-astar (1).",
        ),
        option(
            "--batch-size",
            "--beam-width",
            "batch_size",
            type=Count(),
            help="States that batched-astar or beam expands at once. Default: 100",
        ),
        option("--ties", type=click.Choice(["high-g", "low-g"]), help="Default: high-g"),
        option("--seed", type=Count(0), help="Of a local search. Default: 0"),
    )


limits = together(
    click.option("--max-nodes", type=Count(), help="Give up on an instance after this many nodes."),
    click.option(
        "--max-seconds",
        type=_ABOVE_ZERO,
        metavar="SECONDS",
        help="Give up on an instance after this much processor time.",
    ),
    click.option(
        "--max-cost", type=_AMOUNT, metavar="COST", help="Look for no solution that costs more."
    ),
    click.option(
        "--max-memory",
        type=ReadBy(values.size, "SIZE"),
        help="For one search's states. Default: up to 2GiB",
    ),
)


def cores(name: str, description: str) -> Decorator:
    return click.option(
        name,
        type=Count(1, values.MOST_WORKERS),
        default=keywords.cores,
        help=f"{description} Default: every core.",
    )


workers = cores("--workers", "Cores to use on this machine.")
detach = click.option(
    "--detach", is_flag=True, help="Queue the jobs for Celery workers and return."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
tiles = click.option(
    "--tiles",
    multiple=True,
    metavar="1,2,3",
    help="The pieces of one table; repeat it. For cube3, a size such as 320MB, or korf. "
    "Default: the best that the job repays and the memory holds.",
)
split = click.option(
    "--split",
    type=click.Choice(values.SPLITS),
    multiple=True,
    help="Only this split; repeat it for two.",
)
given_moves = click.option(
    "--moves",
    type=click.Choice(MOVE_CONVENTIONS),
    help=f"How to read the solutions in the dataset's files. {MOVE_CONVENTIONS_HELP}",
)
