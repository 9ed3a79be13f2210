"""The lanes laid out for a paper: legend above, axis and its unit below."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from episode_studio.gui import theme
from episode_studio.gui.timeline import legends, painting, palette
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.frame import NAMED_HEIGHT, Frame, fit_lanes
from episode_studio.gui.timeline.lane_events import draw_events
from episode_studio.gui.timeline.panning import gutter_within, stray_note
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.paint import LINE


def paint_timeline(canvas: Canvas, painter: QPainter, rect: QRectF) -> None:
    if (seen := canvas.frame()) is None:
        paint.draw_message(painter, rect, "No log is open.")
        return
    scene = seen.scene
    entries = painting.highlight_entries(scene) + painting.group_entries(scene)
    if scene.chains and scene.groups is None:
        entries.append((palette.colour_at(palette.GREY), "other events"))
    gutter = gutter_within(painting.wanted_gutter(scene, painter.font()), rect.width())
    top = legends.draw_above(painter, rect, entries) + LINE
    heading = QRectF(rect.left(), rect.top() + top - LINE, gutter - 6, LINE)
    paint.draw_text(painter, heading, "events in all", align=paint.RIGHT)
    frame = _fitted(canvas, seen, rect.adjusted(gutter, top, 0, -3 * LINE))
    area, ticks = frame.area, painting.axis_ticks(frame)
    painting.draw_lanes(painter, frame, rect.left())
    legends.draw_axis_below(painter, area, ticks)
    painter.setPen(paint.pen(theme.colour("muted")))
    painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
    are_all_linked = draw_events(painter, frame, canvas.stop)
    painting.draw_marked_times(painter, frame)
    if canvas.range is not None:
        painting.draw_ruler(painter, frame, *canvas.range, strip=area)
    corner = QRectF(rect.left(), area.bottom() + 2, gutter - LINE, LINE)
    paint.draw_text(painter, corner, ticks.context)
    corner.setRight(area.center().x() - 100)
    paint.draw_text(painter, corner.translated(0, LINE), painting.scope_text(scene), "text")
    counts = scene.events.index.counts
    drawn, count = np.count_nonzero(counts[frame.labels]), np.count_nonzero(counts)
    is_sample = not are_all_linked and frame.thinnest >= NAMED_HEIGHT
    notes = (
        f"{drawn:,} of {count:,} event types are shown" if drawn < count else "",
        "A sample of the occurrences is linked" if is_sample else "",
        stray_note(canvas.extent, frame.viewport),
    )
    legends.draw_notes(painter, rect, area, notes)


def _fitted(canvas: Canvas, seen: Frame, area: QRectF) -> Frame:
    """As many lanes as can carry their names, or thin ones if the screen has those."""
    least = NAMED_HEIGHT if canvas.least_height >= NAMED_HEIGHT else canvas.least_height
    frame = fit_lanes(seen.scene, seen.lanes, seen.viewport, area, canvas.first_lane, least)
    return replace(frame, area=area.adjusted(0, 0, 0, float(frame.tops[-1]) - area.bottom()))
