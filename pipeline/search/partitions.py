"""Heuristics that say which tables they read, and how.

pdb                                the command's tables
pdb(1-5/6-10/11-15)                a table for each of these groups of pieces, and no other
pdb-unreflected(1-5/6-10/11-15)    the same, but read for no symmetric image of the state
"""

import re
from typing import NamedTuple

from pipeline.search.tables import PDB

_UNREFLECTED = "-unreflected"
_FORM = re.compile(rf"{PDB}({_UNREFLECTED})?\s*(?:\(([^()]*)\))?")


class Partition(NamedTuple):
    groups: tuple[str, ...] = ()
    """Empty for the command's tables."""
    reflected: bool = True

    @classmethod
    def parse(cls, text: str) -> "Partition | None":
        if not (match := _FORM.fullmatch(text)):
            return None
        groups = [] if match[2] is None else match[2].split("/")
        return cls(tuple(map(str.strip, groups)), not match[1])

    def __str__(self) -> str:
        name = PDB if self.reflected else PDB + _UNREFLECTED
        return f"{name}({'/'.join(self.groups)})" if self.groups else name
