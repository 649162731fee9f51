"""The items of a list, as someone typed it or as Python prints it."""

import re
from itertools import accumulate, pairwise

_QUOTED = re.compile(r"""(['"])(.+)\1""")
_ONE_GROUP = re.compile(r"\0+[\])]")


def items_of(text: str, divider: str) -> list[str]:
    """`divider` is a pattern, which divides nothing within an item's brackets."""
    text = text.rstrip(".! ")
    if _ONE_GROUP.fullmatch(_outside_brackets(text)):
        text = text[1:-1]
    cuts = [
        (0, 0),
        *(m.span() for m in re.finditer(divider, _outside_brackets(text))),
        (len(text), 0),
    ]
    items = filter(None, (text[start:stop].strip() for (_, start), (stop, _) in pairwise(cuts)))
    return [quoted[2] if (quoted := _QUOTED.fullmatch(item)) else item for item in items]


def _outside_brackets(text: str) -> str:
    """As long as the text, with NUL from each opening bracket up to its closing one."""
    if not re.search(r"[\[(]", text):
        return text
    depths = accumulate((letter in "[(") - (letter in "])") for letter in text)
    return "".join("\0" if depth > 0 else c for c, depth in zip(text, depths, strict=True))
