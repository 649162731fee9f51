"""Whole numbers as ranges."""

from collections.abc import Sequence
from itertools import pairwise


def consecutive(numbers: Sequence[int]) -> list[range]:
    """The fewest ranges that hold just these ascending numbers."""
    breaks = (n for n, (a, b) in enumerate(pairwise(numbers), 1) if b - a > 1)
    bounds = [0, *breaks, len(numbers)] if numbers else []
    return [range(numbers[start], numbers[stop - 1] + 1) for start, stop in pairwise(bounds)]


def spell(span: range) -> str:
    """Such as "5-7", or "5"."""
    return f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0])
