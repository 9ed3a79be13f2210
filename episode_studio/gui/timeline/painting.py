"""Paints the lanes' names, and what is drawn around the events."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from episode_studio.events.arrays import Ints
from episode_studio.events.axis_marks import Ticks, time_ticks
from episode_studio.gui import theme
from episode_studio.gui.timeline import legends, palette
from episode_studio.gui.timeline.frame import NAMED_HEIGHT, Frame
from episode_studio.gui.timeline.panning import draw_tag
from episode_studio.gui.timeline.scene import Scene
from episode_studio.gui.widgets import paint

GESTURES = (
    "Drag to pan",
    "Wheel to zoom",
    "Shift+drag to measure or mine a range",
    "Click an event for its patterns",
)
_NAMES_MEASURED = 50


def wanted_gutter(scene: Scene, font: QFont) -> float:
    """Room for the longest names and the largest count."""
    metrics = QFontMetricsF(paint.plot_font(font, bold=True))
    longest = sorted(scene.log.label_names, key=len)[-_NAMES_MEASURED:]
    names = max((metrics.horizontalAdvance(name[:60]) for name in longest), default=0)
    count = metrics.horizontalAdvance(f"{scene.everything.index.counts.max(initial=0):,}")
    return names + count + 38


def axis_ticks(frame: Frame) -> Ticks:
    view = frame.viewport
    most = frame.area.width() / paint.MARK_WIDTH
    ticks = time_ticks(frame.scene.log.clock, view.start, view.end, most)
    is_said_twice = ticks.marks and ticks.marks[0][1] == ticks.context
    return replace(ticks, context="") if is_said_twice else ticks


def draw_lanes(painter: QPainter, frame: Frame, left: float, *, names: bool = True) -> None:
    """The stripes, and each lane's name and count between `left` and the events."""
    log, area, font = frame.scene.log, frame.area, painter.font()
    counts, selected = frame.scene.events.index.counts, set(frame.scene.selected_labels)
    pinned, named_down_to = frame.lanes.labels[: frame.lanes.pinned], area.top()
    for row, label in enumerate(frame.labels.tolist()):
        lane = frame.lane_rect(row)
        lane.setLeft(left)
        if lane.height() < NAMED_HEIGHT:  # one in so many is named, like the marks of an axis
            spare = (NAMED_HEIGHT + 2 - lane.height()) / 2
            lane.adjust(0, -spare, 0, spare)
            if lane.top() < named_down_to or lane.bottom() > area.bottom():
                continue
        elif row % 2 == 0:
            painter.fillRect(lane, theme.colour("alternate"))
        if not names:
            continue
        named_down_to = lane.bottom()
        if frame.scene.groups is None:
            middle = QPointF(left + 10, lane.center().y())
            paint.draw_dot(painter, middle, 3, theme.label_colour(log, label))
        if label in pinned:
            painter.fillRect(QRectF(left, lane.top(), 3, lane.height()), theme.colour("accent"))
        box = QRectF(left + 18, lane.top(), area.left() - left - 24, lane.height())
        count = f"{counts[label]:,}"
        paint.draw_text(painter, box, count, align=paint.RIGHT)
        box.setWidth(box.width() - paint.text_width(painter, count) - 4)
        painter.setFont(paint.plot_font(font, bold=label in selected))
        role = "muted" if selected and label not in selected else "text"
        paint.draw_text(painter, box, log.label_names[label], role)
        painter.setFont(font)
    painter.setPen(paint.pen(theme.colour("border")))
    painter.drawLine(QLineF(area.left() - 1, area.top(), area.left() - 1, area.bottom()))
    if 0 < (leading := _leading_rows(frame)) < len(frame.labels):
        y = float(frame.tops[leading])
        painter.drawLine(QLineF(left, y, area.right(), y))


def draw_marked_times(painter: QPainter, frame: Frame) -> None:
    area = frame.area
    for name, tick in frame.scene.overlay.times:
        if area.left() <= (x := round(frame.x(tick))) <= area.right():
            painter.setPen(paint.pen(theme.colour("text"), dashed=True))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            draw_tag(painter, QPointF(x, area.bottom() - 10), name, area)


def draw_hover(painter: QPainter, frame: Frame, events: Ints) -> None:
    log = frame.scene.log
    if (row := frame.row_of(log.labels[events[0]])) is not None:
        lane, ends = frame.lane_rect(row), log.times if log.ends is None else log.ends
        left, right = frame.x(int(log.times[events[0]])), frame.x(int(ends[events].max()))
        box = QRectF(left - 5, lane.top() + 1, right - left + 11, lane.height() - 2)
        with paint.smooth(painter, frame.area):
            painter.setPen(paint.pen(theme.colour("text"), 1.2))
            painter.drawRoundedRect(box, 3, 3)


def draw_ruler(painter: QPainter, frame: Frame, first: int, last: int, strip: QRectF) -> None:
    """The marked range, as high as `strip`, with its length at the top."""
    area, left, right = frame.area, frame.x(first), frame.x(last)
    if right < area.left() or left > area.right():
        return
    band = QRectF(left, strip.top(), max(right - left, 1), strip.height()).intersected(strip)
    painter.fillRect(band, theme.colour("accent", 30))
    for x in (left, right):
        edge = QRectF(int(x), strip.top(), 1, strip.height())
        painter.fillRect(edge.intersected(strip), theme.colour("accent"))
    text = frame.scene.log.clock.duration_text(last - first)
    draw_tag(painter, QPointF(band.center().x(), area.top() + 10), text, strip)


def draw_footer(painter: QPainter, rect: QRectF, frame: Frame, are_all_linked: bool) -> None:
    scene = frame.scene
    if not are_all_linked and frame.thinnest >= NAMED_HEIGHT:
        hint = "A sample is linked; zoom in for all"
        paint.draw_text(painter, rect, hint, align=paint.RIGHT)
        rect = rect.adjusted(0, 0, -paint.text_width(painter, hint) - 12, 0)
    hints = () if scene.chains else GESTURES
    legends.draw_footer(painter, rect, highlight_entries(scene), group_entries(scene), hints)


def group_entries(scene: Scene) -> list[legends.Entry]:
    if scene.groups is None:
        return []
    highlighted = {chains.highlight.name for chains in scene.chains}
    return legends.entries(palette.group_key(scene.overlay.group_names, highlighted))


def highlight_entries(scene: Scene) -> list[legends.Entry]:
    """Each highlight with the number of its occurrences in the scene."""
    where = "" if scene.events.case is None else " in this case"
    counts = ((chains.highlight, len(chains.occurrences)) for chains in scene.chains)
    return [
        (each.colour, f"{each.name}  ({count:,}{where})")
        for each, count in counts
        if count or not where or isinstance(each.look, int)
    ]


def scope_text(scene: Scene) -> str:
    log, case = scene.log, scene.events.case
    if log.case_count == 1:
        return ""
    return f"All {log.case_count:,} cases" if case is None else f"Case {log.case_names[case]}"


def _leading_rows(frame: Frame) -> int:
    return int(np.isin(frame.labels, frame.lanes.labels[: frame.lanes.leading]).sum())
