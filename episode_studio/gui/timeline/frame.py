"""Where things lie in one picture of the timeline, for painting and for finding what is hit."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.gui.timeline.lanes import Lanes
from episode_studio.gui.timeline.scene import Scene
from episode_studio.gui.timeline.viewport import Viewport

USUAL_HEIGHT = 15
NAMED_HEIGHT = 11  # the thinnest lane that has room for its name
THIN_HEIGHT = 2
_TALLEST = 52
_REACH = 7  # pixels within which the mouse takes an event


@dataclass(frozen=True, eq=False)
class Frame:
    """The lanes that fit: row r shows `labels[r]`, from `tops[r]` down to `tops[r + 1]`."""

    scene: Scene
    lanes: Lanes
    viewport: Viewport
    area: QRectF
    labels: Ints
    tops: Longs
    last_scroll: int

    @property
    def thinnest(self) -> int:
        """The height of the lanes at the top, where those of the selection are."""
        return int(np.diff(self.tops[: max(self.lanes.leading, 1) + 1]).min(initial=_TALLEST))

    def x(self, tick: int | Fraction) -> float:
        """Far-off times stop a little outside, where Qt's coordinates still hold."""
        return self.area.left() + min(max(self.viewport.share(tick), -1), 2) * self.area.width()

    def share(self, x: float) -> float:
        return (x - self.area.left()) / self.area.width()

    def lane_rect(self, row: int) -> QRectF:
        top, bottom = self.tops[row : row + 2].tolist()
        return QRectF(self.area.left(), top, self.area.width(), bottom - top)

    def row_of(self, label: int | None) -> int | None:
        rows = np.flatnonzero(self.labels == label)
        return int(rows[0]) if len(rows) else None

    def row_at(self, y: float) -> int | None:
        row = int(self.tops.searchsorted(y, side="right")) - 1
        return row if 0 <= row < len(self.labels) else None

    def points(self, events: Ints, heights: Floats | float = 0.0) -> Floats:
        """(x, y) in a last axis; y is NaN for a lane out of view. Heights run from -1 to 1."""
        log = self.scene.log
        centres, room = np.full((2, len(log.label_names)), np.nan)
        centres[self.labels] = (self.tops[:-1] + self.tops[1:]) / 2
        room[self.labels] = np.diff(self.tops) * 0.32
        labels = log.labels[events]
        x = self.area.left() + self.viewport.shares(log.times[events]) * self.area.width()
        return np.stack([x, centres[labels] + room[labels] * heights], axis=-1)

    def events_at(self, point: QPointF, *, lasting: bool = True) -> Ints:
        """The events under the mouse: several if they share their lane and their time."""
        index, row = self.scene.events.index, self.row_at(point.y())
        if row is None or point.x() < self.area.left():
            return index.events[:0]
        place = self.labels[row], self.viewport, self.share(point.x()), _REACH / self.area.width()
        found = [chains.marks.nearest(*place) for chains in self.scene.chains]
        # In a crowd, a highlighted event is the one that is meant.
        found.append(index.nearest(*place))
        if lasting:
            found.append(index.lasting_at(place[0], math.floor(self.viewport.at(place[2]))))
        return next((events for events in found if len(events)), index.events[:0])

    def tick_at(self, point: QPointF) -> int:
        """The time under the mouse, snapped to an event of that lane or else of any on show."""
        share, times = self.share(point.x()), self.scene.log.times
        if len(events := self.events_at(point, lasting=False)):
            return int(times[events[0]])
        index, reach = self.scene.events.index, _REACH / self.area.width()
        near = [index.nearest(label, self.viewport, share, reach)[:1] for label in self.labels]
        if len(ticks := times[np.concatenate([events, *near])]):
            return int(ticks[np.abs(self.viewport.shares(ticks) - share).argmin()])
        return min(max(round(self.viewport.at(share)), index.first), index.last)


def fit_lanes(
    scene: Scene, lanes: Lanes, viewport: Viewport, area: QRectF, scroll: int, thinnest: int
) -> Frame:
    """Skip `scroll` lanes below the pinned ones, and share out the height among the rest."""
    room = int(area.height())
    # The selection's lanes are taller where there is room, and thinner if all then fit.
    each = room // max(lanes.leading, 1)
    roomy = min(max(each // 2, min(each, USUAL_HEIGHT), NAMED_HEIGHT), 2 * USUAL_HEIGHT)
    least = np.full(len(lanes.labels), thinnest)
    if thinnest >= NAMED_HEIGHT or 2 * lanes.leading * roomy <= room:
        least[: lanes.leading] = roomy
    least[: lanes.pinned] = roomy
    frozen = min(lanes.pinned, room // 2 // roomy)
    last_page = _fitting(least[frozen:][::-1], room - frozen * roomy)
    last_scroll = len(least) - frozen - last_page
    rows = np.r_[:frozen, frozen + min(scroll, last_scroll) : len(least)]
    rows = rows[: _fitting(least[rows], room)]
    spare = (room - least[rows].sum()) / max(len(rows), 1)
    heights = np.minimum(least[rows] + spare, _TALLEST)
    tops = np.rint(area.top() + np.r_[0, np.cumsum(heights)]).astype(np.int64)
    return Frame(scene, lanes, viewport, area, lanes.labels[rows], tops, last_scroll)


def _fitting(heights: Longs, room: int) -> int:
    return int(np.cumsum(heights).searchsorted(room, side="right"))
