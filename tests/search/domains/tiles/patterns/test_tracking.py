"""An estimate that is updated move by move searches exactly as one that is made afresh."""

import numpy as np
import pytest

from pipeline.search.control import Limits
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns import anchors
from pipeline.search.domains.tiles.patterns.tracking import TRACKED_DEPTHS
from pipeline.search.plugins import Plugins, pin
from tests import oracle
from tests.search.algorithms.helpers import solve
from tests.search.domains.tiles.patterns.support import heuristic


def searches(domain, state, algorithm, formula, groups, folder, nodes):
    """With `pdb`, and with a function that gives its values for whole boards."""
    tables, path = heuristic(domain.tiles, groups), folder / "afresh.py"
    path.write_text("def h(boards):\n    return h.estimates(boards)\n")
    plugins = Plugins([path])
    plugins.load(pin(f"{path}:h"))[0].estimates = tables.estimates
    for text in (formula, formula.replace("pdb", f"{path}:h")):
        found = solve(
            domain, state, algorithm, text, patterns=tables, plugins=plugins, limits=Limits(nodes)
        )
        yield found.solution, found.expanded, found.generated, found.peak_frontier


@pytest.mark.parametrize("algorithm", ["idastar", "astar"])
@pytest.mark.parametrize(
    ("shape", "goal", "groups"),
    [
        ("3x3", "blank-last", [(1, 2, 4, 5), (3, 6, 7, 8)]),
        ("3x3", "spiral", [(1, 2, 3), (5, 6, 8)]),  # two tiles are in no table
        ("2x5", "1 2 0 3 4 5 6 7 8 9", [(1, 2, 5, 6), (3, 4, 7, 8, 9)]),  # a mirror, no diagonal
    ],
)
def test_pdb(algorithm, shape, goal, groups, tmp_path):
    domain = TileDomain(shape, goal)
    for state in domain.sample(0, 0, 2):
        updated, afresh = searches(domain, state, algorithm, "pdb", groups, tmp_path, 1200)
        assert updated == afresh


def test_pdb_in_a_formula_and_on_a_path_too_long_to_track(tmp_path):
    domain, groups = TileDomain("3x3"), [(1, 2, 4, 5), (3, 6, 7, 8)]
    for formula, depth in (
        ("max(0.9*pdb,manhattan)", 10),
        ("max(900*pdb,manhattan)", TRACKED_DEPTHS),
    ):
        updated, afresh = searches(domain, "867254301", "idastar", formula, groups, tmp_path, 2000)
        assert updated == afresh
        assert updated[-1] > depth


@pytest.mark.parametrize("most_anchored", [1, 500])
def test_distances_are_true_however_far_the_anchors_are(most_anchored, monkeypatch):
    monkeypatch.setattr(anchors, "_MOST_ANCHORED_ENTRIES", most_anchored)
    monkeypatch.setattr(anchors, "_tree", anchors._tree.__wrapped__)
    domain, groups = TileDomain("4x2"), [(1, 2, 3, 4, 6, 7), (5,)]
    boards = list(oracle.distances(domain.tiles.goal, 2))
    truths = {tiles: oracle.pattern_distances(domain.tiles.goal, 2, tiles) for tiles in groups}
    found = heuristic(domain.tiles, groups).per_table(np.array(boards, np.uint8))
    assert found.tolist() == [[truths[t][oracle.blur(b, t)] for t in groups] for b in boards]


@pytest.mark.parametrize(
    ("shape", "goal"), [("4x4", "blank-first"), ("3x5", "spiral"), ("7x2", None)]
)
def test_linear_conflict(shape, goal):
    domain = TileDomain(shape, goal)
    for state in domain.sample(0, 0, 3):
        # A scaled heuristic is not updated.
        updated, afresh = (
            solve(domain, state, "idastar", name, limits=Limits(100_000))._replace(seconds=0)
            for name in ("linear-conflict", "1*linear-conflict")
        )
        assert updated == afresh
