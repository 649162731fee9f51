"""Sort a stack of pancakes. A move flips the top few over."""

from itertools import pairwise


class Pancakes:
    def __init__(self, size=6):
        self.sizes = range(1, size + 1)

    def parse(self, text):
        stack = tuple(int(size) for size in text.split())
        if sorted(stack) != list(range(1, len(stack) + 1)):
            raise ValueError("give each size from 1 up once, top first")
        return stack

    def format(self, stack):
        return " ".join(map(str, stack))

    def successors(self, stack):
        for count in range(2, len(stack) + 1):
            yield count, stack[:count][::-1] + stack[count:], 1

    def predecessors(self, stack):
        """A flip undoes itself."""
        return self.successors(stack)

    def is_goal(self, stack):
        return stack == self.goal(stack)

    def goal(self, stack):
        return tuple(sorted(stack))

    def goals(self):
        return [tuple(self.sizes)]

    def sample(self, random):
        return tuple(random.sample(self.sizes, len(self.sizes)))

    def heuristic_gap(self, stack):
        """Neighbours that are not next in size. The plate is the largest."""
        return sum(abs(a - b) > 1 for a, b in pairwise((*stack, len(stack) + 1)))
