"""Print the figures of docs/performance.md. Run it on an idle machine with at least two cores."""

import importlib
import os
import tempfile
from pathlib import Path

import click

PARTS = ("fifteen", "twentyfour", "scaling", "algorithms", "checks", "datasets")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "large"]))
def main(parts: tuple[str, ...]) -> None:
    """Run the PARTS of the benchmark that are named, or all but `large`."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for part in parts or PARTS:
        module = importlib.import_module(f"scripts.benchmarks.{part}")
        print(str(module.__doc__).partition("\n")[0], flush=True)
        with tempfile.TemporaryDirectory(prefix="hstar-") as folder:
            module.run(Path(folder))


main()
