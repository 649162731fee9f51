"""Import a file of boards, label it, and export it to Parquet."""

from pathlib import Path

from pyarrow.parquet import read_metadata

from pipeline.search.domains.tiles.domain import TileDomain
from scripts.benchmarks.measuring import show_command
from scripts.lab.site import Site

_DOMAIN = TileDomain("2x5", "blank-last")
"""Labelled by looking up a distance, so that what is measured is the rows and not the search."""
_CHUNK = 100_000


def run(folder: Path) -> None:
    import_and_export(folder, 1_000_000)


def import_and_export(folder: Path, rows: int) -> None:
    with Site(folder / f"datasets-{rows}") as site:
        _write_boards(site.folder / "boards.csv", rows)
        site.run("label warm-up --puzzle 2x2 --all")
        label = f"label boards --puzzle {_DOMAIN.puzzle} --goal blank-last --from boards.csv"
        show_command(site, f"import and label {rows:,} rows", f"{label} --workers 1")
        show_command(site, f"export {rows:,} rows to Parquet", "export boards boards.parquet")
        assert read_metadata(site.folder / "boards.parquet").num_rows == rows


def _write_boards(path: Path, rows: int) -> None:
    """In random order, which is the worst for the index of states."""
    with path.open("w") as file:
        file.write("id,board\n")
        for start in range(0, rows, _CHUNK):
            states = _DOMAIN.sample(start, 0, _CHUNK)
            file.writelines(f"{number},{state}\n" for number, state in enumerate(states, start))
