"""The timeline laid out for a paper: legend above, axis and its unit below."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui import theme
from episode_studio.gui.timeline import painting
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.paint import LINE

_LEGEND_COLUMNS = 2


def paint_timeline(canvas: Canvas, painter: QPainter, rect: QRectF) -> None:
    if (scene := canvas.scene) is None:
        paint.draw_message(painter, rect, "No log is open.")
        return
    entries = painting.legend(scene)
    if entries:
        entries.append((painting.dimmed(), "other events"))
    gutter, top = painting.gutter_width(scene, painter.font()), rect.top()
    per_line = len(entries) if len(entries) <= 4 else _LEGEND_COLUMNS
    for first in range(0, len(entries), max(per_line, 1)):
        line = QRectF(rect.left() + gutter + 8, top + 4, rect.width() - gutter - 8, LINE)
        paint.draw_legend(painter, line, entries[first : first + per_line])
        top += LINE
    top = max(top, rect.top() + LINE)
    heading = QRectF(rect.left(), top + 4 - LINE, gutter - 6, LINE)
    paint.draw_text(painter, heading, "events in all", align=paint.RIGHT)
    frame = canvas.frame(rect.adjusted(gutter, top - rect.top() + 4, 0, -2 * LINE))
    assert frame is not None
    area, ticks = frame.area, painting.axis_ticks(frame)
    area.setBottom(float(frame.tops[-1]))
    painting.draw_lanes(painter, frame, rect.left())
    strip = QRectF(area.left() - LINE, area.bottom() + 2, area.width() + LINE, LINE)
    paint.draw_x_axis(painter, area, ticks, strip)
    painter.setPen(paint.pen(theme.colour("muted")))
    painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
    painting.draw_events(painter, frame, canvas.stop)
    if canvas.range is not None:
        painting.draw_ruler(painter, frame, *canvas.range, strip=area)
    paint.draw_text(painter, QRectF(rect.left(), strip.top(), gutter - LINE, LINE), ticks.context)
    paint.draw_text(painter, strip.translated(0, LINE), ticks.title, "text", paint.CENTRE)
    corner = QRectF(rect.left(), strip.bottom(), area.center().x() - rect.left() - 100, LINE)
    paint.draw_text(painter, corner, painting.scope_text(scene), "text")
