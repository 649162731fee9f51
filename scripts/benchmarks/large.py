"""Import and export ten million rows. This takes long, so it runs only when it is named."""

from pathlib import Path

from scripts.benchmarks.datasets import import_and_export


def run(folder: Path) -> None:
    import_and_export(folder, 10_000_000)
