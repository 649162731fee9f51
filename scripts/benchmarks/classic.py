"""IDA* on Korf's 100 with each classic heuristic, by the manual's one `hstar run`."""

import itertools
from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.reference import rows_of
from scripts.benchmarks.solving import FOLDER
from scripts.lab.site import Site

HEURISTICS = {
    "manhattan": "manhattan",
    "linear-conflict": "linear-conflict",
    "5-5-5": "pdb(1,2,4,5,8/3,6,7,10,11/9,12-15)",
    "6-6-3": "pdb(1,2,4,5,8,9/3,6,7,10,11,15/12-14)",
    "7-8": "pdb(1-7/8-15)",
}


def run(folder: Path) -> None:
    if not (rows := rows_of("korf100.csv")):
        return
    (folder / "korf.txt").write_text("\n".join(row["board"] for row in rows))
    options = " ".join(f"--heuristic '{name}={text}'" for name, text in HEURISTICS.items())
    with Site(folder, tables=FOLDER.path) as site:
        measure(site, "label korf --puzzle 4x4 --goal blank-first --from korf.txt")
        measure(site, f"run korf --algorithm idastar {options}")
        totals = []
        for name in HEURISTICS:
            query = f"SELECT cost, generated, seconds FROM results WHERE heuristic = '{name}'"
            costs, nodes, seconds = zip(*site.rows(f"{query} ORDER BY number"), strict=True)
            assert list(costs) == [int(row["optimal_length"]) for row in rows]
            totals.append((total := sum(nodes), time := sum(seconds)))
            figures = f"{total:,} nodes, {time:.3f} s, {total / time / 1e6:.1f} M nodes/s"
            show(name, figures)
    published = sum(int(row["ida_manhattan_generated"]) for row in rows)
    show("Manhattan's nodes as published", f"{published:,}")
    wins = all(b[0] < a[0] and b[1] < a[1] for a, b in itertools.pairwise(totals))
    show("each step wins in nodes and in time", "yes" if wins else "NO")
