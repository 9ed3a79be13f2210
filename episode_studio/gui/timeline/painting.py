"""Paints one frame of the timeline: axis, lane names, events and highlights."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from episode_studio.events.arrays import Ints
from episode_studio.events.axis_marks import Ticks, time_ticks
from episode_studio.gui import theme
from episode_studio.gui.timeline import bars, links
from episode_studio.gui.timeline.frame import NAMED_HEIGHT, Frame
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.scene import Scene, heights_in_lane
from episode_studio.gui.widgets import paint

AXIS_HEIGHT = 22
GESTURES = (
    "Drag to pan",
    "Wheel to zoom",
    "Shift+drag to measure or mine a range",
    "Click an event for its patterns",
)
_MOST_DOTS = 700  # beyond this, links are a blur: highlights are bars, and a sample is linked
_NAMES_MEASURED = 50


def gutter_width(scene: Scene, font: QFont) -> int:
    """Room for the longest names and the largest count, within reason."""
    metrics = QFontMetricsF(paint.plot_font(font, bold=True))
    longest = sorted(scene.log.label_names, key=len)[-_NAMES_MEASURED:]
    names = max((metrics.horizontalAdvance(name[:60]) for name in longest), default=0)
    count = metrics.horizontalAdvance(f"{scene.everything.index.counts.max(initial=0):,}")
    return int(min(max(names + count + 38, 108), 210))


def axis_ticks(frame: Frame) -> Ticks:
    view = frame.viewport
    most = frame.area.width() / paint.MARK_WIDTH
    return time_ticks(frame.scene.log.clock, view.start, view.end, most)


def draw_lanes(painter: QPainter, frame: Frame, left: float) -> None:
    """The stripes, and each lane's name and count between `left` and the events."""
    log, area, font = frame.scene.log, frame.area, painter.font()
    counts, selected = frame.scene.events.index.counts, set(frame.scene.selected_labels)
    pinned = frame.lanes.labels[: frame.lanes.pinned]
    for row, label in enumerate(frame.labels.tolist()):
        lane = frame.lane_rect(row)
        if lane.height() < NAMED_HEIGHT:
            continue
        lane.setLeft(left)
        if row % 2 == 0:
            painter.fillRect(lane, theme.colour("alternate"))
        colour, middle = theme.label_colour(log, label), QPointF(left + 10, lane.center().y())
        paint.draw_dot(painter, middle, 3, colour)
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


def draw_events(painter: QPainter, frame: Frame, stop: Stop | None) -> bool:
    """Returns whether the occurrences were few enough for all to be drawn with their links."""
    scene = frame.scene
    columns = bars.columns_of(painter, frame.area.width())
    counts = scene.events.index.density(frame.labels, frame.viewport, columns)
    peaks = counts.max(axis=1, initial=0).tolist()
    for row, label in enumerate(frame.labels.tolist()):
        colour = dimmed() if scene.chains else theme.label_colour(scene.log, label)
        bars.draw_bars(painter, _bar_rect(frame, row), counts[row], peaks[row], colour)

    seen = [chains.seen_in(frame.viewport) for chains in scene.chains]
    dots = sum(c.event_count(s) for s, c in zip(seen, scene.chains, strict=True))
    are_all_linked = dots <= _MOST_DOTS
    for chains, indexes in zip(scene.chains, seen, strict=True):
        if are_all_linked:
            links.draw_chains(painter, frame, chains, indexes, dim=stop is not None)
        else:
            links.draw_sample(painter, frame, chains, indexes)
    if not are_all_linked:
        _draw_marks(painter, frame, columns, peaks)
    if stop is not None:
        _draw_stop(painter, frame, stop)
    return are_all_linked


def draw_hover(painter: QPainter, frame: Frame, events: Ints) -> None:
    log = frame.scene.log
    if (row := frame.row_of(log.labels[events[0]])) is not None:
        lane, x = frame.lane_rect(row), frame.x(int(log.times[events[0]]))
        with paint.smooth(painter, frame.area):
            painter.setPen(paint.pen(theme.colour("text"), 1.2))
            painter.drawRoundedRect(QRectF(x - 5, lane.top() + 1, 11, lane.height() - 2), 3, 3)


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
    links.draw_tag(painter, QPointF(band.center().x(), area.top() + 10), text, strip)


def draw_footer(painter: QPainter, rect: QRectF, scene: Scene, are_all_linked: bool) -> None:
    """The legend or, while nothing is selected, as many of the gestures as fit."""
    if not scene.chains:
        lines = ("   ·   ".join(GESTURES[:count]) for count in range(len(GESTURES), 0, -1))
        fitting = (line for line in lines if paint.text_width(painter, line) <= rect.width())
        paint.draw_text(painter, rect, next(fitting, ""), align=paint.RIGHT)
    elif not are_all_linked:
        hint = "A sample is linked; zoom in for all"
        paint.draw_text(painter, rect, hint, align=paint.RIGHT)
        rect = rect.adjusted(0, 0, -paint.text_width(painter, hint), 0)
    paint.draw_legend(painter, rect, legend(scene))


def dimmed() -> QColor:
    """The colour of other events while some are highlighted."""
    return theme.colour("muted", 85)


def legend(scene: Scene) -> list[tuple[QColor, str]]:
    """Each highlight with the number of its occurrences in the scene."""
    where = "" if scene.events.case is None else " in this case"
    return [
        (
            links.colour_of(each.highlight),
            f"{each.highlight.name}  ({len(each.occurrences):,}{where})",
        )
        for each in scene.chains
        if len(each.occurrences) or isinstance(each.highlight.look, int)
    ]


def scope_text(scene: Scene) -> str:
    log, case = scene.log, scene.events.case
    if log.case_count == 1:
        return ""
    return f"All {log.case_count:,} cases" if case is None else f"Case {log.case_names[case]}"


def _leading_rows(frame: Frame) -> int:
    return int(np.isin(frame.labels, frame.lanes.labels[: frame.lanes.leading]).sum())


def _bar_rect(frame: Frame, row: int) -> QRectF:
    lane = frame.lane_rect(row)
    inset = int(lane.height() * 0.16)
    return lane.adjusted(0, inset, 0, -inset)


def _draw_marks(painter: QPainter, frame: Frame, columns: int, peaks: list[int]) -> None:
    """Highlights that share a lane each take a band of it."""
    present = np.array([chains.marks.counts[frame.labels] > 0 for chains in frame.scene.chains])
    for row in np.flatnonzero(present.any(axis=0)).tolist():
        rect, sharing = _bar_rect(frame, row), np.flatnonzero(present[:, row]).tolist()
        bands = np.rint(np.linspace(rect.top(), rect.bottom(), len(sharing) + 1)).tolist()
        for number, top, bottom in zip(sharing, bands, bands[1:], strict=False):
            chains = frame.scene.chains[number]
            counts = chains.marks.density(frame.labels[row : row + 1], frame.viewport, columns)[0]
            band = QRectF(rect.left(), top, rect.width(), bottom - top)
            bars.draw_bars(painter, band, counts, peaks[row], links.colour_of(chains.highlight))


def _draw_stop(painter: QPainter, frame: Frame, stop: Stop) -> None:
    """Only if its chain is in the scene, and at the height that the chain has there."""
    scene, start = frame.scene, frame.scene.log.times[stop.events[0]]
    for chains in scene.chains:
        if chains.highlight is stop.highlight:
            low, high = (chains.starts.searchsorted(start, side) for side in ("left", "right"))
            firsts = chains.occurrences.events[chains.occurrences.starts[low:high]]
            for chain in low + np.flatnonzero(firsts == stop.events[0])[:1]:
                height = float(heights_in_lane(chain)) if scene.mixes_cases else 0.0
                links.draw_stop(painter, frame, stop, height)
