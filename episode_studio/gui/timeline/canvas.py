"""The lanes themselves: what is on show, and how the mouse and the keys move it."""

from dataclasses import dataclass

from PySide6.QtCore import (
    QEasingCurve,
    QEvent,
    QLineF,
    QPointF,
    QRectF,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.timeline import painting
from episode_studio.gui.timeline.frame import USUAL_HEIGHT, Frame, fit_lanes
from episode_studio.gui.timeline.lanes import LaneChoice, Lanes, arrange
from episode_studio.gui.timeline.links import Stop
from episode_studio.gui.timeline.painting import AXIS_HEIGHT
from episode_studio.gui.timeline.scene import Scene
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import paint

Key = Qt.Key

_GLIDE_MS = 180
_NOTCH = 120  # of a mouse wheel
_CLICK_SLACK = 4  # pixels


def wheel_zoom(event: QWheelEvent) -> float:
    return float(1.35 ** (event.angleDelta().y() / _NOTCH))


@dataclass
class _Drag:
    origin: QPointF
    viewport: Viewport
    scroll: int
    anchor: int | None  # the tick at which a range began; None when panning
    has_moved: bool = False


class Canvas(paint.Plot):
    changed = Signal()  # anything that is on show
    pointed = Signal()  # `pointed_at` has changed
    clicked = Signal(object)  # the events

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.choice = LaneChoice()
        self.viewport = Viewport()  # where the view is, or is gliding to
        self.shown = self.viewport
        self.first_lane = 0
        self.stop: Stop | None = None
        self.range: tuple[int, int] | None = None
        self.is_measuring = False
        self.pointed_at: Ints | None = None  # by mouse or keys; they share a lane and a time
        self._lanes: Lanes | None = None
        self._gutter = 0
        self._drag: _Drag | None = None
        self._wheel_left = 0.0
        self._glide_from = self.viewport
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._glided)
        self.changed.connect(self.update)
        self.setAccessibleName("Timeline")
        self.setAccessibleDescription(". ".join(painting.GESTURES))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 90)

    @property
    def whole(self) -> Viewport:
        return Viewport() if self.scene is None else self.scene.events.whole

    @property
    def area(self) -> QRectF:
        """Where the events are drawn."""
        return QRectF(self.rect()).adjusted(self._gutter, AXIS_HEIGHT, 0, -paint.LINE - 2)

    @property
    def is_marking(self) -> bool:
        return self._drag is not None and self._drag.anchor is not None

    def frame(self, area: QRectF | None = None) -> Frame | None:
        if self.scene is None or self._lanes is None:
            return None
        place = self.shown, area or self.area, self.first_lane, self.choice.compact
        return fit_lanes(self.scene, self._lanes, *place)

    def show_scene(self, scene: Scene | None) -> None:
        self.point_at(None)
        before, self.scene, self._lanes = self.scene, scene, None
        if scene is not None and (before is None or before.log is not scene.log):
            self._gutter = painting.gutter_width(scene, self.font())
        if scene is None or before is None or before.events is not scene.events:
            self._drag = None
            self.set_range(None)
            self.move_to(self.whole)
        if scene is None or before is None or before.selected_labels != scene.selected_labels:
            self.first_lane = 0
        self.choose(self.choice)

    def choose(self, choice: LaneChoice) -> None:
        if (choice.search, choice.sort) != (self.choice.search, self.choice.sort):
            self.first_lane = 0
        self.choice, scene = choice, self.scene
        if scene is not None:
            index = scene.events.index
            self._lanes = arrange(scene.log, scene.names, index, choice, scene.selected_labels)
        self.scroll_to(self.first_lane)

    def scroll_to(self, lane: int) -> None:
        frame = self.frame()
        self.first_lane = min(max(lane, 0), frame.last_scroll if frame else 0)
        self.changed.emit()

    def move_to(self, viewport: Viewport, *, glide: bool = False) -> None:
        self._glide.stop()
        self.viewport, self._glide_from = viewport.within(self.whole), self.shown
        self.point_at(None)
        if glide and self.isVisible():
            self._glide.start()
        else:
            self._glided(1.0)

    def pan(self, share: float) -> None:
        self.move_to(self.viewport.panned(share), glide=True)

    def zoom(self, factor: float) -> None:
        self.move_to(self.viewport.zoomed(factor, 0.5, self.whole), glide=True)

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
        painting.draw_lanes(painter, frame, 0)
        paint.draw_x_axis(painter, area, ticks, QRectF(area.left(), 0, area.width(), AXIS_HEIGHT))
        corner = QRectF(8, 0, area.left() - 12, AXIS_HEIGHT)
        paint.draw_text(painter, corner, ticks.context or ticks.title, "text")
        painter.setPen(paint.pen(theme.colour("accent" if self.hasFocus() else "border")))
        painter.drawLine(QLineF(0, area.top() - 1, rect.right(), area.top() - 1))
        if not len(frame.labels):
            paint.draw_message(painter, area, "No lane matches. Clear the search, or show all.")
        are_all_linked = painting.draw_events(painter, frame, self.stop)
        footer = QRectF(6, area.bottom() + 1, rect.width() - 12, paint.LINE)
        painting.draw_footer(painter, footer, frame.scene, are_all_linked)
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
            self._wheel_left -= 3 * (turn.y() or turn.x()) / _NOTCH
            lanes = int(self._wheel_left)
            self._wheel_left -= lanes
            self.scroll_to(self.first_lane + lanes)
        elif abs(turn.x()) > abs(turn.y()):
            self.move_to(self.viewport.panned(-0.1 * turn.x() / _NOTCH))
        else:
            zoomed = self.viewport.zoomed(wheel_zoom(event), frame.share(x), self.whole)
            self.move_to(zoomed, glide=abs(turn.y()) >= _NOTCH)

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
        drag.has_moved |= moved.manhattanLength() > _CLICK_SLACK
        if drag.has_moved and drag.anchor is not None:
            self.point_at(None)
            self.set_range((drag.anchor, frame.tick_at(point)))
        elif drag.has_moved:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.move_to(drag.viewport.panned(-moved.x() / frame.area.width()))
            self.scroll_to(drag.scroll - int(moved.y() / USUAL_HEIGHT))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag, frame = self._drag, None, self.frame()
        self._set_cursor(event.position())
        self.changed.emit()
        if frame is None or drag is None or drag.has_moved:
            return
        if len(events := frame.events_at(event.position())):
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

    def _glided(self, progress: float) -> None:
        arrived = progress >= 1
        self.shown = self.viewport if arrived else self._glide_from.towards(self.viewport, progress)
        self.changed.emit()

    def _set_cursor(self, point: QPointF) -> None:
        shape = Qt.CursorShape
        if self.is_measuring or point.y() < AXIS_HEIGHT:
            self.setCursor(shape.CrossCursor)
        else:
            self.setCursor(
                shape.ArrowCursor if self.pointed_at is None else shape.PointingHandCursor
            )
