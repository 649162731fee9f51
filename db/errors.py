"""Errors of the store, whose messages are meant for the user and hold no password."""

import re

_CREDENTIALS = re.compile(r"(://[^:/@\s]*:)[^\n]*(?=@)|(password=)[^&\s]+", re.IGNORECASE)


class StoreError(Exception):
    """The address, the database or a query is wrong."""

    exit_status = 2


class EmptyStoreError(StoreError):
    """Nothing has been stored at this address."""


class UnavailableError(StoreError):
    """The database did not answer or could not write. The same call may succeed later."""

    exit_status = 3


class LockedError(UnavailableError):
    """Another process holds SQLite's only write lock."""


def redact(text: str) -> str:
    """Hide the password of every URL in `text`."""
    return _CREDENTIALS.sub(lambda match: f"{match[1] or match[2]}***", text)


def first_line(error: BaseException) -> str:
    return redact(str(getattr(error, "orig", error)).strip().partition("\n")[0])
