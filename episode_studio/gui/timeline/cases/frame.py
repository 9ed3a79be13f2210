"""Where things lie in one picture of the case mode, for painting and for finding what is hit."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from episode_studio.drawing.charts import axis_title
from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.axis_marks import Ticks, duration_ticks, number_ticks
from episode_studio.gui.timeline.cases.picture import Picture
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import paint

TALLEST_ROW = 36
_REACH = 5  # pixels within which the mouse takes an event


@dataclass(frozen=True, eq=False)
class CaseFrame:
    picture: Picture
    viewport: Viewport
    area: QRectF
    first_row: float
    row_height: float  # below 1, each line of pixels shows one of its cases

    @staticmethod
    def fitted(
        picture: Picture, viewport: Viewport, area: QRectF, first_row: float, row_height: float
    ) -> CaseFrame:
        """With rows that fill the area, as far as their number allows."""
        count, room = len(picture.rows), max(area.height(), 1)
        row_height = min(max(row_height, room / count), TALLEST_ROW)
        first_row = max(min(first_row, count - room / row_height), 0)
        return CaseFrame(picture, viewport, area, first_row, row_height)

    @property
    def row_range(self) -> range:
        last = math.ceil(self.first_row + self.area.height() / self.row_height - 1e-6)
        return range(int(self.first_row), min(last, len(self.picture.rows)))

    @property
    def step_width(self) -> float:
        """The pixels of one tick, or of one event if the cases are laid out by order."""
        return self.area.width() / self.viewport.span

    def x(self, place: int) -> float:
        return self.area.left() + min(max(self.viewport.share(place), -1), 2) * self.area.width()

    def y(self, row: float) -> float:
        return self.area.top() + (row - self.first_row) * self.row_height

    def rows_at(self, depths: Floats, detail: float = 1) -> Longs:
        """The rows drawn so far below the top. Of rows that share a pixel it is one in a power
        of two, so that the same ones stay while the view moves."""
        rows = (self.first_row + depths / self.row_height).astype(np.int64)
        every = 1 << max(int(1 / (self.row_height * detail)).bit_length() - 1, 0)
        return rows // every * every

    def row_at(self, y: float) -> int | None:
        row = int(self.rows_at(np.array([y + 0.5 - self.area.top()]))[0])
        is_inside = self.area.top() <= y < self.area.bottom()
        return row if is_inside and row < len(self.picture.rows) else None

    def event_at(self, point: QPointF) -> int | None:
        if (row := self.row_at(point.y())) is None or point.x() < self.area.left():
            return None
        rows = self.picture.rows
        case = rows.cases[row]
        start, stop = map(int, rows.log.case_starts[case : case + 2])
        places = rows.alignment.places[start:stop]
        share = (point.x() - self.area.left()) / self.area.width()
        place = math.floor(self.viewport.at(share)) + int(rows.alignment.shifts[case])
        if not rows.choice.by_time:
            return place if start <= place < stop else None
        after = int(places.searchsorted(min(place, places[-1]), side="right"))
        near = places[max(after - 1, 0) : after + 1]
        distances = np.abs(self.viewport.shares(near - rows.alignment.shifts[case]) - share)
        if distances.min() * self.area.width() <= _REACH:
            return start + int(places.searchsorted(near[distances.argmin()]))
        layer, latest = self.picture.events, start + after - 1
        lasting = (latest, int(layer.longest[latest])) if after and len(layer.ends) else ()
        return next((event for event in lasting if layer.ends[event] > place), None)

    def ticks(self) -> Ticks:
        """The title says what the marks count and from where; the context is short for it."""
        rows, most = self.picture.rows, self.area.width() / paint.MARK_WIDTH
        low = float(self.viewport.start - rows.alignment.zero)
        anchor = rows.choice.anchor
        if rows.choice.by_time:
            ticks = duration_ticks(rows.log.clock, low, low + self.viewport.span, most)
            names = f"Time from {anchor or 'the start'}", "Time"
            return Ticks(ticks.marks, *(axis_title(name, ticks) for name in names))
        low += -0.5 if anchor else 0.5  # marks stand at the middle of an event
        marks = number_ticks(low, low + self.viewport.span, most, 1).marks
        if anchor:
            return Ticks(marks, f"Events from {anchor}", "Events")
        counted_from_one = tuple(mark for mark in marks if mark[1][0] not in "0−")
        return Ticks(counted_from_one, "Event number", "Event number")
