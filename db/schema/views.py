"""The views. Each revision keeps the ones that it adds or replaces in a folder of SQL files."""

from pathlib import Path

_VERSIONS = Path(__file__).parents[1] / "migrations" / "versions"


def definitions(dialect: str, revision: str) -> dict[str, str]:
    """Every view's CREATE statement as of `revision`, by name."""
    files = sorted(_VERSIONS.glob("*_views/*.sql"))
    latest = {file.stem: file for file in files if file.parent.name <= f"{revision}_views"}
    # SQLite keeps a whole cost as an integer, and rounds down when it divides two integers.
    divisible = " * 1.0" if dialect == "sqlite" else ""
    infinity = "9e999" if dialect == "sqlite" else "CAST('Infinity' AS numeric)"
    return {
        name: file.read_text().format(divisible=divisible, infinity=infinity)
        for name, file in latest.items()
    }
