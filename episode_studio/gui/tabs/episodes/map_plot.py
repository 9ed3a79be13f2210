"""The map itself: draws the points and thresholds, and follows the mouse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QToolTip

from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.tabs.episodes.map_points import Axis, Layer, Scatter
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.columns import full_name, value_text
from episode_studio.gui.widgets.paint import LINE, faded, pen, smooth
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.settings import SIGNIFICANCE_LEVEL

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

_REACH = 8  # pixels within which the mouse is on a point
_AXIS_WIDTH = 48
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


@dataclass(frozen=True, eq=False)
class Picture:
    scatter: Scatter
    hidden: Layer
    shown: Layer
    selected: Layer
    node_at: Ints  # by pixel: the most frequent shown node there, else a hidden one, else -1


def picture_of(scatter: Scatter, shown: Ints, selected: Ints, size: QSize) -> Picture:
    width, height = max(size.width(), 1), max(size.height(), 1)
    is_hidden = scatter.result.is_found.copy()
    is_hidden[shown] = False
    hidden = np.flatnonzero(is_hidden).astype(np.int32)
    layers = [Layer.of(scatter, nodes, width, height) for nodes in (hidden, shown, selected)]
    node_at = np.full(width * height, -1, np.int32)
    for layer in layers[:2]:
        node_at[scatter.cells(layer.nodes, width, height)[::-1]] = layer.nodes[::-1]
    return Picture(scatter, layers[0], layers[1], layers[2], node_at.reshape(height, width))


class MapPlot(paint.Plot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.picture: Picture | None = None
        self.hovered: int | None = None
        self._wanted: tuple[Result, str, str] | None = None
        self._lasso: list[QPointF] = []
        self._painter = Worker(self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_message(self, message: str) -> None:
        self._painter.cancel()
        self.message, self._wanted = message, None
        self._show(None)

    def show_columns(self, result: Result, across: str, up: str) -> None:
        if self.picture is not None and self.picture.scatter.result.tree is not result.tree:
            self._show(None)
        self.message, self._wanted = "", (result, across, up)
        self._paint_anew()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._wanted is not None and self._wanted[0] is self._state.result:
            self._paint_anew()

    def _paint_anew(self) -> None:
        if (wanted := self._wanted) is None:
            return
        known = self.picture and self.picture.scatter
        if known and (known.result, known.across.column, known.up.column) != wanted:
            known = None
        shown, selected = self._state.shown, self._state.selected_nodes
        size = self.area.size().toSize()

        def work(job: Job) -> Picture:
            return picture_of(known or Scatter.of(*wanted), shown, selected, size)

        self._painter.run(work, self._show)

    def _show(self, picture: Picture | None) -> None:
        self.picture, self.hovered = picture, None
        self.update()

    @property
    def area(self) -> QRectF:
        return _area_in(QRectF(self.rect()))

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        self.draw_picture(painter, rect, self.picture)
        with smooth(painter):
            painter.setPen(pen(theme.colour("text"), 1.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self.picture is not None and self.hovered is not None:
                painter.drawEllipse(self.picture.scatter.point(self.hovered, self.area), 6, 6)
            painter.setBrush(theme.colour("accent", 30))
            painter.drawPolygon(QPolygonF(self._lasso), Qt.FillRule.WindingFill)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if (picture := self.picture) is not None:
            size = _area_in(rect).size().toSize()
            picture = picture_of(picture.scatter, picture.shown.nodes, picture.selected.nodes, size)
        self.draw_picture(painter, rect, picture)

    def draw_picture(self, painter: QPainter, rect: QRectF, picture: Picture | None) -> None:
        if picture is None:
            paint.draw_message(painter, rect, self.message)
            return
        area, scatter = _area_in(rect), picture.scatter
        strip = QRectF(rect.left(), area.bottom(), rect.width(), LINE)
        paint.draw_x_axis(
            painter, area, scatter.across.ticks(area.width() / paint.MARK_WIDTH), strip
        )
        paint.draw_y_axis(painter, area, scatter.up.ticks(area.height() / 32), rect.left())
        below = QRectF(area.left(), strip.bottom() - 3, area.width(), LINE)
        paint.draw_text(painter, below, scatter.across.title, align=paint.CENTRE)
        above = QRectF(rect.left() + 8, rect.top() + 2, area.width(), LINE)
        paint.draw_text(painter, above, scatter.up.title)
        self._draw_thresholds(painter, area, scatter)

        layers = (
            (picture.hidden, faded(theme.colour("disabled"), 0.5), "filtered out"),
            (picture.shown, faded(theme.colour("accent"), 0.7), "in the table"),
            (picture.selected, theme.series_colour(1), "selected"),
        )
        legend: list[tuple[QColor, str]] = []
        with smooth(painter):
            for layer, colour, name in layers:
                layer.draw(painter, area, scatter, colour)
                if len(layer.nodes):
                    legend.append((colour, f"{len(layer.nodes):,} {name}"))
        width = sum(paint.text_width(painter, text) + 26 for _, text in legend)
        after_title = above.left() + paint.text_width(painter, scatter.up.title) + 12
        above.setRight(area.right() + 8)
        above.setLeft(max(above.right() - width - 1, after_title))
        paint.draw_legend(painter, above, legend)
        if len(picture.selected.nodes) <= MOST_HIGHLIGHTED:
            _name_points(painter, area, scatter, picture.selected.nodes)

    def threshold(self, axis: Axis) -> float | None:
        """Where on the axis, from 0 to 1, its column's threshold stands."""
        quality = self._state.quality
        value = getattr(quality, f"min_{axis.column}", None)
        if axis.column == "p" and quality.significant:
            value = SIGNIFICANCE_LEVEL
        return None if value is None else float(axis.shares(np.array([value]))[0])

    def _draw_thresholds(self, painter: QPainter, area: QRectF, scatter: Scatter) -> None:
        painter.setPen(pen(theme.colour("text"), dashed=True))
        if (share := self.threshold(scatter.up)) is not None:
            y = round(area.bottom() - share * area.height())
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
        if (share := self.threshold(scatter.across)) is not None:
            x = round(area.left() + share * area.width())
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def node_near(self, point: QPointF) -> int | None:
        if self.picture is None:
            return None
        node_at, area = self.picture.node_at, self.area
        x = int((point.x() - area.left()) / area.width() * node_at.shape[1])
        y = int((point.y() - area.top()) / area.height() * node_at.shape[0])
        left, top = max(x - _REACH, 0), max(y - _REACH, 0)
        near = node_at[top : max(y + _REACH + 1, 0), left : max(x + _REACH + 1, 0)]
        rows, columns = np.nonzero(near >= 0)
        if not len(rows):
            return None
        nearest = np.argmin(np.hypot(rows + top - y, columns + left - x))
        return int(near[rows[nearest], columns[nearest]])

    def tip_at(self, point: QPointF) -> str:
        if self.picture is None or (node := self.node_near(point)) is None:
            return ""
        result = self.picture.scatter.result
        values = [f"{full_name(n)}: {value_text(n, v)}" for n, v in result.values(node).items()]
        return "\n".join([str(result.pattern(node)), *values])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.picture is not None:
            self._lasso = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._lasso:
            self._lasso.append(event.position())
            self.update()
        elif (node := self.node_near(event.position())) != self.hovered:
            self.hovered = node
            tip = theme.plain(self.tip_at(event.position()))
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        corners, self._lasso = self._lasso, []
        self.update()
        if not corners or self.picture is None:
            return
        corners.append(event.position())
        area, extent = self.area, QPolygonF(corners).boundingRect()
        if max(extent.width(), extent.height()) < _REACH / 2:
            node = self.node_near(corners[0])
            nodes = np.array([] if node is None else [node], np.int32)
        else:
            offsets = [corner - area.topLeft() for corner in corners]
            shares = [QPointF(at.x() / area.width(), at.y() / area.height()) for at in offsets]
            nodes = self.picture.scatter.inside(self.picture.shown.nodes, shares)
        if event.modifiers() & _ADDING:
            earlier = self._state.selected_nodes
            nodes = np.append(earlier, nodes[~np.isin(nodes, earlier, kind="table")])
        self._state.select_nodes(nodes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step through the shown points along an axis; Escape selects none."""
        ways = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        key, picture = event.key(), self.picture
        if key == Qt.Key.Key_Escape:
            self._lasso = []
            self._state.select([])
            self.update()
        elif key in ways and picture is not None:
            is_across = key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            places = (picture.scatter.x if is_across else picture.scatter.y) * ways[Qt.Key(key)]
            nodes, current = picture.shown.nodes, picture.scatter.placed(self._state.selected_nodes)
            if len(current):
                nodes = nodes[places[nodes] > places[current[0]]]
            if len(nodes):
                self._state.select_nodes(nodes[[np.argmin(places[nodes])]])
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()


def _area_in(rect: QRectF) -> QRectF:
    return rect.adjusted(_AXIS_WIDTH, LINE + 6, -12, -2 * LINE + 2)


def _name_points(painter: QPainter, area: QRectF, scatter: Scatter, nodes: Ints) -> None:
    """Write each pattern beside its point, unless another's name is there."""
    taken: list[QRectF] = []
    for node in nodes.tolist():
        text, point = str(scatter.result.pattern(node)), scatter.point(node, area)
        width = min(paint.text_width(painter, text) + 6, area.width() / 2 - 8)
        left = point.x() + 7 if point.x() < area.center().x() else point.x() - 7 - width
        box = QRectF(left, point.y() - 8, width, 16)
        if not any(box.intersects(other) for other in taken):
            taken.append(box)
            painter.fillRect(box, theme.colour("base", 215))
            paint.draw_text(painter, box.adjusted(3, 0, -2, 0), text, "text")
