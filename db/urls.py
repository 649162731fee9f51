"""Read a server's URL strictly, so that no part of a password can pass for something else.

A mistyped URL can have its password anywhere. So one that fails to parse is never repeated, and
one that parses is named by its host, port and database alone.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from db.errors import AddressError, first_line

_HOST = re.compile(r"[\w.,/-]*|\[[\w:.%]+\]")
_PATH = re.compile(r"[\w./%$~+-]*")
_QUOTED = re.compile(r""" "[^"]*" | (?<!\w)'[^']*' | «[^»]*» | »[^«]*« """, re.VERBOSE)


@dataclass(frozen=True)
class ServerUrl:
    """Every part is decoded, and is empty if it was left out."""

    scheme: str
    host: str
    port: int | None
    path: str
    user: str = field(repr=False)
    password: str = field(repr=False)
    options: Mapping[str, list[str]] = field(repr=False)

    @classmethod
    def parse(cls, text: str, role: str) -> "ServerUrl":
        """`role` says in a refusal whose URL this is."""
        try:
            return cls._parse(text.strip())
        except ValueError:
            raise AddressError(
                f"the {role} is not a well-formed URL; check its host and port, "
                "and percent-encode any punctuation in its password"
            ) from None

    @classmethod
    def _parse(cls, text: str) -> "ServerUrl":
        parts = urlsplit(text)
        credentials, _, place = parts.netloc.rpartition("@")
        user, _, password = credentials.partition(":")
        host = place if parts.port is None else place.rpartition(":")[0]
        is_sound = (
            text.isprintable()
            and text.lower().startswith(f"{parts.scheme}://")
            and _HOST.fullmatch(unquote(host))
            and (parts.port is None or (host and parts.port))
            and _PATH.fullmatch(parts.path)
            # These show that punctuation in a password has cut it in two.
            and "#" not in text
            and "@" not in password + parts.query
            # A library written in C would take this for the end of all its settings.
            and "\0" not in unquote(text, errors="strict")
        )
        if not is_sound:
            raise ValueError
        return cls(
            parts.scheme,
            unquote(host.strip("[]")),
            parts.port,
            unquote(parts.path.removeprefix("/")),
            unquote(user),
            unquote(password),
            parse_qs(parts.query, keep_blank_values=True, strict_parsing=True),
        )

    @property
    def place(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host

    def explain(self, error: BaseException) -> str:
        """Why a connection failed. Servers and drivers quote what they were sent; this does not."""
        reason = str(error)
        # The user's name is among them, since it is where a misplaced password ends up.
        secrets = {self.user, self.password, *self.options.get("password", ())}
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            reason = re.sub(rf"(?<![\w.]){re.escape(secret)}(?![\w.])", "***", reason)
        return first_line(_QUOTED.sub("***", reason))
