"""Options that several commands share."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from pipeline.settings import DEFAULT_DATABASE, DEFAULT_LEASE, Settings

Command = Callable[..., Any]

LARGEST_INTEGER = 2**62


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


def _setting(name: str, description: str, **details: Any) -> Callable[[Command], Command]:
    variable = f"HSTAR_{name.upper()}"
    return click.option(f"--{name}", envvar=variable, show_envvar=True, help=description, **details)


_SETTINGS = {
    "db": _setting(
        "db", f"SQLite file or PostgreSQL URL. Default: {DEFAULT_DATABASE}", metavar="URL"
    ),
    "broker": _setting("broker", "Redis URL. Without one, jobs run here.", metavar="URL"),
    "tables": _setting(
        "tables",
        "Folder of pattern databases. Default: in your cache.",
        type=click.Path(file_okay=False, path_type=Path),
    ),
    "lease": _setting(
        "lease",
        f"Silence after which a worker loses its job. Default: {DEFAULT_LEASE:g}",
        type=Amount(min=1, max=86_400),
        metavar="SECONDS",
    ),
}


def with_settings(*shown: str) -> Callable[[Command], Command]:
    """Pass the command one `settings`, made from the options named, or from all."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {field.name: arguments.pop(field.name, None) for field in fields(Settings)}
            if given["tables"]:
                given["tables"] = given["tables"].expanduser().absolute()
            return command(settings=Settings(**{k: v for k, v in given.items() if v}), **arguments)

        decorated: Command = wrapper
        for name in reversed(shown or _SETTINGS):
            decorated = _SETTINGS[name](decorated)
        return decorated

    return decorate


def with_limits(command: Command) -> Command:
    """Pass the command one `limits`."""

    @click.option("--max-nodes", type=Count(), help="Give up on an instance after this many nodes.")
    @click.option(
        "--max-seconds",
        type=Amount(min=0, min_open=True),
        metavar="SECONDS",
        help="Give up on an instance after this much processor time.",
    )
    @click.option("--max-cost", type=Count(0), help="Look for no solution that costs more.")
    @functools.wraps(command)
    def wrapper(max_nodes: int, max_seconds: float, max_cost: int, **arguments: Any) -> Any:
        from pipeline.search.control import Limits

        return command(limits=Limits(max_nodes, max_seconds, max_cost), **arguments)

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
goal = click.option(
    "--goal", metavar="G", help="blank-last (default), blank-first, spiral or a board."
)
tiles = click.option(
    "--tiles",
    multiple=True,
    metavar="1,2,3",
    help="The tiles of one table; repeat it. Default: the best tables that fit in memory.",
)


def puzzle(*, required: bool) -> Callable[[Command], Command]:
    return click.option(
        "--puzzle", "shape", metavar="RxC", required=required, help="Rows by columns."
    )
