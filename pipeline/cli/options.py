"""Options that several commands share."""

import functools
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from db.address import absolute_path, parse_address
from pipeline.cli.arguments import refuse_url
from pipeline.settings import DEFAULT_DATABASE, DEFAULT_LEASE, Settings

Command = Callable[..., Any]

LARGEST_INTEGER = 2**62
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Count(click.ParamType[int]):
    """A whole number, also written as 1e6, 1_000_000 or 1,000,000."""

    name = "N"

    def __init__(self, least: int = 1, most: int = LARGEST_INTEGER) -> None:
        self._least, self._most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if re.fullmatch(r"\d{1,3}([,_]\d{3})+|\d+(\.\d+)?[eE]\d\d?|\d+", text):
            number = Decimal(text.replace(",", ""))
            if self._least <= number <= self._most and number == int(number):
                return int(number)
        most = "" if self._most == LARGEST_INTEGER else f" to {self._most:,}"
        raise click.BadParameter(f"{text!r} is not a whole number from {self._least}{most}")


class Amount(click.FloatRange):
    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        amount = float(super().convert(value, param, ctx))
        if not math.isfinite(amount):
            self.fail(f"{value!r} is not a finite number", param, ctx)
        return amount


class Bytes(click.ParamType[int]):
    name = "SIZE"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([MGT])(i?)B?", str(value), re.IGNORECASE)
        if not match or float(match[1]) < 1e-6:
            raise click.BadParameter(f"{value!r} is not a size such as 500MB or 2GB")
        unit: int = (1024 if match[3] else 1000) ** (2 + "MGT".index(match[2].upper()))
        return int(float(match[1]) * unit)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda c, option: option(c), reversed(options), command)


def _setting(
    name: str, read: Callable[[str], Any], description: str, metavar: str
) -> Callable[[Command], Command]:
    """`read` must not repeat a value that it refuses: a password may have strayed into it."""
    return click.option(
        f"--{name}",
        envvar=f"HSTAR_{name.upper()}",
        show_envvar=True,
        callback=lambda _context, _option, text: read(text) if text else None,
        metavar=metavar,
        help=description,
    )


def _database(text: str) -> str:
    parse_address(text)
    return text


def _broker(text: str) -> str:
    from pipeline.jobs.broker_address import BrokerAddress

    BrokerAddress.parse(text)
    return text


def _tables(text: str) -> Path:
    refuse_url("the folder of tables", text)
    folder = absolute_path(text)
    if folder.exists() and not folder.is_dir():
        raise click.BadParameter(f"{folder} is not a folder")
    return folder


def _lease(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (seconds := float(text)) <= 86_400:
            return seconds
    raise click.BadParameter("it must be a number of seconds from 1 to 86,400")


_SETTINGS = {
    "db": _setting(
        "db", _database, f"SQLite file or PostgreSQL URL. Default: {DEFAULT_DATABASE}", "URL"
    ),
    "broker": _setting("broker", _broker, "Redis URL. Without one, jobs run here.", "URL"),
    "tables": _setting(
        "tables", _tables, "Folder of pattern databases. Default: in your cache.", "DIRECTORY"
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
        _lease,
        f"Silence after which a worker loses its job. Default: {DEFAULT_LEASE:g}",
        "SECONDS",
    ),
}


def with_settings(*shown: str) -> Callable[[Command], Command]:
    """Pass the command one `settings`, made from the options named, or from all."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {field.name: arguments.pop(field.name, None) for field in fields(Settings)}
            return command(settings=Settings(**{k: v for k, v in given.items() if v}), **arguments)

        return together(*(_SETTINGS[name] for name in shown or _SETTINGS))(wrapper)

    return decorate


def method(*, multiple: bool) -> Callable[[Command], Command]:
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
            type=Amount(min=0),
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


def with_limits(command: Command) -> Command:
    """Pass the command one `limits`."""

    @click.option("--max-nodes", type=Count(), help="Give up on an instance after this many nodes.")
    @click.option(
        "--max-seconds",
        type=Amount(min=0, min_open=True),
        metavar="SECONDS",
        help="Give up on an instance after this much processor time.",
    )
    @click.option(
        "--max-cost",
        type=Amount(min=0),
        metavar="COST",
        help="Look for no solution that costs more.",
    )
    @click.option("--max-memory", type=Bytes(), help="For one search's states. Default: up to 2GiB")
    @functools.wraps(command)
    def wrapper(
        max_nodes: int, max_seconds: float, max_cost: float, max_memory: int, **arguments: Any
    ) -> Any:
        from pipeline.search.control import Limits

        return command(limits=Limits(max_nodes, max_seconds, max_cost, max_memory), **arguments)

    return wrapper


def _every_core() -> int:
    from pipeline import host

    return host.cores()


def cores(name: str, description: str) -> Callable[[Command], Command]:
    return click.option(
        name, type=Count(1, 1024), default=_every_core, help=f"{description} Default: every core."
    )


workers = cores("--workers", "Cores to use on this machine.")
detach = click.option(
    "--detach", is_flag=True, help="Queue the jobs for Celery workers and return."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
groups = click.option(
    "--tiles",
    "groups",
    multiple=True,
    metavar="1,2,3",
    help="The pieces of one table; repeat it. For cube3, a size such as 320MB, or korf. "
    "Default: the best tables that fit in memory.",
)
