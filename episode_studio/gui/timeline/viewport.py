"""The stretch of time on show. Its start is a fraction, so large ticks stay exact."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from episode_studio.events.arrays import Floats, Longs

_NARROWEST = 4.0  # ticks
_MARGIN = 0.02
_LARGEST_OFFSET = float(2**63 - 1024)  # the largest float that fits 64 bits


@dataclass(frozen=True)
class Viewport:
    start: Fraction = Fraction(0)
    span: float = 1.0

    @staticmethod
    def around(first: int, last: int, margin: float = _MARGIN) -> "Viewport":
        """Shows `first` to `last`, with that share of their distance spare on each side."""
        span = max((last - first) * (1 + 2 * margin), _NARROWEST)
        return Viewport(Fraction(first + last, 2) - Fraction(span / 2), span)

    @property
    def end(self) -> Fraction:
        return self.start + Fraction(self.span)

    def at(self, share: float) -> Fraction:
        """The time at a share of the width: 0 is the left edge and 1 the right."""
        return self.start + Fraction(share * self.span)

    def share(self, tick: int | Fraction) -> float:
        return float(tick - self.start) / self.span

    def shares(self, ticks: Longs) -> Floats:
        base = max(min(math.floor(self.start), 2**63 - 1), 0)
        return ((ticks - base) + float(base - self.start)) / self.span

    def whole_ticks(self, last: int) -> tuple[int, int]:
        """The first and the last tick on show, kept small enough to look up in an array."""
        return min(max(math.ceil(self.start), 0), last), min(max(math.floor(self.end), -1), last)

    def column_edges(self, columns: int, last: int) -> Longs:
        """Column c holds the ticks above edge c, up to and including edge c + 1."""
        base = max(min(math.floor(self.start), last), 0)
        offsets = float(self.start - base) + np.arange(columns + 1) * (self.span / columns)
        below = np.clip(np.ceil(offsets) - 1, -1, _LARGEST_OFFSET).astype(np.int64)
        below[offsets > _LARGEST_OFFSET] = last - base
        edges: Longs = np.minimum(below, last - base) + base
        return edges

    def panned(self, share: float) -> "Viewport":
        return Viewport(self.at(share), self.span)

    def centred(self, tick: int | Fraction) -> "Viewport":
        return Viewport(tick - Fraction(self.span / 2), self.span)

    def zoomed(self, factor: float, share: float, whole: "Viewport") -> "Viewport":
        """`factor` times closer, keeping the time at `share` in place; no wider than `whole`."""
        span = min(max(self.span / factor, _NARROWEST), max(whole.span, self.span))
        return Viewport(self.at(share) - Fraction(share * span), span)

    def within(self, whole: "Viewport") -> "Viewport":
        """Moved just enough that one of the two holds the other."""
        low, high = sorted([whole.start, whole.end - Fraction(self.span)])
        return Viewport(min(max(self.start, low), high), self.span)

    def towards(self, other: "Viewport", progress: float) -> "Viewport":
        """A frame of the glide to `other`, in which zooming looks steady."""
        span = self.span * (other.span / self.span) ** progress
        zooms = abs(other.span - self.span) > 1e-3 * self.span
        left = (other.span - span) / (other.span - self.span) if zooms else 1 - progress
        return Viewport(other.start + Fraction(float(self.start - other.start) * left), span)
