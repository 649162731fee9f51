"""Where a process finds its database, its broker and its tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import platformdirs

DEFAULT_DATABASE = "hstar.db"
DEFAULT_LEASE = 30.0


def default_tables() -> Path:
    return platformdirs.user_cache_path("hstar") / "tables"


@dataclass(frozen=True)
class Settings:
    # The two addresses may hold passwords.
    db: str = field(default=DEFAULT_DATABASE, repr=False)
    broker: str | None = field(default=None, repr=False)
    tables: Path = field(default_factory=default_tables)
    plugins: tuple[Path, ...] = ()
    """The users' Python files that may run here."""
    lease: float = DEFAULT_LEASE
    """Seconds of silence after which a worker's job is given to another."""

    def allowing(self, plugins: Iterable[Path]) -> "Settings":
        """A file that the user names in a command, as in FILE.py:NAME, may run on this host."""
        return replace(self, plugins=(*self.plugins, *plugins))
