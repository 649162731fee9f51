"""What the setting of the broker names: a Redis server, and how far to trust it."""

import os
import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from db.errors import AddressError
from db.urls import ServerUrl

_TLS_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
# The first choice of each is the default.
_TLS_CHECKS: dict[str, dict[str, Any]] = {
    "ssl_cert_reqs": {"required": ssl.CERT_REQUIRED, "none": ssl.CERT_NONE},
    "ssl_check_hostname": {"true": True, "false": False},
}
_OPTIONS = {
    "redis": (),
    "rediss": (*_TLS_FILES, *_TLS_CHECKS),
    "redis+socket": ("virtual_host",),
}


@dataclass(frozen=True)
class BrokerAddress:
    url: ServerUrl
    database: int
    tls: dict[str, Any] | None
    """As the Redis client takes it."""

    @classmethod
    def parse(cls, text: str) -> "BrokerAddress":
        url = ServerUrl.parse(text, "broker")
        if url.scheme not in _OPTIONS:
            raise AddressError("the broker's URL must start with redis, rediss or redis+socket")
        known = _OPTIONS[url.scheme]
        options = {key: values[0] for key, values in url.options.items() if len(values) == 1}
        if not url.options.keys() <= options.keys() & known:
            takes = f"only {', '.join(known)}, each once" if known else "no options"
            raise AddressError(f"a broker's URL that starts with {url.scheme} takes {takes}")
        is_socket = url.scheme == "redis+socket"
        if is_socket and (url.host or not url.path):
            raise AddressError("the broker's socket must be named by its absolute path")
        number = (options.get("virtual_host") if is_socket else url.path.strip("/")) or "0"
        if not (number.isdecimal() and len(number) < 10):
            raise AddressError("the broker's database must be a number, such as /0")
        return cls(url, int(number), _tls(options) if url.scheme == "rediss" else None)

    @property
    def name(self) -> str:
        if self.url.scheme == "redis+socket":
            return f"/{self.url.path}"
        return f"{self.url.place or 'localhost'}/{self.database}"

    def for_celery(self) -> str:
        """Written afresh, so that Celery cannot read it in another way than it was checked."""
        url = self.url
        start = f"{url.scheme}://{quote(url.user, safe='')}:{quote(url.password, safe='')}@"
        if url.scheme == "redis+socket":
            return f"{start}/{quote(url.path)}?virtual_host={self.database}"
        return f"{start}{quote(url.place or 'localhost', safe=':[]')}/{self.database}"


def _tls(options: dict[str, str]) -> dict[str, Any]:
    settings: dict[str, Any] = {key: options[key] for key in _TLS_FILES if key in options}
    for key, file in settings.items():
        if not os.access(file, os.R_OK):
            raise AddressError(f"the broker's {key} names no file that can be read")
    for key, choices in _TLS_CHECKS.items():
        choice = options.get(key, next(iter(choices))).lower().removeprefix("cert_")
        if choice not in choices:
            raise AddressError(f"the broker's {key} must be {' or '.join(choices)}")
        settings[key] = choices[choice]
    return settings
