"""Listed spaces agree with plain breadth-first search."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from pipeline.errors import InputError
from pipeline.search.control import StopFlag
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet
from pipeline.search.domains.permutation.patterns.listing import listing
from tests.search.domains.permutation.support import definitions, distances


@given(definitions())
def test_a_listing_holds_every_distance_and_no_more(definition):
    truth, listed = distances(definition), listing(definition)
    states, table = np.array(list(truth), np.uint8), listed.distances(StopFlag())
    indexes = listed.indexes(states)
    assert table[indexes].tolist() == list(truth.values())
    assert (table < 255).sum() == len(truth)
    assert (listed.states(indexes) == states).all()
    assert dict(enumerate(listed.depth_counts(StopFlag()))) == Counter(truth.values())


def test_a_space_deeper_than_a_byte_is_refused():
    turn = Move("turn", (0, 1), (1, 1))
    dials = Definition((PieceSet("A", 1, 17), PieceSet("B", 1, 19)), (0, 0), (turn,))
    with pytest.raises(InputError, match="too deep"):
        listing(dials).distances(StopFlag())
