"""Paints a chart's marks and grid lines. A *view* is the pair of places that an axis shows."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from episode_studio.gui import theme
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.paint import CENTRE, LINE, RIGHT, pen, text_width

RIGHT_MARGIN = 14
_MARK_WIDTH, _MARK_HEIGHT = 46, 30  # the pixels that a mark needs along its axis
_STUB = 3  # the length of a mark's line where there is no grid


def room_for_marks(up: Axis, view: Sequence[float], height: float, font: QFont) -> int:
    """Enough for those of the whole axis, and for the longer ones of a small part."""
    parts = {up.ends, (view[0], view[1])}
    texts = (text for part in parts for _, text in up.marks_between(*part, height / _MARK_HEIGHT))
    return math.ceil(max(map(QFontMetricsF(font).horizontalAdvance, texts), default=0)) + 16


def draw_across(
    painter: QPainter, area: QRectF, axis: Axis, view: Sequence[float], *, has_grid: bool
) -> None:
    end, written = area.top() if has_grid else area.bottom() + _STUB, QRectF()
    marks = sorted(axis.marks_in(view, area.width(), _MARK_WIDTH))
    xs = [area.left() + share * area.width() for share, _ in marks]
    _draw_lines(painter, [QLineF(x, area.bottom(), x, end) for x in xs], has_grid)
    for x, (_, text) in zip(xs, marks, strict=True):
        width = text_width(painter, text)
        left = max(min(x - width / 2, area.right() + RIGHT_MARGIN - width), 0)
        if not (box := QRectF(left, area.bottom() + 1, width, LINE - 1)).intersects(written):
            paint.draw_text(painter, box, text, align=CENTRE)
            written = box.adjusted(0, 0, 2, 0)


def draw_up(
    painter: QPainter, area: QRectF, axis: Axis, view: Sequence[float], *, has_grid: bool
) -> None:
    end = area.right() if has_grid else area.left() - _STUB
    marks = axis.marks_in(view, area.height(), _MARK_HEIGHT)
    ys = [area.bottom() - share * area.height() for share, _ in marks]
    _draw_lines(painter, [QLineF(area.left(), y, end, y) for y in ys], has_grid)
    for y, (_, text) in zip(ys, marks, strict=True):
        paint.draw_text(painter, QRectF(0, y - LINE / 2, area.left() - 5, LINE), text, align=RIGHT)


def _draw_lines(painter: QPainter, lines: list[QLineF], has_grid: bool) -> None:
    ratio = max(painter.device().devicePixelRatioF(), 1)  # whole dots, or the lines would differ
    painter.setPen(pen(theme.colour("grid" if has_grid else "muted"), int(ratio) / ratio))
    painter.drawLines(lines)
