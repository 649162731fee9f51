"""Sliding tiles in plain Python, sharing nothing with the product."""

import csv
from collections import deque
from functools import cache

from hypothesis import strategies as st

from tests.reference import REFERENCE

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
SMALL_SHAPES = [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2)]


def move(board, columns, letter):
    blank = board.index(0)
    row, column = blank // columns + STEPS[letter][0], blank % columns + STEPS[letter][1]
    if not (0 <= column < columns and 0 <= row < len(board) // columns):
        return None
    moved = list(board)
    moved[blank], moved[row * columns + column] = moved[row * columns + column], 0
    return tuple(moved)


def replay(board, columns, letters):
    for letter in letters:
        board = move(board, columns, letter)
    return board


@cache
def distances(goal, columns, deepest=None):
    found, queue = {goal: 0}, deque([goal])
    while queue and found[queue[0]] != deepest:
        board = queue.popleft()
        for letter in STEPS:
            if (child := move(board, columns, letter)) and child not in found:
                found[child] = found[board] + 1
                queue.append(child)
    return found


def pattern_distances(goal, columns, tiles):
    """Moves of `tiles` alone, by a 0-1 search in which all other tiles look alike."""
    start = blur(goal, tiles)
    found, queue = {start: 0}, deque([start])
    while queue:
        board = queue.popleft()
        for letter in STEPS:
            if child := move(board, columns, letter):
                cost = child[board.index(0)] != -1
                if found[board] + cost < found.get(child, 999):
                    found[child] = found[board] + cost
                    (queue.append if cost else queue.appendleft)(child)
    return found


def blur(board, tiles):
    return tuple(tile if tile == 0 or tile in tiles else -1 for tile in board)


def board_of(state):
    return tuple(map(int, state.split()))


def published(name):
    with (REFERENCE / name).open() as file:
        return list(csv.DictReader(file))


@st.composite
def goals(draw, shapes):
    """Rows, columns and a goal."""
    rows, columns = draw(st.sampled_from(shapes))
    return rows, columns, tuple(draw(st.permutations(range(rows * columns))))
