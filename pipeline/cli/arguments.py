"""What no command accepts, though click would. It is refused before any command sees it."""

import re
from collections import Counter
from collections.abc import Sequence

import click

from pipeline.errors import InputError
from pipeline.library import values

_ADDRESS_OPTIONS = ("db", "broker", "databases")


def require_unambiguous(
    command: click.Command, words: Sequence[str], parent: click.Context | None = None
) -> None:
    context = click.Context(command, parent, **command.context_settings)
    parsed, rest, mentions = command.make_parser(context).parse_args(list(words))
    for parameter, count in Counter(mentions).items():
        name = _name(parameter)
        if count > 1 and _holds_one_value(parameter):
            raise click.UsageError(f"{name} is given {count} times, but takes one value")
        if parameter.name not in _ADDRESS_OPTIONS:
            given = parsed.get(str(parameter.name))
            for value in given if isinstance(given, list | tuple) else [given]:
                _require_text(name, str(value))
    if not rest or command.get_help_option(context) in mentions:
        return
    if not isinstance(command, click.Group):
        # Not repeated, since a space in a password leaves its second half here.
        raise click.UsageError(
            f"there are more arguments than `{command.name}` takes; quote any that holds a space"
        )
    if below := command.get_command(context, rest[0]):
        require_unambiguous(below, rest[1:], context)


def shield_negative_state(word: str) -> str:
    """A state such as "-2 1 3" is no option, and a space before it tells click so."""
    return f" {word}" if re.match(r"-[0-9]+[\s,]", word) else word


def _require_text(name: str, value: str) -> None:
    try:
        values.text(value)
    except InputError as error:
        raise click.UsageError(f"{name} {error}") from None


def _holds_one_value(parameter: click.Parameter) -> bool:
    """A plain flag means the same however often it is given. One with an opposite does not."""
    is_plain_flag = getattr(parameter, "is_flag", False) and not parameter.secondary_opts
    return not (parameter.multiple or is_plain_flag)


def _name(parameter: click.Parameter) -> str:
    if isinstance(parameter, click.Option):
        return "/".join([*parameter.opts, *parameter.secondary_opts])
    return str(parameter.name).upper().replace("_", " ")
