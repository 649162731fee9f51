"""IDA* with the gap heuristic, for plain and burnt pancakes.

A pancake has two *faces*: 2 * size, and 2 * size + 1, which is the burnt one if any is. The plate
is one size more than the largest pancake. The search never holds a stack, only its inverse:

    heights[depth, size]   2 * (how many pancakes lie above), plus 1 if the odd face is up
    touching[face]         the face that it lies against, or AIR

So a flip puts the top face onto some pancake, and reflects the heights above it, 16 at a time.

A flip closes at most one gap, and the *slack* is how many more flips are left than gaps. With no
slack, every flip must put the top onto the next size up or down. Most nodes are of that kind.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, generate
from pipeline.search.algorithms.status import RUNNING
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.deepening import Scope
from pipeline.search.intrinsics import load_byte, reflect_bytes, signed, unsigned
from pipeline.search.outcome import SHARES

AIR = 0
_ABSENT = 255
"""The height of the sizes that no pancake has. No flip reaches down to it."""
_QUICK, _QUICK_INVERSE, _FULL = range(3)
_LEVEL = np.dtype([(name, np.int64) for name in ("top", "gaps", "onto", "tried")])


class Workspace(NamedTuple):
    burnt: bool
    moves: Array
    """The number of the move that flips each count of pancakes."""
    inverse: Array
    """The inverse of the stack that is being solved."""
    heights: Array
    touching: Array
    levels: Array
    """For each depth: the top face, the gaps, the face flipped onto, and the flips tried."""
    pending: Array
    """Flips that close a gap and wait their turn, each as 256 * depth + the size to flip onto."""
    subtrees: Array
    """Its one item counts the nodes that an iteration has met at the shared depth."""

    def prepare(self, state: Array) -> int:
        for place in range(len(state)):
            face = upper_face(self.burnt, state, place)
            self.inverse[(face >> 1) - 1] = 2 * place + 2 + (face & 1) if self.burnt else place + 1
        return count_gaps(self.burnt, state)

    def search_to_bound(self, scope: Scope, state: Array, path: Array, meter: Meter) -> bool:
        gaps = count_gaps(self.burnt, state)
        return not gaps or _search_to_bound(self, scope, state, gaps, path, meter)


def workspace_for(burnt: bool, moves: Array, longest_path: int) -> Workspace:
    count, depths = len(moves) - 1, longest_path + 1
    heights = np.full((depths, (count + 3 + 15) // 16 * 16), _ABSENT, np.uint8)
    touching, levels = np.zeros(2 * count + 4, np.uint8), np.zeros(depths, _LEVEL)
    pending, subtrees = np.zeros(depths + 2, np.int64), np.zeros(1, np.int64)
    inverse = np.zeros(count, np.uint8)
    return Workspace(burnt, moves, inverse, heights, touching, levels, pending, subtrees)


@inlined
def is_gap(burnt: bool, face: int, other: int) -> int:
    """Whether faces of two pancakes do not touch in the goal. A plain one may lie either way up."""
    return int(abs(face - other if burnt else (face >> 1) - (other >> 1)) != 1)


@inlined
def upper_face(burnt: bool, stack: Array, place: int) -> int:
    if place == len(stack):
        return 2 * place + 2
    return signed(stack[place]) * (1 if burnt else 2)


@inlined
def count_gaps(burnt: bool, stack: Array) -> int:
    gaps = 0
    for place in range(len(stack)):
        lower_face = upper_face(burnt, stack, place) ^ 1
        gaps += is_gap(burnt, lower_face, upper_face(burnt, stack, place + 1))
    return gaps


@inlined
def _search_to_bound(
    work: Workspace, scope: Scope, stack: Array, gaps: int, path: Array, meter: Meter
) -> bool:
    """Slack that is spent late opens small subtrees, and those hold solutions most densely.

    So two quick passes, which keep their slack until most gaps are closed, precede the full one.
    The second is for a stack that needs its slack early: the inverse has the same paths, backward.
    """
    for each in range(_QUICK if meter.bound > gaps else _FULL, _FULL + 1):
        _lay_out(work, work.inverse if each == _QUICK_INVERSE else stack, gaps)
        if _iterate(work, scope, len(stack) if each == _FULL else gaps // 4, path, meter):
            length = int(meter.bound)
            for step in range(length // 2 if each == _QUICK_INVERSE else 0):
                path[step], path[length - 1 - step] = path[length - 1 - step], path[step]
            return True
        if meter.halt != RUNNING:
            break
    return False


@inlined
def _lay_out(work: Workspace, stack: Array, gaps: int) -> None:
    above = AIR
    for place in range(len(stack) + 1):
        face = upper_face(work.burnt, stack, place)
        work.heights[0, face >> 1] = 2 * place + (face & 1)
        work.touching[face], work.touching[above], above = above, face, face ^ 1
    root = work.levels[0]
    root.top, root.gaps, root.tried = upper_face(work.burnt, stack, 0), gaps, 0
    work.subtrees[0] = 0


@inlined
def _iterate(work: Workspace, scope: Scope, spends_at: int, path: Array, meter: Meter) -> bool:
    """Search to `meter.bound`, spending slack only where the gaps are at most `spends_at`."""
    depth, bound, touching = 0, int(meter.bound), work.touching
    if not generate(meter):
        return False
    meter.expanded += 1
    while True:
        level = work.levels[depth]
        may_spend = depth + level.gaps < bound and level.gaps <= spends_at
        size = _next_size(level.top >> 1, level.tried)
        if level.tried >= (len(work.moves) + 2 if may_spend else 2):
            if not depth:
                return False
            depth -= 1
            _join(touching, work.levels[depth].onto, level.top, work.levels[depth].top)
            continue
        level.tried += 1
        height = _height(work, depth, size)
        onto, count = 2 * size + (height & 1), height >> 1
        is_undoing = depth > 0 and onto == work.levels[depth - 1].onto
        if not size or is_undoing or count < (1 if work.burnt else 2):
            continue
        top = signed(touching[onto])
        gaps = level.gaps - is_gap(work.burnt, onto, top) + is_gap(work.burnt, onto, level.top)
        if depth + gaps >= bound or (gaps >= level.gaps and not may_spend):
            continue
        if not generate(meter):
            return False
        path[depth] = work.moves[count]
        if not gaps:
            meter.bound = depth + 1
            return True
        if depth + 1 == scope.shared_depth:
            work.subtrees[0] += 1
            if not scope.first_share <= work.subtrees[0] % SHARES < scope.end_share:
                continue
        _reflect(work, depth, count)
        _join(touching, onto, level.top, top)
        level.onto, depth, child = onto, depth + 1, work.levels[depth + 1]
        child.top, child.gaps, child.tried = top, gaps, 0
        meter.expanded += 1
        if depth + gaps == bound and depth >= scope.shared_depth:
            if _close_gaps(work, depth, top, path, meter):
                return True
            child.tried = 2


@inlined
def _next_size(top_size: int, tried: int) -> int:
    """The sizes that may close a gap come first, and then all the others. 0 is one to skip."""
    if tried < 2:
        return top_size - 1 + 2 * tried
    return tried - 1 if abs(tried - 1 - top_size) > 1 else 0


@inlined
def _close_gaps(work: Workspace, depth: int, top: int, path: Array, meter: Meter) -> bool:
    """Search with no slack. Such flips part only faces that have a gap, and make no new gap.

    So `touching` stays true wherever it is read. And as the last flip must lift the smallest
    pancake off some other, that other must lie against it already: its even face, if burnt.
    """
    one, other = signed(work.touching[2]), signed(work.touching[3])
    if work.burnt and (one == AIR or one & 1):
        return False
    one, other, last = max(one >> 1, 1), max(other >> 1, 1), int(meter.bound) - 1
    waiting = 0
    while True:
        can_end = work.burnt or _can_end_on(work, depth, one) | _can_end_on(work, depth, other)
        for step in (1, -1):  # without branches, since these could not be predicted
            work.pending[unsigned(waiting)] = 256 * depth + (top >> 1) + step
            waiting += can_end & _closes_gap(work, depth, top, step)
        if not (waiting and generate(meter)):
            return False
        waiting -= 1
        flip = work.pending[unsigned(waiting)]
        depth, size = flip >> 8, flip & 255
        height = _height(work, depth, size)
        path[unsigned(depth)] = work.moves[unsigned(height >> 1)]
        if depth == last:
            return True
        _reflect(work, depth, height >> 1)
        depth, top = depth + 1, signed(work.touching[unsigned(2 * size + (height & 1))])
        meter.expanded += 1


@inlined
def _closes_gap(work: Workspace, depth: int, top: int, step: int) -> bool:
    """Whether flipping the top onto the size `step` away leaves one gap fewer."""
    size = (top >> 1) + step
    height = _height(work, depth, size)
    if work.burnt:
        return (size > 0) & (2 * size + (height & 1) == top + step)
    beyond = _height(work, depth, max(size + step, 0))
    return (size > 0) & (height >> 1 > 1) & (beyond >> 1 != (height >> 1) - 1)


@inlined
def _can_end_on(work: Workspace, depth: int, size: int) -> bool:
    """Whether a plain pancake touches the smallest, and does not yet touch the size before it."""
    place = _height(work, depth, size) >> 1
    smallest, before = _height(work, depth, 1) >> 1, _height(work, depth, size - 1) >> 1
    return (abs(place - smallest) == 1) & (abs(place - before) != 1)


@inlined
def _height(work: Workspace, depth: int, size: int) -> int:
    return load_byte(signed(work.heights.ctypes.data) + depth * work.heights.shape[1] + size)


@inlined
def _reflect(work: Workspace, depth: int, count: int) -> None:
    """Make the heights of the next depth, after a flip of `count` pancakes."""
    width = work.heights.shape[1]
    source = signed(work.heights.ctypes.data) + depth * width
    end = source + width
    while source < end:
        reflect_bytes(source + width, source, 2 * count)
        source += 16


@inlined
def _join(touching: Array, face: int, other: int, freed: int) -> None:
    touching[face], touching[other], touching[freed] = other, face, AIR
