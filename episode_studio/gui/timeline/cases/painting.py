"""Paints the events of one frame of the case mode."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.gui import theme
from episode_studio.gui.timeline import bars, palette
from episode_studio.gui.timeline.cases.frame import CaseFrame
from episode_studio.gui.timeline.cases.labelling import name_events
from episode_studio.gui.widgets import paint

_MARK_WIDTH = 3  # of an event that is placed by its time
_SET_APART = 5  # pixels from which rows and cells have a gap between them


def sampling_note(frame: CaseFrame, detail: float) -> str:
    if frame.row_height * detail >= 1:
        return ""
    drawn = len(np.unique(_row_of_line(frame, detail)))
    return f"{drawn:,} of these {len(frame.row_range):,} cases are drawn"


def _row_of_line(frame: CaseFrame, detail: float) -> Longs:
    """For each line of pixels, down to the last row."""
    lines = max(round(frame.area.height() * detail), 1)
    rows = frame.rows_at((np.arange(lines) + 0.5) / detail, detail)
    return rows[rows < len(frame.picture.rows)]


def draw_events(painter: QPainter, frame: CaseFrame) -> None:
    rows, area, detail = frame.picture.rows, frame.area, bars.detail_of(painter)
    columns, row_of_line = bars.columns_of(painter, area.width()), _row_of_line(frame, detail)
    shown, places = np.unique(row_of_line, return_inverse=True)
    width = _MARK_WIDTH if rows.choice.by_time else frame.step_width
    cells = frame.picture.cells(
        rows.cases[shown], frame.viewport, columns, math.ceil(width * detail)
    )
    if not rows.choice.by_time and width >= _SET_APART:
        edges = frame.viewport.column_edges(columns, math.ceil(frame.viewport.end))
        cells[:, np.diff(edges) > 0] = palette.CLEAR
    image = cells[places]
    if frame.row_height >= _SET_APART:
        image[:-1][np.diff(row_of_line) > 0] = palette.CLEAR
    filled = QRectF(area.left(), area.top(), area.width(), len(image) / detail)
    palette.draw_cells(painter, filled, image)
    if not rows.choice.by_time:
        with paint.smooth(painter, area):
            name_events(painter, frame)
    x, bottom = int(frame.x(rows.alignment.zero)), min(frame.y(rows.anchored), area.bottom())
    if rows.choice.anchor and area.left() <= x <= area.right() and bottom > area.top():
        painter.setPen(paint.pen(theme.colour("text")))
        painter.drawLine(QLineF(x, area.top(), x, bottom))


def draw_chosen(painter: QPainter, frame: CaseFrame, chosen: Bools) -> None:
    rows, area = frame.picture.rows, frame.area
    is_chosen = chosen[rows.cases[_row_of_line(frame, 1)]]
    bounds = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2)
    for top, bottom in (bounds + area.top()).tolist():
        painter.fillRect(QRectF(0, top, area.right(), bottom - top), theme.colour("selection"))
        painter.fillRect(QRectF(0, top, 3, bottom - top), theme.colour("accent"))


def draw_outline(painter: QPainter, frame: CaseFrame, events: Ints | Longs) -> None:
    """Around some events of one case, from the first to the last."""
    rows = frame.picture.rows
    row = rows.rows[rows.log.cases_of(events[:1])[0]]
    first, last = rows.places_of(np.array([events.min(), events.max()])).tolist()
    left = frame.x(first)
    right = frame.x(last) + _MARK_WIDTH if rows.choice.by_time else frame.x(last + 1)
    box = QRectF(left, frame.y(row), right - left, frame.row_height).adjusted(-1, -1.5, 1, 0.5)
    with paint.smooth(painter, frame.area):
        painter.setPen(paint.pen(theme.colour("text"), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 2, 2)
