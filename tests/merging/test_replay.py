import json
from itertools import product

import pytest

from pipeline.merging.replay import _lengths
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain

ONE_WAY = {"goal": [0, 0, 1, 2], "moves": {"a": [1, 2, 3, 0], "b": [1, 2, 0, 3]}}


@pytest.mark.parametrize(
    ("puzzle", "goal"),
    [("2x2", None), ("hanoi-2", None), ("topspin-5-2", "any-rotation"), ("one-way.json", None)],
)
def test_playing_backward_accepts_just_the_paths_that_the_rules_accept(write, puzzle, goal):
    if puzzle.endswith(".json"):
        puzzle = str(write(json.dumps(ONE_WAY), puzzle))
    domain = make_domain(ProblemOptions(puzzle, goal=goal))
    space = domain.space
    paths = [path for n in range(4) for path in product(range(len(space.moves))[:6], repeat=n)]
    states = space.write(space.numbered(0, min(space.size, 16)))
    pairs = list(product(states, map(space.write_moves, paths)))
    expected = [domain.instance(state).replay(solution) for state, solution in pairs]
    assert _lengths(domain, space, *zip(*pairs, strict=True)) == expected
    assert {None, 1, 2, 3} <= set(expected)
