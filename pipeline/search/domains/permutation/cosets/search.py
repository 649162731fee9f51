"""One iteration of IDA* that works on a solution from both ends.

A node is what remains of the state once some first and last moves are chosen. It may be replaced
by its inverse, and its moves then extend the solution backward from the end.

A view is *blind* to the moves that leave the goal looking solved. If its reading equals the moves
left, no solution ends in such a move, since the view would have looked solved a move earlier. So a
node keeps the moves that are still open at each end, dies when one end has none, and is expanded
from the end that has fewer. Rokicki's nxopt introduced this rule.

The time goes to waiting for memory. So several nodes are read at once, each in a *lane* of its own,
and a lane asks for its next entry a whole round of the lanes before it needs it.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, generate
from pipeline.search.algorithms.status import RUNNING
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.deepening import Scope, share_of
from pipeline.search.domains.permutation.cosets.paths import LONGEST_PATH
from pipeline.search.domains.permutation.cosets.rules import Rules
from pipeline.search.domains.permutation.cosets.views import (
    CosetHeuristic,
    Views,
    address_of,
    class_address,
    code_of,
    entry_of,
    floor_of,
)
from pipeline.search.intrinsics import (
    count_ones,
    prefetch,
    prefetch_near,
    signed,
    trailing_zeros,
    unsigned,
)
from pipeline.search.problem import copy

_LANES = 32
_LONG_LEAD, _SHORT_LEAD = 26, 3
"""So many lanes before it is read, an entry is asked of the memory, and then of the cache."""
_IDLE = -1
FRONT, BACK = 0, 1

Node = Any


def _node_type(pieces: int, views: int) -> np.dtype[Any]:
    fields = [
        ("open", np.int64, 2),  # for each end, a bit for each move
        ("class_at", np.int64),
        ("entry", np.int64),  # that its lane waits for
        ("awaited", np.int32),  # the view of that entry, or _IDLE
        ("unread", np.int32),  # a bit for each view
        ("histories", np.int32, 2),  # for each end
        ("points", np.uint8, pieces),
        ("codes", np.uint8, views),
        ("code_sum", np.uint8),
        ("left", np.uint8),
        ("first", np.uint8),  # the solution lacks its moves from here on, for `left` moves
        ("is_inverted", np.bool_),
        ("path", np.uint8, LONGEST_PATH),
    ]
    return np.dtype((np.record, np.dtype(fields, align=True)))


class Round(NamedTuple):
    """One search of an iteration's tree, which may leave out the less promising nodes."""

    first_share: int
    shares: int
    most_codes: Array
    """By the moves left, the greatest sum of a node's codes."""


class Workspace(NamedTuple):
    heuristic: CosetHeuristic
    rules: Rules
    lanes: Array
    stack: Array
    subtrees: Array
    reads: Array
    """Its one item counts the entries read, for the benchmark."""

    def prepare(self, state: Array) -> int:
        estimate, points = int(self.heuristic.estimate(None, state)), self.heuristic.points
        if not len(self.rules.odd_pieces):
            return estimate
        parity = estimate
        for piece in self.rules.odd_pieces:
            for earlier in range(self.rules.odd_pieces[0], piece):
                is_crossed = points[earlier] > points[piece]
                parity += is_crossed != (self.rules.goal[earlier] > self.rules.goal[piece])
        return estimate + parity % 2

    def search_to_bound(self, scope: Scope, state: Array, path: Array, meter: Meter) -> bool:
        rules, bound = self.rules, int(meter.bound)
        if not bound:
            return _is_goal(rules, self.heuristic.points)
        last = len(rules.most_codes) - 1
        for number in range(0 if bound >= rules.likely_bound else last, last + 1):
            first_share = rules.first_shares[number] if bound >= rules.likely_bound else 0
            shares = rules.first_shares[number + 1] - first_share
            if (
                scope.first_share <= first_share + shares - (number < last)
                and first_share < scope.end_share
            ):
                own = Round(first_share, shares, rules.most_codes[number])
                if _search(self, scope, own, path, meter):
                    return True
                if meter.halt != RUNNING:
                    break
        return False


def workspace_for(heuristic: CosetHeuristic, rules: Rules) -> Workspace:
    views = len(rules.blind)
    node = _node_type(len(rules.goal), views)
    # A node lands on the stack within `views` rounds of the lanes from when its parent was on top.
    stack = np.zeros((LONGEST_PATH + 1) * (views + 1) * _LANES, node)
    return Workspace(heuristic, rules, np.zeros(_LANES, node), stack, *np.zeros((2, 1), np.int64))


@inlined
def _search(work: Workspace, scope: Scope, own: Round, path: Array, meter: Meter) -> bool:
    views, rules, stack, bound = work.heuristic.views, work.rules, work.stack, int(meter.bound)
    for lane in range(_LANES):
        work.lanes[lane].awaited = _IDLE
    _make_root(rules, work.heuristic.points, bound, work.lanes[0])
    _choose_view(views, rules, work.lanes[0])
    height, busy, lane, work.subtrees[0] = 0, 1, 0, 0
    while height or busy:
        lane = (lane + 1) % _LANES
        _request_entry(views, work.lanes[unsigned((lane + _LONG_LEAD) % _LANES)])
        prefetch_near(address_of(views, work.lanes[unsigned((lane + _SHORT_LEAD) % _LANES)].entry))
        node = work.lanes[unsigned(lane)]
        is_alive = False
        if node.awaited != _IDLE:
            is_alive = _receive(views, rules, node) & (node.code_sum <= own.most_codes[node.left])
            node.awaited, busy = _IDLE, busy - 1
        if is_alive and not node.unread:
            stack[unsigned(height)] = node
            # Shares go by the first moves, so that no table has a say in them.
            may_invert = bound - node.left >= scope.shared_depth
            if may_invert and count_ones(node.open[BACK]) < count_ones(node.open[FRONT]):
                _invert(rules, node, stack[unsigned(height)])
            height, is_alive = height + 1, False
            meter.expanded += 1
        while height and not is_alive:
            if not generate(meter):
                return False
            parent = stack[unsigned(height - 1)]
            move = trailing_zeros(parent.open[FRONT])
            parent.open[FRONT] ^= 1 << move
            height -= not parent.open[FRONT]
            work.lanes[unsigned(lane)] = parent
            is_alive = _play(views, rules, parent, node, move)
            if bound - node.left == scope.shared_depth:
                work.subtrees[0] += 1
                share = own.first_share + share_of(node.path, scope.shared_depth, own.shares)
                is_alive &= scope.first_share <= share < scope.end_share
            if not node.left:
                if _is_goal(rules, node.points):
                    copy(node.path, path)
                    return True
                is_alive = False
        if is_alive:
            _choose_view(views, rules, node)
            busy += 1
            work.reads[0] += 1
    return False


@inlined
def _make_root(rules: Rules, points: Array, bound: int, node: Node) -> None:
    for piece in range(len(node.points)):
        node.points[piece] = points[piece]
    for end in (FRONT, BACK):
        node.open[end], node.histories[end] = rules.allowed[0], 0
    node.left, node.first, node.is_inverted = bound, 0, False
    node.unread, node.code_sum = (1 << len(node.codes)) - 1, 0


@inlined
def _play(views: Views, rules: Rules, parent: Node, node: Node, move: int) -> bool:
    """Make a copy of a parent into its child. Returns False if that is pruned already."""
    after = rules.after[unsigned(move)]
    for piece in range(len(node.points)):
        node.points[piece] = after[parent.points[piece]]
    node.left -= 1
    if node.is_inverted:
        node.path[node.first + node.left] = rules.opposites[unsigned(move)]
    else:
        node.path[node.first] = move
        node.first += 1
    node.histories[FRONT] = rules.following[unsigned(node.histories[FRONT]), unsigned(move)]
    node.open[FRONT] = rules.allowed[unsigned(node.histories[FRONT])]

    # The move comes first in the inverse, where a view that is blind to it reads as before.
    inherited = rules.inherited[unsigned(move)]
    node.unread, node.code_sum = (1 << len(node.codes)) - 1 & ~inherited, 0
    is_alive = node.open[FRONT] != 0
    while inherited:
        view = trailing_zeros(inherited)
        code = signed(node.codes[unsigned(view)])
        node.code_sum += code
        is_alive &= _learn(rules, node, view, views.base + code if code else 0)
        inherited &= inherited - 1
    return bool(is_alive)


@inlined
def _choose_view(views: Views, rules: Rules, node: Node) -> None:
    """Best is a view that can close an end alone, and next one of the inverse.

    The state's own views are likely to be low, or the search would have gone on from the other end.
    """
    view = trailing_zeros(node.unread)
    for other in range(len(node.codes) // 2, len(node.codes)):
        if node.unread >> other & 1 and not node.open[BACK] & ~rules.blind[other]:
            view = other
    node.awaited, node.class_at = view, prefetch(class_address(views, view, node.points))
    node.unread ^= 1 << view


@inlined
def _request_entry(views: Views, node: Node) -> None:
    if node.awaited != _IDLE:
        node.entry = entry_of(views, node.awaited, node.points, node.class_at)
        prefetch(address_of(views, node.entry))


@inlined
def _receive(views: Views, rules: Rules, node: Node) -> bool:
    """Returns whether the node is still alive."""
    code = code_of(views, node.entry)
    node.codes[unsigned(node.awaited)] = code
    node.code_sum += code
    reading = views.base + code
    if not code:  # a floor has to be waited for, so it is read only where it can prune
        reading = floor_of(views, node.entry) if node.left < views.base else 0
    return _learn(rules, node, node.awaited, reading)


@inlined
def _learn(rules: Rules, node: Node, view: int, reading: int) -> bool:
    end = unsigned(view >= len(node.codes) // 2)  # the inverse ends where the state begins
    node.open[end] &= ~(rules.blind[unsigned(view)] * (reading == node.left))
    return bool((reading <= node.left) & (node.open[end] != 0))


@inlined
def _invert(rules: Rules, node: Node, inverse: Node) -> None:
    """Make a copy of the node into its inverse."""
    for piece in range(len(node.points)):
        point = node.points[piece]
        inverse.points[rules.owners[point]] = rules.undone[piece, point]
    for view in range(len(node.codes)):
        inverse.codes[view] = node.codes[(view + len(node.codes) // 2) % len(node.codes)]
    for end in (FRONT, BACK):
        inverse.open[end], inverse.histories[end] = node.open[1 - end], node.histories[1 - end]
    inverse.is_inverted = not node.is_inverted


@inlined
def _is_goal(rules: Rules, points: Array) -> bool:
    piece = 0
    while piece < len(points) and points[piece] == rules.goal[piece]:
        piece += 1
    return piece == len(points)
