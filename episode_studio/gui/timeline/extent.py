"""How far the events reach, and where the bulk of them lies if a few are far from the rest."""

from dataclasses import dataclass

import numpy as np

from episode_studio.drawing.bulk import bulk_range
from episode_studio.events.arrays import Longs
from episode_studio.gui.timeline.viewport import Viewport

_SLIGHTLY_LONGER = 1.2
_FEW_EVENTS = 100  # have no bulk to speak of


@dataclass(frozen=True, eq=False)
class Extent:
    whole: Viewport
    bulk: Viewport  # equal to `whole` unless there are strays, or ends far beyond the rest
    bulk_ticks: tuple[int, int]
    strays: Longs  # in order

    @staticmethod
    def of(ticks: Longs, last: int) -> "Extent":
        """`last` may lie beyond the ticks, as the end of an event that lasts does."""
        first = int(ticks.min(initial=last))
        low, high = bulk_range(ticks) if len(ticks) > _FEW_EVENTS else (first, last)
        strays = np.sort(ticks[(ticks < low) | (ticks > high)])
        whole, bulk = Viewport.around(first, last), Viewport.around(low, high)
        if not len(strays) and whole.span <= bulk.span * _SLIGHTLY_LONGER:
            return Extent(whole, whole, (low, high), strays)
        start = bulk.start if first == low else min(whole.start, bulk.start)
        end = bulk.end if last == high else max(whole.end, bulk.end)
        return Extent(Viewport(start, float(end - start)), bulk, (low, high), strays)

    def strays_beyond(self, shown: Viewport) -> tuple[int, int]:
        """How many events lie to the left and to the right, on a side that has only strays."""
        if not len(self.strays):
            return 0, 0
        low, high = self.bulk_ticks
        first, last = shown.whole_ticks(max(int(self.strays[-1]), high) + 1)
        before = int(self.strays.searchsorted(first))
        after = len(self.strays) - int(self.strays.searchsorted(last, side="right"))
        return before * (first <= low), after * (last >= high)

    def surrounding(self, shown: Viewport) -> Viewport:
        """The bulk while nothing else is on show, and otherwise the whole."""
        slack = 1e-6
        is_inside = self.bulk.share(shown.start) > -slack and self.bulk.share(shown.end) < 1 + slack
        return self.bulk if is_inside else self.whole


NO_EXTENT = Extent(Viewport(), Viewport(), (0, 0), np.empty(0, np.int64))
