"""Errors of the store, whose messages are meant for the user and hold no password."""

import re

_LONGEST_STORED = 10_000
_ADDRESSES = re.compile(
    r"""
      [a-z][\w+]{0,30}://.*@[^\s'"]*                   # any URL with credentials
    | (postgres|redis)[\w+]{0,30}:/+[^\s/,;][^\s'"]*   # a server's URL without
    | \b\w{0,30}(password|passwd|pwd)\s*=.*            # the rest of a connection string
    """,
    re.IGNORECASE | re.VERBOSE,
)


class StoreError(Exception):
    """The address, the database or a query is wrong."""

    exit_status = 2


class AddressError(StoreError):
    """A setting names no file or server. The message never repeats it."""


class EmptyStoreError(StoreError):
    """Nothing has been stored at this address."""


class UnavailableError(StoreError):
    """The database did not answer or could not write. The same call may succeed later."""

    exit_status = 3


class LockedError(UnavailableError):
    """Another process holds SQLite's only write lock."""


class OccupiedError(StoreError):
    """Another host has the SQLite file."""

    exit_status = 3


def redact(text: str) -> str:
    """Hide the addresses in a text that someone else wrote: a library, a plug-in or the user."""
    return _ADDRESSES.sub("***", text)


def storable(error: str) -> str:
    """With no address, no character that a database refuses, and a bounded length."""
    text = redact(error).replace("\0", r"\x00").encode(errors="backslashreplace").decode()
    return text[:_LONGEST_STORED]


def first_line(error: BaseException | str) -> str:
    return redact(str(getattr(error, "orig", error)).strip().partition("\n")[0])
