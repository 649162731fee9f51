"""Partitions picked by measurement, drawn on the canonical board with a letter for each pattern.

The blank may belong in any cell that has a small letter, and each such cell makes another table.
A shape's first layout is the best on average. The others are better on some boards, and come in
the order of what they add for their memory.
"""

from functools import cache

from pipeline.search.domains.tiles.patterns.pattern import Pattern

_DRAWINGS = {
    (2, 7): """
        aaaaBBB
        AAAABBB
    """,
    (2, 9): """
        aaaaBBCCC  aaaaBBBCC  aaaBBBCCC  BBBaaaCCC
        AAAABBCCC  AAAABBBCC  AAABBBCCC  BBBAAACCC
    """,
    (2, 10): """
        aaaaBBBCCC  aaaBBBBCCC  BBBaaAACCC
        AAAABBBCCC  aaaBBBCCCC  BBBAAAACCC
    """,
    (2, 11): """
        aaaBBBCCDDD  aaaBBCCCDDD  BBBaaaCCDDD  aaaBBBCCCDD  BBBaaaCCCDD
        AAABBBCCDDD  AAABBCCCDDD  BBBAAACCDDD  AAABBBCCCDD  BBBAAACCCDD
    """,
    (3, 5): """
        aaaBB
        aaaBB
        AAABB
    """,
    (3, 6): """
        aaaBCC  aaaBBB  aaaBCC  aaBBCC  aaBBCC
        aaaBCC  aaaBBB  aaaBCC  aaBBCC  aaBBCC
        aaBCCC  aaCCCB  aaBBCC  aaBBCC  aBBBCC
    """,
    (3, 7): """
        aAABBCC  aaaBBCC  aAABBCC  BBBaaCC
        AAABBCC  aaBBBCC  AAABBCC  BBaaaCC
        aABBBCC  aaBBCCC  aABBCCC  BBaaCCC
    """,
    (3, 8): """
        aaBBCCDD  BBaaCCDD  aaaBBCDD  aaBBBCCD  aBBBCCDD
        aaBBCCDD  BBaaCCDD  aaBBCCDD  aaBBCCDD  aaBBCCDD
        AABBCCDD  BBAACCDD  aBBCCCDD  AABCCDDD  aaaBCCDD
    """,
    (4, 5): """
        aaBBB  aaBBB  aaaBB  aaaBB
        aaBBB  aaBBB  aaaBB  aaaBB
        AACCC  aaCCC  aCCBB  CCCBB
        AACCC  aCCCC  CCCCB  CCCCB
    """,
    (4, 6): """
        aaaBBB  aaBBCC  aaBBBC  aaaBBB  aaBBCC
        aaaBBB  aaBBCC  aaBBBC  aaaBBB  aaBBCC
        CCCDDD  aaBBCC  aaDDCC  CCDDDD  aDDBBC
        CCCDDD  DDDDDD  DDDDCC  CCCCDD  aDDDDC
    """,
    # The first is Korf and Felner's.
    (5, 5): """
        aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aBBCC  aaaaB  aaaaB
        aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aaaBB  aBBCC  aaaBB  aaaBB
        CCaBB  CCaBB  CCaDB  aCCBB  aCCBB  aCDBB  aCDBB  aBBCC  CCBBB  CCDBB
        CCDDD  CCCDD  CCDDB  CCDDD  CCCDD  CCDDD  CCCDD  aaDDD  CCDDD  CCDDB
        CCDDD  CDDDD  CCDDD  CCDDD  CDDDD  CCCDD  CCDDD  aaDDD  CCDDD  CCDDD
    """,
}


@cache
def layouts(rows: int, columns: int) -> list[dict[int, list[Pattern]]]:
    """For each layout of the shape, its tables by the blank's cell."""
    lines = _DRAWINGS.get((rows, columns), "").strip().splitlines()
    drawings = zip(*map(str.split, lines), strict=True)
    return [_layout(rows, columns, "".join(drawing)) for drawing in drawings]


def _layout(rows: int, columns: int, letters: str) -> dict[int, list[Pattern]]:
    parts = [
        {cell for cell, letter in enumerate(letters.upper()) if letter == part}
        for part in sorted(set(letters.upper()))
    ]
    return {
        blank: [Pattern.around(rows, columns, blank, part - {blank}) for part in parts]
        for blank, letter in enumerate(letters)
        if letter.islower()
    }
