"""Published sets, which are kept outside the repository."""

import csv
from pathlib import Path

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def rows_of(name: str) -> list[dict[str, str]]:
    """Empty where the set is absent."""
    if not (REFERENCE / name).exists():
        print(f"  skipped: {REFERENCE / name} is absent")
        return []
    with (REFERENCE / name).open() as file:
        return list(csv.DictReader(file))
