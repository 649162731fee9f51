"""Rubik's cubes, derived from where their facelets lie in space.

Facelets are numbered face by face in URFDLB order, and row by row in the usual net:

      U
    L F R B
      D

Some of them are the anchor, which no move shifts: a corner, or the centres. A cube that is held
another way gets new colours that put its anchor at home. Its faces keep their names, so a solution
fits the cube as it is held.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.search.arrays import Array, States
from pipeline.search.domains.permutation.definition import Definition, Move, PieceSet, is_odd
from pipeline.search.domains.permutation.notation import Notation, words_of
from pipeline.search.domains.permutation.scrambles import powers_in

FACES = "URFDLB"
_X, _Y, _Z = np.eye(3, dtype=np.int64)
_OUTWARD = dict(zip(FACES, (_Y, _X, _Z, -_Y, -_X, -_Z), strict=True))
_DOWNWARD = dict.fromkeys(FACES, -_Y) | {"U": _Z, "D": -_Z}
_ROTATIONS = {"x": "R", "y": "U", "z": "F"}
"""Each turns the whole cube as that face turns."""
_SLICES = {"M": "L", "E": "D", "S": "F"}
"""Each turns the middle layer as that face turns."""
_ASIDES = re.compile(r"^\s*[0-9]+[.)]\s+(?=[(A-Za-z])|\s//.*")
"""A timer numbers its scrambles, and a cuber comments on them."""
_GROUP = re.compile(r"\(([^()]*)\)([0-9]?)(?![^\s(,])")
"""Moves in brackets, and how often they are played."""
_TWISTED = {"corners": "a twisted corner", "edges": "a flipped edge"}


class Cube(NamedTuple):
    """A piece is named by its faces, clockwise. Its twist says where the first of them lies."""

    size: int
    sets: dict[str, list[str]]
    anchor: list[str]
    turned_faces: str


CUBE2 = Cube(2, {"corners": ["URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DRB"]}, ["DBL"], "URF")
CUBE3 = Cube(
    3,
    {
        "corners": ["URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB"],
        "edges": ["UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR"],
    },
    list(FACES),
    FACES,
)
CUBES = {"cube2": CUBE2, "cube3": CUBE3}


class Facelets(Notation):
    def __init__(self, cube: Cube, metric: str) -> None:
        self._size, self._points = cube.size, _points(cube.size)
        self._solved = np.repeat(np.frombuffer(FACES.encode(), np.uint8), cube.size**2)
        self._anchor = [facelet for name in cube.anchor for facelet in self._facelets_of(name)]
        self._places = [(name, names) for names in cube.sets.values() for name in names]
        self._facelets = [self._facelets_of(name) for name, _ in self._places]
        # For each place, the colours that each byte shows there.
        self._colours = [
            [
                (name[-twist:] + name[:-twist]).encode()
                for name in names
                for twist in range(len(name))
            ]
            for _, names in self._places
        ]
        self._turns = {face: self._turn(face, cube.size - 1) for face in FACES}
        self._turns |= {name: self._turn(face, -cube.size) for name, face in _ROTATIONS.items()}
        if cube.size > 2:
            wide = {face: self._turn(face, cube.size - 3) for face in FACES}
            self._turns |= {
                name: wide[f][np.argsort(self._turns[f])] for name, f in _SLICES.items()
            }
            self._turns |= {
                name: wide[face] for face in FACES for name in (face + "w", face.lower())
            }

        sets = tuple(PieceSet(name, len(each), len(each[0])) for name, each in cube.sets.items())
        bare = Definition(sets, tuple(self._pieces_of(self._solved)), ())
        turns = (bare.turns_of(self._move(face, bare), metric) for face in cube.turned_faces)
        super().__init__(replace(bare, moves=tuple(move for each in turns for move in each)))

    def write(self, states: States) -> list[str]:
        letters = np.tile(np.append(self._solved, np.uint8(ord("\n"))), (len(states), 1))
        for place, facelets in enumerate(self._facelets):
            colours = np.array(list(map(list, self._colours[place])), np.uint8)
            letters[:, facelets] = colours[states[:, place]]
        return letters.tobytes().decode().split()

    def read(self, texts: Sequence[str]) -> States:
        letters = np.frombuffer("".join(texts).encode(), np.uint8).reshape(-1, len(self._solved))
        states = np.empty((len(texts), len(self._places)), np.uint8)
        for place, facelets in enumerate(self._facelets):
            shown = np.ascontiguousarray(letters[:, facelets]).view(f"S{len(facelets)}").ravel()
            order = np.argsort(self._colours[place])
            states[:, place] = order[np.searchsorted(self._colours[place], shown, sorter=order)]
        return states

    def parse(self, text: str) -> Array:
        words = words_of(text := _ASIDES.sub("", text))
        joined, count = "".join(words), len(self._solved)
        if not words:
            raise InputError(f"the state is empty; {self.example}, or a scramble like R U2 F'")
        is_digits = joined.isdigit() and len(joined) == count and len(words) != len(self._places)
        if not (is_digits or re.search("[A-Za-z]", joined)):
            return self.from_row(self.numbers_in(text))
        are_moves = all(word in self._turns for word in words)
        if is_digits or (joined.isalpha() and 2 * len(joined) > count and not are_moves):
            letters = self._as_facelets(joined.upper())
        elif are_moves and sorted(Counter(words).values()) == [self._size**2] * len(FACES):
            raise InputError("this could be facelets or a scramble; write facelets with no spaces")
        else:
            letters = self._scrambled(text)
        return np.array(self._pieces_of(self._held_at_home(letters)), np.uint8)

    def faults(self, state: Array) -> list[str]:
        """No turn changes the sum of a set's twists, nor the parity of all a 3x3x3's pieces."""
        found, odd = [], False
        for pieces, places in self.spans():
            kinds, twists = np.divmod(state[places], pieces.twists)
            found += [_TWISTED[pieces.name]] * bool(twists.sum() % pieces.twists)
            odd ^= is_odd(kinds)
        return found + ["two swapped pieces"] * (self._size > 2 and odd)

    def draw(self, state: Array) -> str:
        letters = np.array(list(self.write(state[None])[0])).reshape(6, self._size, self._size)
        faces = dict(zip(FACES, letters, strict=True)) | {" ": np.full_like(letters[0], " ")}
        return "\n".join(
            "  ".join(" ".join(faces[face][row]) for face in band)
            for band in (" U", "LFRB", " D")
            for row in range(self._size)
        )

    def _as_facelets(self, text: str) -> Array:
        if len(text) != len(self._solved):
            raise InputError(
                f"a cube has {len(self._solved)} facelets, not {len(text)}; "
                "the moves of a scramble need spaces between them"
            )
        centres = text[self._size**2 // 2 :: self._size**2]
        if self._size % 2 and set(text) == set(centres) != set(FACES) and len(set(text)) == 6:
            text = text.translate(str.maketrans(centres, FACES))  # they name colours
        if strange := set(text) - set(FACES):
            raise InputError(f"{min(strange)} is not a face; use the letters {FACES}")
        if (count := text.count(face := max(FACES, key=text.count))) > self._size**2:
            raise InputError(f"{face} is on {count} facelets, and should be on {self._size**2}")
        letters = np.frombuffer(text.encode(), np.uint8)
        self._require_real_pieces(letters)
        return letters

    def _require_real_pieces(self, letters: Array) -> None:
        """Before any change of colours, so that a refusal speaks of what the user typed."""
        seen, homes = set(), [*self._facelets, self._anchor]
        for facelets in homes:
            shown = letters[facelets].tobytes().decode()
            if not (self._orientations[:, facelets] == letters[facelets]).all(axis=1).any():
                place = self._solved[facelets].tobytes().decode()
                where = "centres" if len(facelets) == len(FACES) else f"facelets at {place}"
                raise InputError(f"the {where} read {shown}, which no cube can show")
            if frozenset(shown) in seen:
                raise InputError(f"the piece {shown} appears twice")
            seen.add(frozenset(shown))

    def _scrambled(self, scramble: str) -> Array:
        letters = self._solved
        scramble = _GROUP.sub(lambda group: f" {group[1]} " * int(group[2] or 1), scramble)
        for name, times in powers_in(scramble, self._turns):
            for _ in range(times % 4):
                letters = letters[self._turns[name]]
        return letters

    def _held_at_home(self, letters: Array) -> Array:
        fits = (self._orientations[:, self._anchor] == letters[self._anchor]).all(axis=1)
        colours = np.zeros(256, np.uint8)
        colours[self._orientations[fits.argmax()]] = self._solved
        return np.asarray(colours[letters])

    @cached_property
    def _orientations(self) -> Array:
        """The solved cube, held in each of the 24 ways."""
        turnings = (
            [self._turns[name] for name in "x" * x + "y" * y + "z" * z]
            for x, y, z in product(range(4), repeat=3)
        )
        return np.unique([reduce(np.take, each, self._solved) for each in turnings], axis=0)

    def _pieces_of(self, letters: Array) -> list[int]:
        places = zip(self._colours, self._facelets, strict=True)
        return [colours.index(letters[facelets].tobytes()) for colours, facelets in places]

    def _move(self, face: str, bare: Definition) -> Move:
        kinds, twists = np.divmod(self._pieces_of(self._solved[self._turns[face]]), bare.twists_at)
        sources = kinds + np.searchsorted(bare.set_at, bare.set_at)
        return Move(face, tuple(sources.tolist()), tuple(twists.tolist()))

    def _facelets_of(self, piece: str) -> list[int]:
        middle = (self._size - 1) * sum(_OUTWARD[face] for face in piece)
        return [self._points.index(tuple(middle + _OUTWARD[face])) for face in piece]

    def _turn(self, face: str, lowest: int) -> Array:
        """Where each facelet comes from, as all from `lowest` up to the face turn clockwise."""
        axis, points = _OUTWARD[face], np.array(self._points)
        heights = (points @ axis)[:, None]
        sources = np.where(heights >= lowest, heights * axis + np.cross(axis, points), points)
        return np.array([self._points.index(tuple(source)) for source in sources.tolist()])


def _points(size: int) -> list[tuple[int, ...]]:
    """The middle of each facelet. The cube's middle is at 0, and a facelet is 2 wide."""
    points: list[tuple[int, ...]] = []
    for face in FACES:
        outward, downward = _OUTWARD[face], _DOWNWARD[face]
        rightward = np.cross(outward, downward)
        for row, column in product(range(1 - size, size, 2), repeat=2):
            points.append(tuple((size * outward + row * downward + column * rightward).tolist()))
    return points
