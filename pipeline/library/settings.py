"""Settings, from what a program gives or else from the variables that the command line reads.

No reader repeats a value that it refuses, since a password may have strayed into it.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from db.address import absolute_path, parse_address
from pipeline.errors import InputError
from pipeline.library import values
from pipeline.library.public import read
from pipeline.settings import DEFAULT_DATABASE, Settings


def settings_from(**given: Any) -> Settings:
    """Files are named in full, so that the program may change its folder afterwards."""
    found = {}
    for name, value in given.items():
        if value is None:
            value = os.environ.get(f"HSTAR_{name.upper()}") or _DEFAULTS.get(name)
        if value is not None and value != "":
            found[name] = read(name, value, _READERS[name])
    return Settings(**found)


def database(given: str | os.PathLike[str]) -> str:
    if not isinstance(place := parse_address(text := os.fspath(given)), Path):
        return text
    return f"sqlite:///{quote(str(place))}" if "://" in text else str(place)


def broker(text: str) -> str:
    from pipeline.jobs.broker_address import BrokerAddress

    BrokerAddress.parse(text)
    return text


def tables(given: object) -> Path:
    folder = absolute_path(values.no_url(given))
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    return folder


def plugins(given: object) -> tuple[Path, ...]:
    names = filter(None, given.split(os.pathsep)) if isinstance(given, str) else given
    return tuple(values.existing_file(name).absolute() for name in values.several(names))


def lease(given: str | float) -> float:
    with suppress(ValueError):
        if 1 <= (seconds := float(given)) <= 86_400:
            return seconds
    raise InputError("it must be a number of seconds from 1 to 86,400")


_DEFAULTS = {"db": DEFAULT_DATABASE}
_READERS: dict[str, Callable[[Any], Any]] = {
    "db": database,
    "broker": broker,
    "tables": tables,
    "plugins": plugins,
    "lease": lease,
}
