"""Published hard boards through `hstar label`, on two workers."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.search.domains.tiles.notation import from_states, parse_puzzle
from pipeline.search.domains.tiles.tuned.runner import Runner
from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.reference import rows_of
from scripts.benchmarks.solving import FOLDER, default_heuristic, forecast_nodes
from scripts.lab.site import Site

EASIEST = 25


def run(folder: Path) -> None:
    boards = sorted(rows_of("korf_felner50.csv"), key=lambda row: int(row["ida_6666_generated"]))
    if not boards:
        return
    with Site(folder, tables=FOLDER.path) as site:
        _label(
            site, "4x4", "blank-last", rows_of("antipodes80.csv"), "the 15-puzzle's 17 antipodes"
        )
        seconds, nodes = _label(
            site, "5x5", "blank-first", boards[:EASIEST], f"Korf and Felner's {EASIEST} easiest"
        )
    published = sum(int(row["ida_6666_generated"]) for row in boards[:EASIEST])
    show("their published nodes", f"{published / 1e9:.0f} G: {published / nodes:.1f}x ours")

    # The iteration that proves a cost is the one part of the work that luck cannot shorten.
    runner = Runner(default_heuristic(parse_puzzle("5x5", "blank-first")))
    proofs = [
        forecast_nodes(runner, from_states([row["board"]], 25)[0], int(row["optimal_length"]) - 2)
        for row in boards
    ]
    scale = sum(proofs) / sum(proofs[:EASIEST])
    show("their nodes, over the forecast of their proofs", f"{nodes / sum(proofs[:EASIEST]):.2f}")
    show(
        "all 50, scaled by that",
        f"{scale * nodes / 1e9:.0f} G nodes, {scale * seconds / 3600:.1f} h",
    )


def _label(
    site: Site, shape: str, goal: str, rows: Sequence[dict[str, str]], what: str
) -> tuple[float, int]:
    puzzle = f"--puzzle {shape} --goal {goal} --workers 2"
    (site.folder / "boards.txt").write_text("\n".join(row["board"] for row in rows))
    measure(site, f"pdb build {puzzle}")
    seconds = measure(site, f"label {shape} {puzzle} --from boards.txt").seconds
    query = f"SELECT optimal_cost, generated FROM labels WHERE dataset = '{shape}' ORDER BY number"
    costs, nodes = zip(*site.rows(query), strict=True)
    assert list(costs) == [int(row["optimal_length"]) for row in rows]
    show(f"{what}, each at its published cost", f"{seconds:.0f} s, {sum(nodes) / 1e9:.1f} G nodes")
    return seconds, sum(nodes)
