"""Rubik's cube as 54 stickers and their cycles, written out apart from hstar's own model."""

FACES = "URFDLB"
SOLVED = "".join(face * 9 for face in FACES)

_RIMS = {
    "U": [(18, 36, 45, 9), (19, 37, 46, 10), (20, 38, 47, 11)],
    "R": [(20, 2, 51, 29), (23, 5, 48, 32), (26, 8, 45, 35)],
    "F": [(6, 9, 29, 44), (7, 12, 28, 41), (8, 15, 27, 38)],
    "D": [(24, 15, 51, 42), (25, 16, 52, 43), (26, 17, 53, 44)],
    "L": [(0, 18, 27, 53), (3, 21, 30, 50), (6, 24, 33, 47)],
    "B": [(2, 36, 33, 17), (1, 39, 34, 14), (0, 42, 35, 11)],
}
"""As a face turns clockwise, each sticker of a cycle goes to the next one's place."""
_ON_A_FACE = [(0, 2, 8, 6), (1, 5, 7, 3)]
QUARTERS = {"": 1, "2": 2, "'": 3}


def turned(cube: str, moves: str) -> str:
    stickers = list(cube)
    for move in moves.split():
        first = 9 * FACES.index(move[0])
        cycles = _RIMS[move[0]] + [tuple(first + n for n in cycle) for cycle in _ON_A_FACE]
        for a, b, c, d in cycles * QUARTERS[move[1:]]:
            stickers[b], stickers[c], stickers[d], stickers[a] = (stickers[n] for n in (a, b, c, d))
    return "".join(stickers)


def undoing(moves: str) -> str:
    opposite = {"": "'", "2": "2", "'": ""}
    return " ".join(move[0] + opposite[move[1:]] for move in reversed(moves.split()))


def cost(moves: str, metric: str) -> int:
    return len(moves.split()) + moves.count("2") * (metric == "quarter-turn")
