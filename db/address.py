"""What the setting of the database names: a SQLite file, or a PostgreSQL server."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from db.errors import AddressError
from db.urls import ServerUrl

# Of a mistyped URL or a connection string. A file such as lr=0.1.db is neither.
_SERVER_MARKS = re.compile(r"@|:/|[:=](?![\w.:=/+-]*\.(db|sqlite3?)$)")
_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?://([^?]*)")
# The options that say where the server is, and so appear in messages.
_PLACE_OPTIONS = {
    "host": re.compile(r"([\w./~+-]+(:[0-9]{1,5})?,?)++|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*"),
    "port": re.compile(r"[0-9]{1,5}(,[0-9]{1,5})*"),
    "dbname": re.compile(r"[\w.$~+-]+"),
}


def parse_address(text: str) -> Path | ServerUrl:
    if match := _SQLITE_URL.match(text):
        if not match[1].startswith("/") or match[1] in ("/", "/:memory:"):
            raise AddressError("a SQLite database must be a file, as in sqlite:///hstar.db")
        if re.search(r":[^/]*@.*/", match[1]) and not os.path.exists(match[1][1:]):  # noqa: PTH110
            raise AddressError("a SQLite database is a file, and has no user, password or host")
        return absolute_path(unquote(match[1][1:]))
    if "://" in text:
        return _server(text)
    file = absolute_path(text)
    # A file's name is printed, so one that may hold a password must not be taken for a file.
    unseen = file.name if os.path.isdir(file.parent) else text  # noqa: PTH112
    if _SERVER_MARKS.search(unseen) and not os.path.exists(file):  # noqa: PTH110
        raise AddressError(
            "the database is neither a plain file name nor a PostgreSQL URL; "
            "for a new file with @, : or = in its name, write sqlite:///FILE"
        )
    return file


def name_of(address: Path | ServerUrl) -> str:
    if isinstance(address, Path):
        return str(address)
    host, port, database = (",".join(address.options.get(key, ())) for key in _PLACE_OPTIONS)
    place = host or address.place or "localhost"
    return f"{place}{port and f':{port}'}/{database or address.path}"


def absolute_path(file: str) -> Path:
    # Unlike Path's, this leaves the ~ of an unknown user as it is.
    return Path(os.path.expanduser(file)).absolute()  # noqa: PTH111


def _server(text: str) -> ServerUrl:
    url = ServerUrl.parse(text, "database")
    if url.scheme.partition("+")[0] not in ("postgres", "postgresql"):
        raise AddressError("the database must be a SQLite file or a PostgreSQL URL")

    from psycopg.pq import Conninfo

    if url.options.keys() - {option.keyword.decode() for option in Conninfo.get_defaults()}:
        raise AddressError(
            "the database URL has an option that PostgreSQL does not know; "
            "check its spelling, and percent-encode any punctuation in the password"
        )
    for key, values in url.options.items():
        if len(values) > 1 and key != "host":
            raise AddressError(f"the database URL gives {key} more than once")
    for key, pattern in _PLACE_OPTIONS.items():
        if not all(map(pattern.fullmatch, url.options.get(key, ()))):
            raise AddressError(f"the database URL has a malformed {key} among its options")
    return url
