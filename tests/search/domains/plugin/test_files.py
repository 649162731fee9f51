"""A plug-in's states, which may look like anything."""

import pytest

from pipeline.errors import InputError
from pipeline.search.plugins import Plugins
from tests.files.helpers import instances

CORRIDOR = """
class Corridor:
    def parse(self, text):
        assert set(text) <= set("#@$., ") and "@" in text
        return text
    def format(self, state):
        return state
    def successors(self, state):
        return []
    def is_goal(self, state):
        return True
"""
LEVELS = ["##@$.#", "# @,$.#"]


@pytest.fixture(scope="module")
def read(write):
    source = write(CORRIDOR, "corridor.py")

    def read(text):
        found = instances(write(text), plugins=Plugins([source]), domain=f"{source}:Corridor")
        return [state for state, *_ in found]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "# two levels\n##@$.#\n\n# @,$.#\n",
        'state\n##@$.#\n"# @,$.#"\n',
        'state,cost\n##@$.#,1\n# a comment, with a comma\n"# @,$.#",2\n',
    ],
)
def test_a_state_may_begin_like_a_comment(read, text):
    assert read(text) == LEVELS


def test_a_faulty_state_is_not_taken_for_a_comment(read):
    with pytest.raises(InputError, match="line 2"):
        read("##@$.#\n##$$.#\n")
