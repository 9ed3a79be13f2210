"""The case mode laid out for a paper: legend above, axis and its unit below."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui.timeline import bars, legends
from episode_studio.gui.timeline.cases import margin, painting
from episode_studio.gui.timeline.cases.canvas import CaseCanvas
from episode_studio.gui.timeline.cases.frame import CaseFrame
from episode_studio.gui.timeline.panning import gutter_within, stray_note
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.paint import LINE


def paint_cases(canvas: CaseCanvas, painter: QPainter, rect: QRectF) -> None:
    """The same cases as on the screen, however tall that makes their rows."""
    if (seen := canvas.frame()) is None:
        paint.draw_message(painter, rect, canvas.message)
        return
    picture, shown = seen.picture, seen.row_range
    entries = legends.entries(picture.highlight_key + picture.colour_key)
    top = legends.draw_above(painter, rect, entries) + 4
    gutter = gutter_within(canvas.wanted_gutter, rect.width())
    area = rect.adjusted(gutter, top, 0, -3 * LINE)
    area.setHeight(max(int(area.height()), 1))
    frame = CaseFrame.fitted(picture, seen.viewport, area, shown.start, area.height() / len(shown))
    area.setBottom(min(area.bottom(), frame.y(len(picture.rows))))
    legends.draw_axis_below(painter, area, frame.ticks())
    painting.draw_events(painter, frame)
    margin.draw_margin(painter, frame, rect.left())
    if canvas.stop is not None:
        painting.draw_outline(painter, frame, canvas.stop)
    shown, count = frame.row_range, len(picture.rows)
    notes = (
        f"Rows {shown.start + 1:,} to {shown.stop:,} of {count:,}" * (len(shown) < count),
        painting.sampling_note(frame, bars.detail_of(painter)),
        stray_note(canvas.extent, seen.viewport),
    )
    legends.draw_notes(painter, rect, area, notes)
