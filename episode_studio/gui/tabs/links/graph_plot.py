"""The graph of links, with zoom and pan."""

from collections.abc import Collection
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from episode_studio.analyses.links.figure import LEGEND
from episode_studio.gui import theme
from episode_studio.gui.tabs.links.drawing import CAPTIONS_FROM, Drawing, fitting_scale
from episode_studio.gui.widgets import described, paint
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.job import Job
from episode_studio.wording import counted

_SLACK = 5  # pixels


class _Item(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.drawing = drawing
        self.chosen: Collection[int] = ()

    def boundingRect(self) -> QRectF:
        return self.drawing.bounds.adjusted(-500, -500, 500, 500)  # names grow as the graph shrinks

    def paint(self, painter: QPainter, *_: Any) -> None:
        self.drawing.paint(painter, painter.transform().m11(), self.chosen)


class _Canvas(Chart):
    """A chart without axes. It fits the graph until the user zooms or pans."""

    def __init__(self, parent: paint.Plot | None = None) -> None:
        super().__init__(parent)
        self.graph: _Item | None = None
        self._is_moved = False
        self.getViewBox().setAspectLocked(True)
        self.getViewBox().invertY(True)
        self.zoomed.connect(self._note_move)

    @property
    def magnification(self) -> float:
        return float(1 / self.getViewBox().viewPixelSize()[0])

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.clear()
        self.graph, self._is_moved = None if drawing is None else _Item(drawing), False
        if self.graph is not None:
            self.addItem(self.graph)
        self.setVisible(drawing is not None)
        self.replot()

    def replot(self) -> None:
        self.setBackground(theme.colour("base"))
        if self.graph is not None and not self._is_moved:
            drawing = self.graph.drawing
            size = self.size().toSizeF() / fitting_scale(drawing.layout, QRectF(self.rect()))
            view = QRectF(QPointF(), size)
            view.moveCenter(drawing.bounds.center())
            self.getViewBox().setLimits(minXRange=100, maxXRange=4 * size.width())
            self.setRange(view, padding=0)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._is_moved = False
        self.replot()

    def _note_move(self) -> None:
        self._is_moved = True


class GraphPlot(ChartPlot):
    chart: _Canvas
    link_clicked = Signal(int)  # its row
    label_clicked = Signal(int)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(_Canvas)
        self.chart.clicked.connect(self._click)
        tip = f"{LEGEND} Click an arrow to select it, or a label to see only its links."
        described(self, "Graph of links", f"{tip} {GESTURES}")

    @property
    def drawing(self) -> Drawing | None:
        return None if self.chart.graph is None else self.chart.graph.drawing

    def show_drawing(self, drawing: Drawing | None, message: str = "") -> None:
        self.message = "" if drawing else message
        self.chart.show_drawing(drawing)
        self.update()

    def set_chosen(self, rows: Collection[int]) -> None:
        if self.chart.graph is not None:
            self.chart.graph.chosen = rows
            self.chart.graph.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def tip_at(self, point: QPointF) -> str:
        label, row = self._at(point)
        if self.drawing is None or (label is None and row is None):
            return ""
        links = self.drawing.links
        return links.about_label(label) if label is not None else links.sentence(row or 0, Job())

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """The whole graph, whatever part of it is in view."""
        if self.drawing is None:
            self.draw(painter, rect)
            return
        room, bounds = rect.adjusted(0, 0, 0, -paint.LINE), self.drawing.bounds
        count = f"{len(self.drawing.layout.arrows):,} of {counted(len(self.drawing.links), 'link')}"
        paint.draw_text(painter, rect.adjusted(0, room.height(), 0, 0), f"{count}. {LEGEND}")
        scale = fitting_scale(self.drawing.layout, room)
        painter.save()
        painter.translate(room.center() - bounds.center() * scale)
        painter.scale(scale, scale)
        Drawing(self.drawing.links, self.drawing.layout).paint(painter, max(scale, CAPTIONS_FROM))
        painter.restore()

    def _at(self, point: QPointF) -> tuple[int | None, int | None]:
        """The label and the link under the mouse."""
        if self.drawing is None:
            return None, None
        place = self.chart.getViewBox().mapSceneToView(point)
        slack = _SLACK / self.chart.magnification
        return self.drawing.label_at(place), self.drawing.row_at(place, slack)

    def _click(self, point: QPointF) -> None:
        label, row = self._at(point)
        if label is not None:
            self.label_clicked.emit(label)
        elif row is not None:
            self.link_clicked.emit(row)
