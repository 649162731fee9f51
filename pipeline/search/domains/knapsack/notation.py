"""A knapsack as text: `capacity: profit/weight profit/weight ...`."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from pipeline.errors import InputError

MOST_ITEMS = 10_000
GREATEST = 10**9
"""Of a profit, a weight or a capacity, in units of its last decimal place. Sums are then exact."""

Amount = int | Decimal
Item = tuple[Amount, Amount]


class Bag(NamedTuple):
    capacity: Amount
    items: Sequence[Item]

    def scales(self) -> tuple[int, int]:
        """The powers of ten that make the profits whole, and the weights."""
        profits, weights = zip(*self.items, strict=True)
        return _scale(profits, "profit"), _scale([self.capacity, *weights], "weight or capacity")


def to_state(capacity: Amount, items: Iterable[Item]) -> str:
    return f"{spell(capacity)}: " + " ".join(f"{spell(p)}/{spell(w)}" for p, w in items)


def parse_bag(text: str) -> Bag:
    capacity, _, rest = text.partition(":")
    pairs = [item.split("/") for item in re.split(r"[\s,;]+", rest) if item]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(
            f"{text[:40]!r} is not a knapsack; give capacity: profit/weight ..., as in 11: 7/8 8/2"
        )
    if len(pairs) > MOST_ITEMS:
        raise InputError(f"a knapsack has 1 to {MOST_ITEMS} items, not {len(pairs)}")
    items = [(amount(profit, "profit"), amount(weight, "weight")) for profit, weight in pairs]
    bag = Bag(amount(capacity.strip(), "capacity"), items)
    bag.scales()
    return bag


def amount(text: str, what: str) -> Amount:
    if not re.fullmatch(r"\+?[0-9]{1,10}(\.[0-9]{0,20})?", text) or float(text) > GREATEST:
        raise InputError(f"the {what} {text[:20]!r} is not a number from 0 to {GREATEST:,}")
    return Decimal(text).normalize() if "." in text else int(text)


def spell(value: Amount) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)


def _scale(amounts: Sequence[Amount], what: str) -> int:
    exponents = [int(each.as_tuple().exponent) for each in amounts if isinstance(each, Decimal)]
    decimals = -min([0, *exponents])
    if max(amounts) * 10**decimals > GREATEST:
        raise InputError(
            f"the {what} {spell(max(amounts))} has over 9 digits at the {decimals} decimal places "
            "that are in use, so sums would not be exact; give fewer decimals"
        )
    return int(10**decimals)
