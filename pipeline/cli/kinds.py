"""The library's readers of values, as types of options."""

from collections.abc import Callable
from typing import Any

import click

from pipeline.errors import InputError


class ReadBy(click.ParamType[Any]):
    def __init__(self, read: Callable[[Any], Any], name: str) -> None:
        self._read, self.name = read, name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._read(value)
        except InputError as error:
            raise click.BadParameter(str(error)) from None
