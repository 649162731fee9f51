"""One iteration of IDA*, a batch of nodes at a time.

Each depth holds the children of a few nodes. They pass through the lookups together: all their
entries are requested from memory before any is read, and only the survivors go on to the next.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, generate
from pipeline.search.algorithms.status import RUNNING
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.deepening import Scope, share_of
from pipeline.search.domains.permutation.patterns.lookups import (
    Inverter,
    Lookups,
    PatternHeuristic,
    Tables,
    address_of,
    invert,
)
from pipeline.search.domains.permutation.tuned.pruning import FORBIDDEN, automaton_of
from pipeline.search.intrinsics import load_byte, prefetch, unsigned
from pipeline.search.outcome import SHARES
from pipeline.search.problem import copy

_BATCH = 256
_NODES_PER_PARENT = 1024
"""A batch widens as the search grows, so that an easy state wastes no nodes."""


class Rules(NamedTuple):
    after: Array
    following: Array
    at_home: Array
    """For each goal, piece and point, whether the piece is at home there."""
    lookups: Lookups
    first_inverse: int
    inverter: Inverter


class Stack(NamedTuple):
    """A batch of nodes for each depth, with a row for each node."""

    points: Array
    histories: Array
    parents: Array
    moves: Array
    alive: Array
    """The rows that survived, from `done` up to `counts`."""
    done: Array
    counts: Array
    addresses: Array
    held: Array


class Workspace(NamedTuple):
    heuristic: PatternHeuristic
    rules: Rules
    stack: Stack
    subtrees: Array

    def prepare(self, state: Array) -> int:
        estimate = self.heuristic.estimate(None, state)
        copy(self.heuristic.row, self.stack.points[0, 0])
        return int(estimate)

    def search_to_bound(self, scope: Scope, state: Array, path: Array, meter: Meter) -> bool:
        rules, stack, bound = self.rules, self.stack, int(meter.bound)
        depth, stack.done[0], stack.counts[0], self.subtrees[0] = 0, 0, 1, 0
        while depth >= 0:
            if stack.done[depth] == stack.counts[depth]:
                depth -= 1
            elif depth == bound:
                row = stack.alive[depth, stack.done[depth]]
                stack.done[depth] += 1
                if _is_goal(rules.at_home, stack.points[depth, row]):
                    _trace(stack, depth, row, path)
                    return True
            else:
                count, depth = _expand(rules, stack, depth, meter), depth + 1
                if meter.halt != RUNNING:
                    break
                if depth == scope.shared_depth:
                    self.subtrees[0] += count
                    count = _keep_shares(stack, count, scope, path)
                stack.done[depth] = 0
                stack.counts[depth] = _keep_near(rules, stack, depth, count, bound - depth)
        return False


def workspace_for(tables: Tables, longest_path: int) -> Workspace:
    stack = _stack_for(len(tables.points.definition.goal), longest_path + 1)
    return Workspace(tables.heuristic, _rules_of(tables), stack, np.zeros(1, np.int64))


def _rules_of(tables: Tables) -> Rules:
    points = tables.points
    holds = np.array([points.bytes_of(team) for team in points.teams for _ in team.pieces])
    at_home = np.ascontiguousarray(holds == points.definition.goals[:, None, points.place_of])
    following = automaton_of(points)
    return Rules(
        points.after, following, at_home, tables.every, tables.first_inverse, tables.inverter
    )


def _stack_for(pieces: int, depths: int) -> Stack:
    points = np.empty((depths, _BATCH, 2 * pieces), np.uint16)
    histories, parents, moves, alive = np.zeros((4, depths, _BATCH), np.uint32)
    done, counts = np.zeros((2, depths), np.int64)
    addresses, held = np.zeros((2, _BATCH), np.int64)
    return Stack(points, histories, parents, moves, alive, done, counts, addresses, held)


@inlined
def _expand(rules: Rules, stack: Stack, depth: int, meter: Meter) -> int:
    """Fill the next depth's batch. Returns its size."""
    here, below, count = unsigned(depth), unsigned(depth + 1), 0
    pieces, first = rules.at_home.shape[1], stack.done[here]
    end = min(stack.counts[here], first + 1 + meter.generated // _NODES_PER_PARENT)
    for n in range(first, end):
        if count + len(rules.after) > _BATCH:
            break
        parent = stack.alive[here, unsigned(n)]
        source = stack.points[here, parent]
        following = rules.following[stack.histories[here, parent]]
        stack.done[here] += 1
        meter.expanded += 1
        for move in range(len(following)):
            if following[move] == FORBIDDEN:
                continue
            if not generate(meter):
                return 0
            row, count = unsigned(count), count + 1
            child, after = stack.points[below, row], rules.after[move]
            for piece in range(pieces):
                child[piece] = after[source[piece]]
            stack.histories[below, row], stack.parents[below, row] = following[move], parent
            stack.moves[below, row], stack.alive[below, row] = move, row
    return count


@inlined
def _keep_near(rules: Rules, stack: Stack, depth: int, count: int, moves_left: int) -> int:
    alive, points = stack.alive[depth], stack.points[depth]
    for lookup in range(len(rules.lookups.addresses)):
        if lookup == rules.first_inverse:
            for n in range(count):
                invert(rules.inverter, points[alive[n]])
        for n in range(count):
            address = address_of(rules.lookups, lookup, points[alive[n]], stack.held)
            stack.addresses[n] = prefetch(address)
        kept = 0
        for n in range(count):
            alive[unsigned(kept)] = alive[n]
            kept += load_byte(stack.addresses[n]) <= moves_left
        count = kept
        if not count:
            break
    return count


@inlined
def _keep_shares(stack: Stack, count: int, scope: Scope, path: Array) -> int:
    depth, kept = scope.shared_depth, 0
    for row in range(count):
        _trace(stack, depth, row, path)
        stack.alive[depth, kept] = row
        kept += scope.first_share <= share_of(path, depth, SHARES) < scope.end_share
    return kept


@inlined
def _trace(stack: Stack, depth: int, row: int, path: Array) -> None:
    for step in range(depth, 0, -1):
        path[step - 1], row = stack.moves[step, row], stack.parents[step, row]


@inlined
def _is_goal(at_home: Array, points: Array) -> bool:
    for goal in at_home:
        piece = 0
        while piece < len(goal) and goal[piece, points[piece]]:
            piece += 1
        if piece == len(goal):
            return True
    return False
