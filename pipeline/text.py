"""Numbers, names and lists as people read them."""

import unicodedata
from collections.abc import Sequence


def number(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")


def tidy(name: str) -> str:
    """One spelling for names that look the same."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def listed(names: Sequence[str], last: str = "or") -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"


def visible(text: str) -> str:
    """Control characters could rewrite a terminal, and XML has no way to write them."""
    return text if text.isprintable() else repr(text)[1:-1]


def visible_lines(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cost_text(cost: float) -> str:
    """Every digit of a sum of decimals, and ten of one that holds square roots or the like."""
    cost = float(cost)
    is_decimal = round(cost, 9) == float(f"{cost:.15g}") == cost
    return repr(cost).removesuffix(".0") if is_decimal or cost % 1 == 0 else f"{cost:.10g}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60), ("s", 0.5)):
        if seconds >= 2 * size:
            return f"{seconds / max(size, 1):,.1f} {unit}"
    return f"{1000 * seconds:.3g} ms"
