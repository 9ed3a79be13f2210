"""What the columns of a result are called, what they mean and how their values are written."""

import math
import re
from typing import NamedTuple


class Measure(NamedTuple):
    name: str
    meaning: str


MEASURES = {
    "size": Measure("Size", "The number of events in the pattern."),
    "fr": Measure("Frequency", "How many times it occurs."),
    "sup": Measure("Support", "How many cases contain it."),
    "conf": Measure("Confidence", "How often its beginning went on to its end."),
    "coh": Measure("Cohesion", "How often its events, when they come together, keep this order."),
    "conf_b": Measure("Backward confidence", "How often its end was preceded by its beginning."),
    "expected": Measure("Expected by chance", "How many times chance alone would produce it."),
    "lift": Measure("Lift", "How many times more often it occurs than chance would have it."),
    "p": Measure("p-value", "How easily chance explains it, allowing for the whole search."),
    "delay": Measure("Typical delay", "The median time between this step and the one above it."),
}
INDEXES = ("conf", "coh", "conf_b")  # shares, from 0 to 1
COUNTS = ("size", "fr", "sup")


def full_name(column: str) -> str:
    """The plain name beside the symbol: `Confidence, conf`."""
    name = MEASURES[column].name
    return name if column in re.split(r"\W", name.lower()) else f"{name}, {column}"


def value_text(column: str, value: float) -> str:
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞"
    if column == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if column in COUNTS or value >= 100:
        return f"{value:,.0f}"
    return f"{value:.2f}" if value < 10 else f"{value:.1f}"
