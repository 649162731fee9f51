import pytest

from pipeline.jobs import follow


def looks_until(end, left_at):
    """The moments at which a command looks at work on 1,000 instances."""
    pace, moments = follow.Pace(1000, 0.0), [0.0]
    while (now := moments[-1]) < end:
        moments.append(now + pace.pause(left_at(now), now))
    return moments


@pytest.fixture(autouse=True)
def _as_a_user_has_it(_with_little_waiting, replace):
    replace("pipeline.jobs.follow._POLL_SECONDS", 0.5)


def test_steady_work_is_seldom_looked_at_and_yet_its_end_is_seen_at_once():
    moments = looks_until(60, lambda now: 1000 - 25 * int(now / 1.5))
    assert len(moments) < 160
    assert moments[-1] < 60.35


def test_one_slow_instance_at_the_end_is_seldom_looked_at():
    assert len(looks_until(60, lambda now: 1 if now else 1000)) < 150
