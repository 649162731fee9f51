import pytest


@pytest.fixture(autouse=True)
def _with_fewer_states_near_the_goal(replace):
    """On the 8-puzzle, these still reach depth 12."""
    replace("pipeline.checks.zones._NEAR_THE_ONE_GOAL", 2000)
