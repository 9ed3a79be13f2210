"""The small charts, on pyqtgraph, in the look of the painted plots."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from episode_studio.events.axis_marks import Ticks
from episode_studio.gui import theme
from episode_studio.gui.widgets import column_in, paint
from episode_studio.gui.widgets.paint import LINE

# The point of a text that stands at its place: (0, 0) is its top left, (1, 1) its bottom right.
Anchor = tuple[float, float]


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        """Wider, since pyqtgraph drops a label that sticks out, as those at the ends do."""
        return QRectF(super().boundingRect()).adjusted(-LINE, -LINE, LINE, LINE)

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Not through a QPicture, which a figure would scale by the screen's resolution."""
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)


class Chart(pg.PlotWidget):  # type: ignore[misc]
    """Both axes run from 0 to 1, as ticks do: times in nanoseconds are too large for an SVG.

    It leaves the mouse and the keys to its parent. All text is plain, never pyqtgraph's HTML.
    """

    def __init__(self, parent: paint.Plot | None = None) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(parent, axisItems=axes, enableMenu=False)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._font = paint.plot_font(self.font())
        self._plot: Callable[[Chart], None] | None = None
        self._pixel_ratio = 0.0  # of a figure; otherwise the screen's counts
        self.hideButtons()
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        self.getViewBox().setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.hide()

    def show_plot(self, plot: Callable[["Chart"], None] | None) -> None:
        """`plot` adds the items, and is called again for each new size or theme."""
        self._plot = plot
        self.setVisible(plot is not None)
        self.replot()

    def replot(self) -> None:
        self.clear()
        self.setBackground(theme.colour("base"))
        if self._plot is not None:
            self._plot(self)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph passes None while it is being built
            self.replot()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        twin = Chart()
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        twin._font, twin._pixel_ratio = painter.font(), painter.device().devicePixelRatioF()
        twin.resize(rect.size().toSize())
        twin.show_plot(self._plot)
        twin.scene().prepareForPaint()
        # Not `render`: under its clip, Qt's SVG writer cuts every shape to the last text's box.
        corner = QTransform.fromTranslate(rect.left(), rect.top())
        for item in twin.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible():
                painter.save()
                painter.setTransform(item.sceneTransform() * corner, combine=True)
                item.paint(painter, QStyleOptionGraphicsItem(), None)
                painter.restore()
        twin.hide()
        twin.deleteLater()

    def set_axes(self, across: Ticks, up: Ticks, title: str = "", *, grid: bool = True) -> None:
        """A line is left free above for a heading. `title` goes beneath, with the unit."""
        left = max((self.text_width(text) for _, text in up.marks), default=4) + 12
        self.plotItem.layout.setContentsMargins(0, LINE + 2, 14, LINE - 1 if title else 0)
        self.getAxis("left").setWidth(left)
        self.getAxis("bottom").setHeight(LINE)
        self.plotItem.layout.activate()
        for side, ticks in (("left", up), ("bottom", across)):
            axis = self.getAxis(side)
            axis.setTicks([ticks.marks])
            axis.setStyle(tickFont=self._font, tickAlpha=255, tickLength=0 if grid else 3)
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(self._pen(theme.colour("grid" if grid else "muted")))
            axis.setTextPen(theme.colour("muted"))
            axis.setGrid(grid and 255)
            axis.setZValue(-1000)
        self.write(paint.axis_title(title, across), 0.5, 0, (0.5, -1.4), "text")

    @property
    def area(self) -> QRectF:
        return QRectF(self.getViewBox().sceneBoundingRect())

    def share_at(self, point: QPointF) -> float:
        return float(self.getViewBox().mapSceneToView(point).x())

    def text_width(self, text: str) -> float:
        return QFontMetricsF(self._font).horizontalAdvance(text)

    def write(self, text: str, x: float, y: float, anchor: Anchor, role: str = "muted") -> None:
        item = pg.TextItem(text, theme.colour(role), anchor=anchor)
        item.textItem.document().setDocumentMargin(0)
        item.setFont(self._font)
        item.setPos(x, y)
        self.addItem(item)

    def add_heading(self, name: str, remark: str = "", y: float = 1) -> None:
        """A line above `y`. If room is short, the name gives way."""
        room = self.area.width() - self.text_width(remark) - 8 * bool(remark)
        self.write(paint.shortened_to(room, name, self._font), 0, y, (0, 1.25), "text")
        self.write(remark, 1, y, (1, 1.25))

    def add_curve(self, xs: ArrayLike, ys: ArrayLike, colour: QColor, dots: ArrayLike = 5) -> None:
        """`dots` are diameters. They are shapes, not cached pictures, so a figure stays sharp."""
        self.addItem(pg.PlotCurveItem(xs, ys, pen=self._pen(colour, 1.6), antialias=True))
        look = {"pen": None, "brush": colour, "antialias": True, "useCache": False}
        self.addItem(pg.ScatterPlotItem(xs, ys, size=dots, **look))

    def add_line(self, xs: ArrayLike, ys: ArrayLike, role: str, *, dashed: bool = True) -> None:
        self.addItem(pg.PlotCurveItem(xs, ys, pen=self._pen(theme.colour(role), dashed=dashed)))

    def add_bars(self, colour: QColor, **geometry: ArrayLike) -> None:
        self.addItem(pg.BarGraphItem(pen=pg.mkPen(None), brush=colour, **geometry))

    def _pen(self, colour: QColor, width: float = 1, *, dashed: bool = False) -> QPen:
        """Cosmetic, so that the axes do not stretch it; its width is then in the device's dots."""
        ratio = self._pixel_ratio or self.devicePixelRatioF()
        pen = paint.pen(colour, width * ratio, dashed=dashed)
        pen.setCosmetic(True)
        return pen


class ChartPlot(paint.Plot):
    """A chart or, while there is none, a message."""

    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart(self)
        column_in(self).addWidget(self.chart)
        theme.signals.changed.connect(self.chart.replot)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if self.chart.isHidden():
            self.draw(painter, rect)
        else:
            self.chart.paint_figure(painter, rect)
