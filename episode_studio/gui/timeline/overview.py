"""The strip under the timeline: all of the time, with the occurrences and the part on show."""

from weakref import ref

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap, QWheelEvent

from episode_studio.events.arrays import Longs
from episode_studio.gui import theme
from episode_studio.gui.timeline import bars, painting
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.panning import wheel_zoom
from episode_studio.gui.timeline.scene import Scene
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import described, paint

_HEIGHT = 36
_THINNEST_WINDOW = 5


class Overview(paint.Plot):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._grip = 0.0  # how far from the window's middle it is held
        self._bars = QPixmap()
        self._look: object = None  # all that `_bars` depends on
        self.setFixedHeight(_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        described(self, "Overview", "Click or drag to move the timeline there.")
        canvas.changed.connect(self.update)

    @property
    def area(self) -> QRectF:
        events = self._canvas.area
        return QRectF(events.left(), 2, events.width(), _HEIGHT - 4)

    @property
    def covered(self) -> Viewport:
        """The time that the strip stands for."""
        return self._canvas.extent.surrounding(self._canvas.viewport)

    def window_rect(self) -> QRectF:
        """The part of the strip that the timeline shows."""
        area, shown, whole = self.area, self._canvas.shown, self.covered
        left, right = (max(min(whole.share(end), 1), 0) for end in (shown.start, shown.end))
        width = max((right - left) * area.width(), _THINNEST_WINDOW)
        middle = area.left() + (left + right) / 2 * area.width()
        return QRectF(middle - width / 2, area.top(), width, area.height())

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, theme.colour("window"))
        if (scene := self._canvas.scene) is None:
            return
        area, window = self.area, self.window_rect()
        self._draw_caption(painter, QRectF(8, 2, area.left() - 14, 16), scene)
        painter.fillRect(window, theme.colour("base"))
        look = ref(scene), self.covered, area, self.devicePixelRatioF(), theme.is_dark()
        if look != self._look:
            self._look, self._bars = look, self._bars_of(scene)
        painter.drawPixmap(0, 0, self._bars)
        with paint.smooth(painter):
            painter.setPen(paint.pen(theme.colour("accent"), 1.5))
            painter.drawRoundedRect(window.adjusted(0.75, 0.75, -0.75, -0.75), 2, 2)

    def _bars_of(self, scene: Scene) -> QPixmap:
        """They stay as they are while the timeline moves, so they are painted once."""
        area, picture = self.area, QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            columns = bars.columns_of(painter, area.width())
            counts = _merged(scene.events.profiles[self.covered], columns)
            density = area.adjusted(0, 2, 0, -11 if scene.chains else -2)
            bars.draw_bars(painter, density, counts, counts.max(), theme.colour("muted", 130))
            height = 9 / max(len(scene.chains), 1)
            band = QRectF(area.left(), area.bottom() - 10, area.width(), height)
            for chains in scene.chains:
                counts = _merged(chains.profiles[self.covered], columns)
                if len(scene.chains) > 1:  # a thin band has no room for heights
                    counts = np.sign(counts)
                bars.draw_bars(painter, band, counts, counts.max(), chains.highlight.colour)
                band.translate(0, height)
        return picture

    def _draw_caption(self, painter: QPainter, line: QRectF, scene: Scene) -> None:
        span = scene.log.clock.duration_text(self._canvas.shown.span)
        text = f"{span} shown" if scene.log.clock.unit else f"A span of {span}"
        paint.draw_text(painter, line, painting.scope_text(scene) or "Overview", "text")
        fits = paint.text_width(painter, text) <= line.width()
        paint.draw_text(painter, line.translated(0, 15), text if fits else span)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        window = self.window_rect()
        holds_window = window.contains(event.position())
        self._grip = event.position().x() - window.center().x() if holds_window else 0
        if not holds_window:
            self._move_to(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move_to(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        canvas = self._canvas
        canvas.move_to(canvas.viewport.zoomed(wheel_zoom(event), 0.5, canvas.whole))

    def _move_to(self, point: QPointF) -> None:
        share = (point.x() - self._grip - self.area.left()) / self.area.width()
        covered = self.covered
        self._canvas.move_to(self._canvas.viewport.centred(covered.at(share)).within(covered))


def _merged(profile: Longs, columns: int) -> Longs:
    """Means, not sums: columns take unequal numbers of bins, which would show as stripes."""
    edges = np.arange(columns) * len(profile) // columns
    taken = np.maximum(np.diff(edges, append=len(profile)), 1)
    means: Longs = np.add.reduceat(profile, edges) * 1024 // taken
    return means
