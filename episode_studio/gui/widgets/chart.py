"""Charts on pyqtgraph, in the data's own coordinates, with zoom and pan."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QGraphicsEllipseItem,
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsPixmapItem,
    QGraphicsScene,
    QGraphicsSimpleTextItem,
    QStyleOptionGraphicsItem,
)

from episode_studio.events.arrays import Bytes
from episode_studio.gui import theme
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart_axes import RIGHT_MARGIN, draw_across, draw_up, room_for_marks
from episode_studio.gui.widgets.paint import LINE

GESTURES = "Wheel to zoom, drag to pan, double-click to see it all."

# The point of a text that stands at its place: (0, 0) is its top left, (1, 1) its bottom right.
Anchor = tuple[float, float]
Legend = Sequence[tuple[QColor, str]]

_CLICK_SLACK = 4  # pixels
_FEW_POINTS = 8  # so many are quicker as shapes than a scatter plot is to set up
_WHEEL_ZOOM = 0.74  # the share that stays in view after one notch


class Chart(pg.GraphicsView):  # type: ignore[misc]
    """Give `show_plot` a function that calls `set_axes`, and then adds items by their values.

    All text is plain, never pyqtgraph's HTML. The keys are left to the parent. It is no
    `PlotWidget`, each of which builds a menu of some eighty widgets that would never be shown.
    """

    clicked = Signal(QPointF)  # in pixels; see `values_at`
    zoomed = Signal()  # the user has changed the part in view

    def __init__(self, parent: paint.Plot | None = None) -> None:
        super().__init__(parent)
        self._box = pg.ViewBox(enableMenu=False)
        self.centralLayout.setContentsMargins(0, 0, 0, 0)
        self.centralLayout.addItem(self._box, 0, 0)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # the background holds the axes
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)  # items are few
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.across = self.up = Axis(0, 1)
        self._font = paint.plot_font(self.font())
        self._plot: Callable[[Chart], None] | None = None
        self._pixel_ratio = 0.0  # of a figure; otherwise the screen's counts
        self._pinned: list[QGraphicsSimpleTextItem] = []
        self._drag: list[QPointF] = []  # where it began, and where the mouse was last
        self._has_grid: bool | None = None  # None until there are axes
        self._is_due = False
        self._box.disableAutoRange()
        self._box.sigRangeChanged.connect(lambda *_: self.viewport().update())
        self.zoomed.connect(self._follow_zoom)
        self.hide()

    # As in a `PlotWidget`, these are in the data's coordinates and not the scene's.

    def getViewBox(self) -> pg.ViewBox:
        return self._box

    def addItem(self, item: QGraphicsItem) -> None:
        self._box.addItem(item)

    def clear(self) -> None:
        self._box.clear()

    def viewRect(self) -> QRectF:
        return QRectF(self._box.viewRect())

    def setRange(self, *rect: QRectF, **ranges: Any) -> None:
        self._box.setRange(*rect, **ranges)

    def show_plot(self, plot: Callable[["Chart"], None] | None) -> None:
        """`plot` is called again for each new size or theme. The zoom stays if its axes do."""
        self._plot = plot
        self.setVisible(plot is not None)
        self.replot()

    def replot_soon(self) -> None:
        """Before it is next painted, however often a change of layout or theme asks for it."""
        self._is_due = True
        self.viewport().update()

    def replot(self) -> None:
        self._is_due = False
        self.clear()
        while self._pinned:
            self.scene().removeItem(self._pinned.pop())
        self.viewport().update()
        if self._plot is not None:
            self._plot(self)

    def set_axes(self, across: Axis, up: Axis, legend: Legend = (), *, grid: bool = True) -> None:
        """The line above holds the title of `up` and the legend, or is free for `add_heading`."""
        box = self._box
        if (across, up) != (self.across, self.up):
            self.across, self.up = across, up
            (left, right), (bottom, top) = across.ends, up.ends
            least = {"minXRange": (right - left) / 1e6, "minYRange": (top - bottom) / 1e6}
            box.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top, **least)
            box.setMouseEnabled(across.zooms, up.zooms)
            x, y = (each.places(each.opens_on or (each.low, each.high)) for each in (across, up))
            self.setRange(xRange=x, yRange=y, padding=0)
        self._has_grid = grid
        margin, below = self._left_margin(), LINE + (LINE - 1) * bool(across.title)
        lines = self._legend_lines(legend, self.width() - margin - RIGHT_MARGIN, up.title)
        self.centralLayout.setContentsMargins(margin, LINE * len(lines) + 2, RIGHT_MARGIN, below)
        self.centralLayout.activate()
        title = paint.shortened_to(self.area.width() + 24, across.title, self._font)
        self.write(title, 0.5, 0, (0.5, -1.4), "text")
        self.write(up.title, 0, 1, (0, 1.25), "text")
        for height, line in enumerate(lines):
            self._write_legend(line, 1 + height * LINE / max(self.area.height(), 1))

    def _left_margin(self) -> int:
        return room_for_marks(self.up, self._box.viewRange()[1], self.height(), self._font)

    def _follow_zoom(self) -> None:
        if self._has_grid is not None and self._left_margin() != round(self.area.left()):
            self.replot_soon()

    def _legend_lines(self, legend: Legend, width: float, title: str) -> list[Legend]:
        """From the title's line upwards, and each from the right."""
        lines: list[Legend] = [[]]
        room = width - self.text_width(title)
        for entry in reversed(legend):
            if (needed := self.text_width(entry[1]) + 26) > room:
                lines.append([])
                room = width
            lines[-1] = [*lines[-1], entry]
            room -= needed
        return lines

    def _write_legend(self, line: Legend, y: float) -> None:
        x, width = 1.0, max(self.area.width(), 1)
        for colour, name in line:
            self.write(name, x, y, (1, 1.25), "text")
            x -= (self.text_width(name) + 4) / width
            self.write("●", x, y, (1, 1.25))
            self._pinned[-1].setBrush(colour)
            x -= 22 / width

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, theme.colour("base"))
        self._draw_axes(painter)

    def _draw_axes(self, painter: QPainter) -> None:
        if self._has_grid is not None:
            xs, ys = self._box.viewRange()
            painter.setFont(self._font)
            draw_across(painter, self.area, self.across, xs, has_grid=self._has_grid)
            draw_up(painter, self.area, self.up, ys, has_grid=self._has_grid)

    # Pixels and values

    @property
    def area(self) -> QRectF:
        box = self._box
        return QRectF(box.mapRectToScene(box.rect()))

    def values_at(self, point: QPointF) -> tuple[float, float]:
        place = self._box.mapSceneToView(point)
        return self.across.value_at(place.x()), self.up.value_at(place.y())

    def point_of(self, x: float, y: float) -> QPointF:
        place = QPointF(float(self.across.places(x)), float(self.up.places(y)))
        return QPointF(self._box.mapViewToScene(place))

    def text_width(self, text: str) -> float:
        return QFontMetricsF(self._font).horizontalAdvance(text)

    # Items

    def write(self, text: str, x: float, y: float, anchor: Anchor, role: str = "muted") -> None:
        """Text that stays put while the chart zooms. `x` and `y` go from 0 to 1 over its area."""
        item, area = self._text(text, anchor, role), self.area
        item.setParentItem(self.centralWidget)
        item.setPos(area.left() + x * area.width(), area.bottom() - y * area.height())
        self._pinned.append(item)

    def add_heading(self, name: str, remark: str = "", y: float = 1) -> None:
        """A line above the share `y` of the area. If room is short, the name gives way."""
        room = self.area.width() - self.text_width(remark) - 8 * bool(remark)
        self.write(paint.shortened_to(room, name, self._font), 0, y, (0, 1.25), "text")
        self.write(remark, 1, y, (1, 1.25))

    def add_text(self, text: str, x: float, y: float, anchor: Anchor, role: str = "text") -> None:
        """Text that belongs to a point of the data."""
        place = float(self.across.places(x)), float(self.up.places(y))
        self._add_at(*place, self._text(text, anchor, role))

    def add_points(self, xs: ArrayLike, ys: ArrayLike, colour: QColor, dots: ArrayLike = 5) -> None:
        """`dots` are diameters. In a figure they are shapes, not pictures, so it stays sharp."""
        xs, ys = self._places(xs, ys)
        if len(xs) > _FEW_POINTS:
            look = {"pen": None, "brush": colour, "antialias": True}
            self.addItem(_scatter(xs, ys, dots, look | {"useCache": not self._pixel_ratio}))
            return
        for x, y, size in zip(xs, ys, np.broadcast_to(dots, len(xs)), strict=True):
            if np.isfinite(x + y):
                self._add_at(x, y, _Dot(float(size), colour))

    def add_curve(self, xs: ArrayLike, ys: ArrayLike, colour: QColor, dots: ArrayLike = 5) -> None:
        line = self._pen(colour, 1.6)
        self.addItem(pg.PlotCurveItem(*self._places(xs, ys), pen=line, antialias=True))
        self.add_points(xs, ys, colour, dots)

    def add_line(self, xs: ArrayLike, ys: ArrayLike, role: str, *, dashed: bool = True) -> None:
        path = QPainterPath()
        path.addPolygon([*map(QPointF, *self._places(xs, ys))])
        item = QGraphicsPathItem(path)
        item.setPen(self._pen(theme.colour(role), dashed=dashed))
        self.addItem(item)

    def add_segments(self, xs: ArrayLike, ys: ArrayLike, colour: QColor) -> None:
        """A line from each even point to the next."""
        places = self._places(xs, ys)
        self.addItem(pg.PlotCurveItem(*places, pen=self._pen(colour), connect="pairs"))

    def add_bars(
        self, colour: QColor, lefts: ArrayLike, rights: ArrayLike, lows: ArrayLike, highs: ArrayLike
    ) -> None:
        x0, y0, x1, y1 = np.broadcast_arrays(
            *self._places(lefts, lows), *self._places(rights, highs)
        )
        if x0.size:
            edge = self._pen(theme.colour("base"))
            self.addItem(pg.BarGraphItem(x0=x0, x1=x1, y0=y0, y1=y1, pen=edge, brush=colour))

    def add_shades(self, opacity: Bytes, place: QRectF, colour: QColor) -> None:
        """A picture in one colour. Its first row is the lowest."""
        height, width = opacity.shape
        image = QImage(opacity.data, width, height, width, QImage.Format.Format_Indexed8)
        rgb = colour.rgb() & 0xFFFFFF
        image.setColorTable([alpha << 24 | rgb for alpha in range(256)])
        item = QGraphicsPixmapItem(QPixmap.fromImage(image))
        item.setTransform(QTransform.fromScale(place.width() / width, place.height() / height))
        item.setPos(place.topLeft())
        self.addItem(item)

    def _add_at(self, x: float, y: float, item: QGraphicsItem) -> None:
        """At a place, in a size that no zoom changes."""
        item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        item.setPos(x, y)
        self.addItem(item)

    def _text(self, text: str, anchor: Anchor, role: str) -> QGraphicsSimpleTextItem:
        item = QGraphicsSimpleTextItem(text)
        item.setFont(self._font)
        item.setBrush(theme.colour(role))
        width, height = item.boundingRect().size().toTuple()
        item.setTransform(QTransform.fromTranslate(-anchor[0] * width, -anchor[1] * height))
        return item

    def _places(self, xs: ArrayLike, ys: ArrayLike) -> tuple[Any, Any]:
        return np.atleast_1d(self.across.places(xs)), np.atleast_1d(self.up.places(ys))

    def _pen(self, colour: QColor, width: float = 1, *, dashed: bool = False) -> QPen:
        """Cosmetic, so that the axes do not stretch it; its width is then in the device's dots."""
        ratio = self._pixel_ratio or self.devicePixelRatioF()
        pen = paint.pen(colour, width * ratio, dashed=dashed)
        pen.setCosmetic(True)
        return pen

    # The mouse

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over the marks of an axis, it zooms only that axis."""
        box, point = self._box, event.position()
        x, y = box.mouseEnabled()
        zooms = x and point.x() >= self.area.left(), y and point.y() <= self.area.bottom()
        event.setAccepted(any(zooms))
        if any(zooms):
            factor = _WHEEL_ZOOM ** (event.angleDelta().y() / 120)
            box.scaleBy([factor if each else None for each in zooms], box.mapSceneToView(point))
            self.zoomed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = [event.position()] * 2

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            box, last, self._drag[1] = self._box, self._drag[1], event.position()
            box.translateBy(box.mapSceneToView(last) - box.mapSceneToView(event.position()))
            self.zoomed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, []
        is_still = drag and (drag[0] - event.position()).manhattanLength() <= _CLICK_SLACK
        if is_still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.setRange(xRange=self.across.ends, yRange=self.up.ends, padding=0)
        self.zoomed.emit()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph passes None while it is being built
            self.replot_soon()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_due:
            self._is_due = False
            self.replot()
        super().paintEvent(event)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        twin = Chart()
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        twin._font, twin._pixel_ratio = painter.font(), painter.device().devicePixelRatioF()
        twin.resize(rect.size().toSize())
        twin.show_plot(self._plot)
        whole = twin.viewRect()
        twin.setRange(self.viewRect(), padding=0)
        is_part = twin.viewRect() != whole or bool(self.across.opens_on or self.up.opens_on)
        twin.replot()
        twin.scene().prepareForPaint()
        # Not `render`: under its clip, Qt's SVG writer cuts every shape to the last text's box.
        corner = QTransform.fromTranslate(rect.left(), rect.top())
        painter.save()
        painter.setTransform(corner, combine=True)
        twin._draw_axes(painter)
        painter.restore()
        for item in twin.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible():
                painter.save()
                if is_part and item.parentItem() is twin._box.childGroup:
                    painter.setClipRect(twin.area.translated(rect.topLeft()))
                painter.setTransform(QGraphicsItem.deviceTransform(item, corner), combine=True)
                item.paint(painter, QStyleOptionGraphicsItem(), None)
                painter.restore()
        twin.hide()
        twin.deleteLater()


class _Dot(QGraphicsEllipseItem):
    def __init__(self, size: float, colour: QColor) -> None:
        super().__init__(-size / 2, -size / 2, size, size)
        self._radius, self._colour = size / 2, colour

    def paint(self, painter: QPainter, *_: Any, **__: Any) -> None:
        paint.draw_dot(painter, QPointF(), self._radius, self._colour)


def _scatter(xs: Any, ys: Any, dots: ArrayLike, look: dict[str, Any]) -> pg.ScatterPlotItem:
    if np.ndim(dots):
        return pg.ScatterPlotItem(xs, ys, size=dots, **look)
    # pyqtgraph looks up each point's picture in a Python loop, so it is given only the first.
    item = pg.ScatterPlotItem(xs[:1], ys[:1], size=dots, **look)
    item.data = np.repeat(item.data, len(xs))
    item.data["x"], item.data["y"] = xs, ys
    return item


class ChartPlot(paint.Plot):
    """A chart or, while there is none, a message."""

    def __init__(self, chart: type[Chart] = Chart) -> None:
        super().__init__()
        self.chart = chart(self)
        theme.signals.changed.connect(self.chart.replot_soon)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With a layout, the whole window would be laid out anew whenever the chart appears."""
        self.chart.resize(event.size())

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if self.chart.isHidden():
            self.draw(painter, rect)
        else:
            self.chart.paint_figure(painter, rect)
