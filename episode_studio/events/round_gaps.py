"""The round durations that a person would type, for suggestions and sweeps."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from episode_studio.events.clock import LONGEST_GAP, Clock

_LEADING_DIGITS = ("1", "1.5", "2", "3", "5")
_BELOW_A_SECOND = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 150, 200, 300, 500)
_BELOW_SIXTY = (1, 2, 3, 5, 10, 15, 20, 30)
_BY_UNIT = {
    "ns": _BELOW_A_SECOND,
    "us": _BELOW_A_SECOND,
    "ms": _BELOW_A_SECOND,
    "s": _BELOW_SIXTY,
    "min": _BELOW_SIXTY,
    "h": (1, 2, 3, 4, 6, 12, 18, 24, 36),
    "d": (2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 365, 730, 1825, 3650, 36500),
}


class Gap(NamedTuple):
    ticks: int
    text: str


@lru_cache
def round_gaps(clock: Clock) -> tuple[Gap, ...]:
    """From one tick up, each about half as long again as the one before."""
    if clock.unit is None:
        powers = range(-clock.decimals, 19 - clock.decimals)
        numbers = (Decimal(digits).scaleb(power) for power in powers for digits in _LEADING_DIGITS)
        texts = [f"{number:f}" for number in numbers]
    else:
        texts = [f"{number}{unit}" for unit, numbers in _BY_UNIT.items() for number in numbers]
    shortest_texts = {clock.ticks_in(text): text for text in reversed(texts)}
    return tuple(sorted(Gap(*each) for each in shortest_texts.items() if 0 < each[0] < LONGEST_GAP))
