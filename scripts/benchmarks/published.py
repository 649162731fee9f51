"""Published hard boards through `hstar label`, on two workers."""

from collections.abc import Sequence
from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.reference import rows_of
from scripts.benchmarks.solving import FOLDER
from scripts.lab.site import Site

SLOWEST = 5


def run(folder: Path) -> None:
    if not (fifty := rows_of("korf_felner50.csv")):
        return
    with Site(folder, tables=FOLDER.path) as site:
        antipodes = rows_of("antipodes80.csv")
        _label(site, "4x4", "blank-last", antipodes, "the 15-puzzle's 17 antipodes")
        nodes, seconds = _label(site, "5x5", "blank-first", fifty, "Korf and Felner's 50")
    published = sum(int(row["ida_6666_generated"]) for row in fifty)
    show("  their nodes", f"{published / 1e9:,.0f} G: {published / sum(nodes):.1f}x ours")
    show("  our searches' processor time", f"{sum(seconds):,.0f} s")
    ranked = sorted(zip(seconds, (row["id"] for row in fifty), strict=True), reverse=True)
    show("  the median board's", f"{ranked[len(ranked) // 2][0]:,.0f} s")
    for took, board in ranked[:SLOWEST]:
        show(f"  board {board}", f"{took:,.0f} s")


def _label(
    site: Site, shape: str, goal: str, rows: Sequence[dict[str, str]], what: str
) -> tuple[Sequence[int], Sequence[float]]:
    """Returns each board's nodes and processor time."""
    puzzle = f"--puzzle {shape} --goal {goal} --workers 2"
    (site.folder / f"{shape}.txt").write_text("\n".join(row["board"] for row in rows))
    measure(site, f"pdb build {puzzle}")
    whole = measure(site, f"label {shape} {puzzle} --from {shape}.txt").seconds
    query = f"SELECT optimal_cost, generated, seconds FROM labels WHERE dataset = '{shape}'"
    costs, nodes, seconds = zip(*site.rows(f"{query} ORDER BY number"), strict=True)
    assert list(costs) == [int(row["optimal_length"]) for row in rows]
    show(f"{what}, each at its published cost", f"{whole:,.0f} s, {sum(nodes) / 1e9:.1f} G nodes")
    return nodes, seconds
