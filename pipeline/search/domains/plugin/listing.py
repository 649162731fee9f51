"""Every state of a user's domain that can reach a goal."""

from collections.abc import Hashable, Iterable

from pipeline.errors import InputError
from pipeline.search.control import affordable_bytes, resident_bytes
from pipeline.search.domains.plugin.backward import disagreement, unlisted_goal
from pipeline.search.domains.plugin.rules import Rules

MOST_STATES = 1_000_000

_BETWEEN_MEMORY_CHECKS = 256
_LEAST_DEAD_ENDS = 10_000


def solvable_states(rules: Rules) -> Iterable[Hashable]:
    rules.require("predecessors", "goals")
    most_resident = resident_bytes() + affordable_bytes(None)
    states = list(rules.goals)
    onward = {goal: goal for goal in states}
    for done, state in enumerate(states, 1):
        for source, _ in rules.predecessors(state):
            if source not in onward:
                onward[source] = state
                states.append(source)
        is_due = not done % _BETWEEN_MEMORY_CHECKS
        is_full = is_due and resident_bytes() > most_resident
        if is_full or len(states) > MOST_STATES:
            most = "fit in memory" if is_full else f"the {MOST_STATES:,} that --all can list"
            raise InputError(f"{rules.name} has more states than {most}; use --sample")
    _require_closed(rules, onward)
    return states


def _require_closed(rules: Rules, onward: dict[Hashable, Hashable]) -> None:
    """Each listed state must reach a goal, and any other that moves lead to must not."""
    goals, outside = set(rules.goals), dict[Hashable, None]()
    for state, target in onward.items():
        targets = [move.state for move in rules.successors(state)]
        if state not in goals and target not in targets:
            raise disagreement(rules, state, target)
        outside.update((each, None) for each in targets if each not in onward)

    dead_ends = list(outside)
    most = len(dead_ends) + max(len(onward), _LEAST_DEAD_ENDS)  # they may be endless
    for state in dead_ends:
        if rules.is_goal(state):
            raise unlisted_goal(rules, state)
        for _, target, _ in rules.successors(state):
            if target in onward:
                raise disagreement(rules, state, target)
            if target not in outside and len(dead_ends) < most:
                outside[target] = None
                dead_ends.append(target)
