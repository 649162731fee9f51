"""Other people's answers, a whole graph, and heuristics as columns, each with one worker."""

import json
from pathlib import Path

from scripts.benchmarks.measuring import show_command
from scripts.lab.site import Site

ANSWERS = 100_000
SIDE = 300


def run(folder: Path) -> None:
    cells = [(row, column) for row in range(SIDE) for column in range(SIDE)]
    roads = (
        f"p{r}.{c},p{r + down}.{c + across},{100 + (r * 31 + c * 17 + down) % 97}\n"
        for r, c in cells
        for down, across in ((0, 1), (1, 0))
        if max(r + down, c + across) < SIDE
    )
    (folder / "roads.csv").write_text("from,to,cost\n" + "".join(roads))
    (folder / "guess.csv").write_text(
        "place,h\n" + "".join(f"p{r}.{c},{100 * (r + c)}\n" for r, c in cells)
    )
    (folder / "one.csv").write_text("from,to,cost\na,b,1\n")
    with Site(folder) as site:
        site.run(f"label ours --puzzle 3x3 --sample {ANSWERS}")
        site.run("export ours theirs.parquet --moves tile")
        site.run("label theirs --from theirs.parquet")
        # These compile the kernels, and leave only the answers for the check that is timed.
        site.run("check --graph one.csv --goal b")
        check = "check theirs --heuristic manhattan --paths 0 --workers 1"
        assert json.loads(site.run(f"{check} --json").out)["answers"]["correct"] == ANSWERS

        show_command(site, f"replay and judge {ANSWERS:,} solutions of 3x3", check)
        export = "export ours e.parquet --heuristic manhattan --heuristic linear-conflict"
        site.run(f"{export} --split test")
        show_command(site, f"export {ANSWERS:,} rows with two heuristics", export)
        graph = "check --graph roads.csv --goal p0.0 --estimates guess.csv --workers 1"
        show_command(site, f"prove a heuristic on {len(cells):,} places", graph)
