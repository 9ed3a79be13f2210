"""The lanes themselves: what is on show, and how the mouse and the keys move it."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from episode_studio.events.arrays import Ints
from episode_studio.gui.timeline import painting
from episode_studio.gui.timeline.extent import NO_EXTENT
from episode_studio.gui.timeline.frame import (
    NAMED_HEIGHT,
    THIN_HEIGHT,
    USUAL_HEIGHT,
    Frame,
    fit_lanes,
)
from episode_studio.gui.timeline.lane_events import draw_events
from episode_studio.gui.timeline.lanes import LaneChoice, Lanes, arrange
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.panning import AXIS_HEIGHT, CLICK_SLACK, NOTCH, PanningPlot
from episode_studio.gui.timeline.scene import Scene
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import paint

Key = Qt.Key


@dataclass
class _Drag:
    origin: QPointF
    viewport: Viewport
    scroll: int
    anchor: int | None  # the tick at which a range began; None when panning
    has_moved: bool = False


class Canvas(PanningPlot):
    pointed = Signal()  # `pointed_at` has changed
    clicked = Signal(object)  # the events

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.choice = LaneChoice()
        self.first_lane = 0
        self.stop: Stop | None = None
        self.range: tuple[int, int] | None = None
        self.is_measuring = False
        self.pointed_at: Ints | None = None  # by mouse or keys; they share a lane and a time
        self._lanes: Lanes | None = None
        self._frame: Frame | None = None
        self._place: object = None  # for which its lanes were fitted
        self._drag: _Drag | None = None
        self._wheel_left = 0.0
        self.setAccessibleName("Timeline")
        self.setAccessibleDescription(". ".join(painting.GESTURES))

    @property
    def least_height(self) -> int:
        """Unless the user has chosen, lanes are thin if the selected ones would not fit else."""
        is_thin = self.choice.compact
        if is_thin is None and self._lanes is not None:
            is_thin = self._lanes.leading * NAMED_HEIGHT > self.area.height()
        return THIN_HEIGHT if is_thin else USUAL_HEIGHT

    @property
    def is_marking(self) -> bool:
        return self._drag is not None and self._drag.anchor is not None

    def frame(self) -> Frame | None:
        if self.scene is None or self._lanes is None:
            return None
        place = self.area, self.first_lane, self.least_height
        if self._frame is None or (self._frame.lanes, self._place) != (self._lanes, place):
            self._frame, self._place = fit_lanes(self.scene, self._lanes, self.shown, *place), place
        return replace(self._frame, viewport=self.shown)

    def show_scene(self, scene: Scene | None) -> None:
        self.point_at(None)
        before, self.scene = self.scene, scene
        self._lanes = self._frame = None
        if scene is not None and (before is None or before.log is not scene.log):
            self.wanted_gutter = painting.wanted_gutter(scene, self.font())
        if scene is None or before is None or before.events is not scene.events:
            self._drag, self.extent = None, NO_EXTENT if scene is None else scene.events.extent
            self.set_range(None)
            self.move_to(self.extent.bulk)
        if scene is None or before is None or before.selected_labels != scene.selected_labels:
            self.first_lane = 0
        self.choose(self.choice)

    def choose(self, choice: LaneChoice) -> None:
        if (choice.search, choice.sort) != (self.choice.search, self.choice.sort):
            self.first_lane = 0
        self.choice, scene = choice, self.scene
        if scene is not None:
            index, firsts = scene.events.index, (scene.selected_labels, scene.labels_by_motif)
            self._lanes = arrange(scene.log, scene.names, index, choice, *firsts)
        self.scroll_to(self.first_lane)

    def scroll_to(self, lane: int) -> None:
        frame = self.frame()
        self.first_lane = min(max(lane, 0), frame.last_scroll if frame else 0)
        self.changed.emit()

    def move_to(self, viewport: Viewport, *, glide: bool = False) -> None:
        self.point_at(None)
        super().move_to(viewport, glide=glide)

    def set_range(self, ends: tuple[int, int] | None) -> None:
        self.range = None if ends is None else (min(ends), max(ends))
        self.changed.emit()

    def point_at(self, events: Ints | None) -> None:
        first, before = (None if each is None else each[0] for each in (events, self.pointed_at))
        if first != before:
            self.pointed_at = events
            self.pointed.emit()
            self.update()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (frame := self.frame()) is None:
            return
        area, ticks = frame.area, painting.axis_ticks(frame)
        painting.draw_lanes(painter, frame, 0, names=self.are_names_due)
        self.draw_axis(painter, ticks, ticks.context or ticks.title)
        if not len(frame.labels):
            paint.draw_message(painter, area, "No lane matches. Clear the search, or show all.")
        are_all_linked = draw_events(painter, frame, self.stop)
        painting.draw_marked_times(painter, frame)
        painting.draw_footer(painter, self.footer, frame, are_all_linked)
        if self.pointed_at is not None:
            painting.draw_hover(painter, frame, self.pointed_at)
        if self.range is not None:
            painting.draw_ruler(painter, frame, *self.range, area.adjusted(0, -AXIS_HEIGHT, 0, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scroll_to(self.first_lane)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (frame := self.frame()) is None:
            return
        turn, x = event.angleDelta(), event.position().x()
        if x < frame.area.left() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            # A touchpad turns by much less than a lane at a time.
            self._wheel_left -= 3 * (turn.y() or turn.x()) / NOTCH
            lanes = int(self._wheel_left)
            self._wheel_left -= lanes
            self.scroll_to(self.first_lane + lanes)
        else:
            self.follow_wheel(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (frame := self.frame()) is None or event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        has_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        measures = self.is_measuring or has_shift or point.y() < AXIS_HEIGHT
        anchor = frame.tick_at(point) if measures else None
        self._drag = _Drag(point, self.shown, self.first_lane, anchor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (frame := self.frame()) is None:
            return
        point, drag = event.position(), self._drag
        if drag is None:
            events = frame.events_at(point)
            self.point_at(events if len(events) else None)
            self._set_cursor(point)
            return
        moved = point - drag.origin
        drag.has_moved |= moved.manhattanLength() > CLICK_SLACK
        if drag.has_moved and drag.anchor is not None:
            self.point_at(None)
            self.set_range((drag.anchor, frame.tick_at(point)))
        elif drag.has_moved:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.move_to(drag.viewport.panned(-moved.x() / frame.area.width()))
            if (lane := drag.scroll - int(moved.y() / self.least_height)) != self.first_lane:
                self.scroll_to(lane)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag, frame = self._drag, None, self.frame()
        self._set_cursor(event.position())
        self.changed.emit()
        if frame is None or drag is None or drag.has_moved:
            return
        if self.is_on_strays(event.position()):
            self.move_to(self.whole, glide=True)
        elif len(events := frame.events_at(event.position())):
            self.clicked.emit(events)
        else:
            self.set_range(None)

    def leaveEvent(self, event: QEvent) -> None:
        if QApplication.activePopupWidget() is None:  # else the event's own menu took the mouse
            self.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, frame = Key(event.key()), self.frame()
        page = max(len(frame.labels) - frame.lanes.pinned - 1, 1) if frame else 0
        scrolls = {Key.Key_Up: -1, Key.Key_Down: 1, Key.Key_PageUp: -page, Key.Key_PageDown: page}
        if key in scrolls and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.scroll_to(self.first_lane + scrolls[key])
        elif key in (Key.Key_Return, Key.Key_Enter) and self.pointed_at is not None:
            self.clicked.emit(self.pointed_at)
        elif key == Key.Key_Escape and (self.range is not None or self.pointed_at is not None):
            self.set_range(None)
            self.point_at(None)
        else:
            super().keyPressEvent(event)

    def _set_cursor(self, point: QPointF) -> None:
        shape, is_on_event = Qt.CursorShape, self.pointed_at is not None
        if (self.is_measuring or point.y() < AXIS_HEIGHT) and not self.is_on_strays(point):
            self.setCursor(shape.CrossCursor)
        elif is_on_event or self.is_on_strays(point):
            self.setCursor(shape.PointingHandCursor)
        else:
            self.unsetCursor()
