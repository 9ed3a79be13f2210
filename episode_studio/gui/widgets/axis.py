"""An axis of a chart: the values that it spans, where each stands, and what its marks say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from episode_studio.events.arrays import Floats
from episode_studio.events.axis_marks import duration_ticks, number_ticks
from episode_studio.events.clock import SECONDS_IN, Clock

Mark = tuple[float, str]


@dataclass(frozen=True)
class Axis:
    """A value's *place* is its coordinate in pyqtgraph: its number of `unit`s, or their log."""

    low: float
    high: float
    title: str = ""
    is_log: bool = False
    finest: float = 0  # marks are no closer than this
    marks: Sequence[Mark] | None = None  # in place of round numbers; if crowded, the first win
    unit: float = 1
    zooms: bool = True
    opens_on: tuple[float, float] | None = None  # the values in view at first, if not all
    mark_room: int | None = None  # the pixels that a mark needs, if not the usual

    @staticmethod
    def of_durations(clock: Clock, low: float, high: float, title: str) -> "Axis":
        """For values in ticks, marked in the unit that suits them."""
        name, unit = duration_ticks(clock, low, high, 1).title, 1 / clock.tick
        if clock.unit is not None:
            unit *= SECONDS_IN[name.replace("µ", "u")] / SECONDS_IN[clock.unit]
        return Axis(low, high, f"{title} ({name})" if name else title, finest=1, unit=float(unit))

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.places([self.low, self.high]).tolist()
        return low, high

    def places(self, values: ArrayLike) -> Floats:
        """What a log scale cannot hold, such as 0, stands at its low end."""
        numbers = np.asarray(values, np.float64)
        if self.is_log:
            return np.log10(np.maximum(numbers, self.low) / self.unit)
        return numbers / self.unit

    def value_at(self, place: float) -> float:
        return (10 ** min(place, 300) if self.is_log else place) * self.unit

    def marks_in(self, view: Sequence[float], pixels: float, usual_room: int) -> list[Mark]:
        """By share of the places in `view`, which take so many pixels."""
        low, high = view
        marks = self.marks_between(low, high, max(pixels / (self.mark_room or usual_room), 1))
        return [((place - low) / (high - low), text) for place, text in marks]

    def marks_between(self, low: float, high: float, most: float) -> list[Mark]:
        """By place, for the part of the axis that is in view."""
        if self.marks is None and not (self.is_log and high - low > 1):
            start, end = (self.value_at(place) / self.unit for place in (low, high))
            marks = number_ticks(start, end, most, Fraction(self.finest / self.unit)).marks
            places = self.places([(start + at * (end - start)) * self.unit for at, _ in marks])
            return list(zip(places.tolist(), (text for _, text in marks), strict=True))
        taken: list[Mark] = []
        for value, text in _round_powers(low, high) if self.marks is None else self.marks:
            place = float(self.places(value))
            is_free = all(abs(place - other) * most > high - low for other, _ in taken)
            if low <= place <= high and is_free:
                taken.append((place, text))
        return taken


def _round_powers(low: float, high: float) -> list[Mark]:
    powers = range(math.ceil(low), math.floor(high) + 1)
    values = [10.0**power for power in powers]
    if len(powers) < 4:
        values += [n * 10.0**power for n in (5, 2) for power in (powers.start - 1, *powers)]
    return [(value, f"{value:,.12g}") for value in values]
