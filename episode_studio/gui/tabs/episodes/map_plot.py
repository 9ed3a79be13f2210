"""The map itself: draws the points and thresholds, and follows the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QGraphicsPolygonItem, QToolTip

from episode_studio.drawing.titles import fitted
from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.tabs.episodes.map_points import Layer, Picture, Scatter
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.chart import Chart, ChartPlot
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.result import Result
from episode_studio.model.columns import COLUMNS
from episode_studio.model.settings import SIGNIFICANCE_LEVEL

_REACH = 8  # pixels within which the mouse is on a point
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class _LassoChart(Chart):
    """The left button draws a lasso; the others pan."""

    lassoed = Signal(object, bool)  # its corners in pixels, and whether it adds to the selection
    hovered = Signal(QPointF)

    def __init__(self, parent: paint.Plot | None = None) -> None:
        super().__init__(parent)
        self._corners: list[QPointF] = []
        self._outline = QGraphicsPolygonItem()
        self._outline.setZValue(1000)
        self.scene().addItem(self._outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._corners = [event.position()]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._corners:
            super().mouseMoveEvent(event)
            self.hovered.emit(event.position())
            return
        self._corners.append(event.position())
        self._outline.setPen(paint.pen(theme.colour("text")))
        self._outline.setBrush(theme.colour("accent", 30))
        self._outline.setPolygon(QPolygonF(self._corners))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        corners, self._corners = self._corners, []
        if corners:
            self.lassoed.emit([*corners, event.position()], bool(event.modifiers() & _ADDING))

    def drop_lasso(self) -> None:
        if not self._corners:
            self._outline.setPolygon(QPolygonF())


class MapPlot(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__(_LassoChart)
        self._state, self._selection = state, state.selection
        self.picture: Picture | None = None
        self._pictured: Ints | None = None  # the table's nodes behind `picture`
        self.hovered: int | None = None
        self._wanted: tuple[Result, str, str] | None = None
        self._painter = Worker(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.chart.zoomed.connect(self._paint_anew)
        self.chart.lassoed.connect(self._select_inside)
        self.chart.hovered.connect(self._hover)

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
        super().resizeEvent(event)
        self._paint_anew()

    def _paint_anew(self) -> None:
        if (wanted := self._wanted) is None or wanted[0] is not self._state.episodes.result:
            return
        old, shown, selected = self.picture, self._state.episodes.shown, self._selection.nodes
        known, has_same_rows = old and old.scatter, shown is self._pictured
        view, size = self.chart.viewRect(), (self.size() - QSize(60, 56)).expandedTo(QSize(9, 9))
        axes = self.chart.across, self.chart.up

        def work(job: Job) -> Picture:
            is_known = known and (known.result, *known.columns) == wanted
            scatter = known if known and is_known else Scatter.of(*wanted)
            part = view if (scatter.across, scatter.up) == axes else scatter.whole
            if old and has_same_rows and (old.scatter, old.view, old.size) == (scatter, part, size):
                return old.selecting(selected)
            return Picture.of(scatter, shown, selected, part, size)

        self._painter.run(work, lambda picture: self._show(picture, shown))

    def _show(self, picture: Picture | None, shown: Ints | None = None) -> None:
        self.picture, self._pictured, self.hovered = picture, shown, None
        self.chart.drop_lasso()
        self.chart.show_plot(self._plot if picture else None)
        self.update()

    def _layers(self, picture: Picture) -> list[tuple[Layer, QColor, str]]:
        layers = (
            (picture.hidden, paint.faded(theme.colour("disabled"), 0.5), "filtered out"),
            (picture.shown, paint.faded(theme.colour("accent"), 0.7), "in the table"),
            (picture.selected, theme.series_colour(1), "selected"),
        )
        return [each for each in layers if len(each[0].nodes)]

    def _plot(self, chart: Chart) -> None:
        if (picture := self.picture) is None:
            return
        scatter = picture.scatter
        across, up = scatter.across, scatter.up
        legend = [(colour, f"{len(n.nodes):,} {name}") for n, colour, name in self._layers(picture)]
        if lacking := len(scatter.result) - len(picture.shown.nodes) - len(picture.hidden.nodes):
            legend.append((QColor(Qt.GlobalColor.transparent), f"{lacking:,} without a value"))
        chart.set_axes(across, up, legend)
        x, y = map(self.threshold, scatter.columns)
        if x is not None:
            chart.add_line([x, x], [up.low, up.high], "text")
        if y is not None:
            chart.add_line([across.low, across.high], [y, y], "text")
        for layer, colour, _ in self._layers(picture):
            if layer.opacity is None:
                dots = 6.4 if len(layer.seen) < 300 else 4.4
                chart.add_points(*_values(scatter, layer.seen), colour, dots)
            else:
                chart.add_shades(layer.opacity, picture.view, colour)
        if len(picture.selected.nodes) <= MOST_HIGHLIGHTED:
            _name_points(chart, scatter, picture.selected.seen)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """Binned anew for the figure's size, so that its dots are round."""
        if (old := self.picture) is not None:
            nodes, size = (old.shown.nodes, old.selected.nodes), rect.size().toSize()
            self.picture = Picture.of(old.scatter, *nodes, old.view, size)
        super().paint_figure(painter, rect)
        self.picture = old

    def threshold(self, column: str) -> float | None:
        quality = self._state.project.quality
        if column == "p" and quality.significant:
            return SIGNIFICANCE_LEVEL
        return getattr(quality, f"min_{column}", None)

    def node_near(self, point: QPointF) -> int | None:
        return self.picture.node_near(self._place(point), _REACH) if self.picture else None

    def tip_at(self, point: QPointF) -> str:
        if self.picture is None or (node := self.node_near(point)) is None:
            return ""
        result = self.picture.scatter.result
        values, clock = result.values(node), result.log.clock
        lines = [f"{COLUMNS[n].full_title}: {COLUMNS[n].text(values, clock)}" for n in values]
        return "\n".join([str(result.pattern(node)), *lines])

    def _place(self, point: QPointF) -> QPointF:
        return QPointF(self.chart.getViewBox().mapSceneToView(point))

    def _hover(self, point: QPointF) -> None:
        if (node := self.node_near(point)) != self.hovered:
            self.hovered, tip = node, theme.plain(self.tip_at(point))
            QToolTip.showText(self.mapToGlobal(point.toPoint()), tip, self)

    def _select_inside(self, corners: list[QPointF], adds: bool) -> None:
        if self.picture is None:
            return
        self.setFocus()
        extent = QPolygonF(corners).boundingRect()
        if max(extent.width(), extent.height()) < _REACH / 2:
            node = self.node_near(corners[0])
            nodes = np.array([] if node is None else [node], np.int32)
        else:
            nodes = self.picture.inside([self._place(corner) for corner in corners])
        if adds:
            earlier = self._selection.nodes
            nodes = np.append(earlier, nodes[~np.isin(nodes, earlier, kind="table")])
        self._selection.select_nodes(nodes)
        if not self._painter.busy:  # else it stays until its points are shown as selected
            self.chart.drop_lasso()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step through the shown points along an axis; Escape selects none."""
        ways = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
        key, picture = event.key(), self.picture
        if key == Qt.Key.Key_Escape:
            self._selection.clear()
        elif key in ways and picture is not None:
            is_across = key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            places = (picture.scatter.x if is_across else picture.scatter.y) * ways[Qt.Key(key)]
            nodes, current = picture.shown.nodes, picture.scatter.placed(self._selection.nodes)
            if len(current):
                nodes = nodes[places[nodes] > places[current[0]]]
            if len(nodes):
                self._selection.select_nodes(nodes[[np.argmin(places[nodes])]])
        else:
            event.ignore()


def _values(scatter: Scatter, nodes: Ints) -> tuple[list[float], list[float]]:
    xs, ys = scatter.x[nodes].tolist(), scatter.y[nodes].tolist()
    return [*map(scatter.across.value_at, xs)], [*map(scatter.up.value_at, ys)]


def _name_points(chart: Chart, scatter: Scatter, nodes: Ints) -> None:
    """Write each pattern beside its point, unless another's name is there."""
    taken: list[QRectF] = []
    for node, x, y in zip(nodes.tolist(), *_values(scatter, nodes), strict=True):
        text, point = fitted(str(scatter.result.pattern(node)), 48), chart.point_of(x, y)
        on_left, width = point.x() > chart.area.center().x(), chart.text_width(text)
        box = QRectF(point.x() - width * on_left, point.y() - 8, width, 16)
        if not any(box.intersects(other) for other in taken):
            taken.append(box)
            is_high = point.y() < chart.area.center().y()
            chart.add_text(text, x, y, (on_left, -0.4 if is_high else 1.4))
