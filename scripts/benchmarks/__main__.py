"""Print the figures of docs/performance.md. Run it on an idle machine with at least two cores."""

import importlib
import os
import tempfile
from pathlib import Path

import click

PARTS = (
    *("fifteen", "twentyfour", "sharing", "tables", "rectangles"),
    *("scaling", "algorithms", "tours", "checks", "datasets", "graphs"),
    *("permutations", "depths", "pancakes", "hanoi", "memory"),
    *("lookups", "learned", "library", "audits", "merging", "starting"),
)
LONG_PARTS = ("published", "large", "rings", "classic", "cubes", "large_cubes", "stores")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, *LONG_PARTS]))
def main(parts: tuple[str, ...]) -> None:
    """Run the PARTS of the benchmark that are named, or all but the long ones."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for part in parts or PARTS:
        module = importlib.import_module(f"scripts.benchmarks.{part}")
        print(str(module.__doc__).partition("\n")[0], flush=True)
        with tempfile.TemporaryDirectory(prefix="hstar-") as folder:
            module.run(Path(folder))


main()
