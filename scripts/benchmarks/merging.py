"""Merge a dataset's shards into SQLite and into PostgreSQL, and move it back."""

from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.lab.servers import Postgres
from scripts.lab.site import Site

ROWS, SHARDS = 1_000_000, 4
PUZZLE = "2x5"
"""Labelled by looking up a distance, with paths of 35 moves to replay."""


def run(folder: Path) -> None:
    shards = [f"{part}.db" for part in range(1, SHARDS + 1)]
    with Postgres() as postgres, Site(folder / "merging") as site:
        label = f"label d --puzzle {PUZZLE} --sample {ROWS}"
        for part, shard in enumerate(shards, 1):
            site.run(f"{label} --shard {part}/{SHARDS} --db {shard}")
        small = ROWS // 5
        site.run(f"label d --puzzle {PUZZLE} --sample {small} --db small.db")
        site.run("merge small.db --db warm.db")

        url = postgres.url(postgres.new_database())
        for what, rows, sources, target in (
            ("rows into SQLite", small, ["small.db"], "copy.db"),
            (f"rows of {SHARDS} shards into SQLite", ROWS, shards, "whole.db"),
            ("rows that are there already", ROWS, shards, "whole.db"),
            (f"rows of {SHARDS} shards into PostgreSQL", ROWS, shards, url),
            ("rows from PostgreSQL into SQLite", ROWS, [url], "back.db"),
        ):
            seconds, megabytes = measure(site, f"merge {' '.join(sources)} --db {target}")
            show(f"merge {rows:,} {what}", f"{rows / seconds:,.0f} rows/s, {megabytes:,.0f} MB")
