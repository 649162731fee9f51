"""Generic code names no domain, and a new one gets everything for what it offers."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.search import domains
from pipeline.search.domain import Domain

ROOT = Path(__file__).parents[2]
MOVES = {
    "left": lambda ring: (*ring[1:], ring[0]),
    "right": lambda ring: (ring[-1], *ring[:-1]),
    "swap": lambda ring: (ring[1], ring[0], *ring[2:]),
}
TRUTH = {(0, 1, 2, 3, 4): 0}
for ring in (queue := list(TRUTH)):
    for child in {move(ring) for move in MOVES.values()} - TRUTH.keys():
        TRUTH[child] = TRUTH[ring] + 1
        queue.append(child)


@pytest.fixture
def toy(bench, monkeypatch):
    """As if its file lay among the other domains."""
    monkeypatch.setattr(domains, "__path__", [*domains.__path__, str(ROOT / "tests/search/toy")])
    yield bench
    del Domain.kinds["rings"], sys.modules[f"{domains.__name__}.rings"]


def labels(bench, name):
    query = f"SELECT state, optimal_cost FROM labels WHERE dataset = '{name}' ORDER BY number"
    return [(tuple(map(int, state.split())), cost) for state, cost in bench.site.rows(query)]


def test_no_generic_file_names_a_domain():
    names = re.compile(
        r"""(Tile|Grid|Graph|Knapsack|Tsp)Domain|["'](tiles|grid|graph|knapsack|tsp)["']"""
    )
    own = ROOT / "pipeline/search/domains"
    files = [f for top in ("db", "pipeline", "workers") for f in (ROOT / top).rglob("*.py")]
    found = {f.name for f in files if not f.is_relative_to(own) and names.search(f.read_text())}
    assert found == {"pdb.py", "histogram.py"}  # the heading over what --tiles names


def test_every_stop_on_the_manuals_path_of_an_instance_exists():
    stops = re.findall(r"`(\w+/\w+\.py):(\w+)`", (ROOT / "docs/development.md").read_text())
    assert stops
    for file, name in stops:
        [path] = filter(Path.exists, (ROOT / file, ROOT / "pipeline" / file))
        assert re.search(rf"^(def|class) {name}\b", path.read_text(), re.MULTILINE), (file, name)


def test_a_toy_domain_gets_every_sampler(toy):
    samplers = {
        "all": ("--all", 120),
        "sample": ("--sample 30", 30),
        "rest": ("--all --exclude sample", 90),
        "walks": ("--sample 20 --walk 3-9", 20),
        "near": ("--within 3", sum(depth <= 3 for depth in TRUTH.values())),
        "quota": ("--per-depth 2", sum(min(n, 2) for n in Counter(TRUTH.values()).values())),
    }
    for name, (options, size) in samplers.items():
        toy.run(f"label {name} --puzzle rings-5 {options}")
        found = labels(toy, name)
        assert [cost for _, cost in found] == [TRUTH[ring] for ring, _ in found]
        assert len(found if name == "walks" else set(found)) == size


def test_a_note_takes_the_domains_noun(toy):
    assert (
        "may repeat an instance" in toy.attempt("label d --puzzle rings-5 --sample 2 --walk 3").err
    )


def test_a_toy_domain_gets_optimal_moves_splits_and_arrays(toy):
    toy.run("label d --puzzle rings-5 --all --optimal-moves")
    toy.run("export d d.parquet --paths")
    rows = pq.read_table(toy.folder / "d.parquet").to_pylist()
    for row in rows:
        ring = tuple(row["board"])
        assert row["optimal_cost"] == len(row["solution"].split()) == TRUTH[ring]
        best = [name for name, move in MOVES.items() if TRUTH[move(ring)] < TRUTH[ring]]
        assert row["optimal_moves"] == (None if row["step"] else " ".join(best))
    splits = {(tuple(row["board"]), row["split"]) for row in rows}
    assert len(splits) == 120
    assert {split for _, split in splits} == {"train", "validation", "test"}

    toy.run("export d d.npz")
    assert np.load(toy.folder / "d.npz")["board"].shape == (120, 5)
    toy.run("label copy --puzzle rings-5 --from d.npz")
    assert labels(toy, "copy") == labels(toy, "d")


def test_a_toy_domain_gets_a_check_of_its_whole_space(toy):
    exact = toy.lookup(TRUTH)
    line = f"check --puzzle rings-5 --all --json --heuristic {exact} --heuristic 2*{exact}"
    found = list(json.loads(toy.run(line, status=1))["heuristics"].values())
    assert [(each["verdict"], each["overestimates"]) for each in found] == [
        ("proved", 0),
        ("refuted", 119),
    ]
    assert found[1]["counterexamples"]["overestimates"]["path"] in MOVES
