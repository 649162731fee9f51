"""The limits under which an experiment's runs were made, in words."""

import math
from collections import Counter
from collections.abc import Sequence

from db.ledger import LIMITS
from db.measures import UnderLimits
from pipeline.text import number

_WORDING = dict(zip(LIMITS, ("{} nodes", "{} s", "cost {}", "{} MB"), strict=True))


def limits_in_words(groups: Sequence[UnderLimits]) -> str | None:
    """Limits may change between commands. Only one that stopped a run, or the highest, matters."""
    words = []
    for name, wording in _WORDING.items():
        unit = 1e6 if name == "max_bytes" else 1
        each = [(math.inf if (n := getattr(g, name)) is None else n / unit, g) for g in groups]
        highest = max((limit for limit, _ in each), default=math.inf)
        lowest = min((limit for limit, group in each if group.limit_hit), default=highest)
        if lowest < math.inf:
            ends = dict.fromkeys(limit for limit in (lowest, highest) if limit < math.inf)
            amount = " to ".join(f"{end:,.0f}" if end >= 1000 else number(end) for end in ends)
            words.append(wording.format(amount) + " or more" * (highest == math.inf))
    return ", ".join(words) or None


def stops_in_words(groups: Sequence[UnderLimits]) -> str | None:
    """Which limits were hit, the commonest first."""
    counts = Counter[str]()
    for group in groups:
        counts.update({group.limit_hit: group.hits} if group.limit_hit else {})
    return ", ".join(limit for limit, _ in counts.most_common()) or None
