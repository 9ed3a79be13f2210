"""A table for millions of rows. Qt's selection makes an object for each range and asks about every
row, so the grid keeps its own, as an array."""

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QRect,
    QRectF,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QFontMetricsF,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QTableView

from episode_studio.events.arrays import Bools
from episode_studio.gui import theme
from episode_studio.gui.widgets.grid.header import HEIGHT, Header, draw_heading
from episode_studio.gui.widgets.grid.model import Index, RowsModel
from episode_studio.gui.widgets.grid.rows import ITEM, STAR, Array, Rows, cells
from episode_studio.gui.widgets.grid.sizes import ROW_HEIGHT, Measured, column_widths, measure_items
from episode_studio.gui.widgets.paint import LINE, draw_message, draw_text, pen

NO_IDS: Array = np.empty(0, np.int32)
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_ROW_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_ENSURE_VISIBLE = QTableView.ScrollHint.EnsureVisible
_ROWS_SAMPLED = 24
_STRIPE_WIDTH = 3  # no cell draws this far left
_MOST_SPOKEN = 100
# The first rows get a height of their own, unless Qt would have to keep one for very many.
_ROWS_FITTED, _MOST_UNEVEN_ROWS = 320, 50_000


class Grid(QTableView):
    picked = Signal(object)  # the ids that the user has now chosen, in the order of choosing
    fitted = Signal()  # the columns have been given their widths

    def __init__(self, *, picks_many: bool = True, wraps: bool = True) -> None:
        super().__init__()
        self.message = ""  # shown while there are no rows
        self.chosen: Array = NO_IDS
        self._picks_many, self._wraps = picks_many, wraps
        self._anchor = 0
        self._item_width = 0.0
        self._sample: list[Measured] = []
        self._first_rows: list[Measured] = []
        self._widths: dict[str, int] = {}
        self._model = RowsModel(self)
        self.header = Header(self._model)
        self.setHorizontalHeader(self.header)
        self.setModel(self._model)
        self.verticalHeader().hide()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)

    @property
    def rows(self) -> Rows | None:
        return self._model.rows

    @property
    def ids(self) -> Array:
        return NO_IDS if self.rows is None else self.rows.ids

    @property
    def folded(self) -> list[str]:
        """The columns that have given way to long patterns."""
        return [name for name in self._model.names if name not in self._widths]

    def show_rows(self, rows: Rows | None, message: str = "") -> None:
        old = self.rows
        if rows is None or old is None or rows.item != old.item:
            self.chosen = NO_IDS
        if rows is None or old is None or rows.log is not old.log:
            self._item_width = 0
        self.message = message
        self._sample, self._first_rows = [], []
        self._model.show(rows)
        if self._wraps and rows is not None and len(rows.ids):
            self._measure(rows)
        self._fit()
        self.executeDelayedItemsLayout()  # else it comes after the painting, and repeats that
        self.updateGeometries()
        self._choose(self.chosen)

    def set_chosen(self, ids: Array, *, reveal: bool = False) -> None:
        """Mark these rows, and put the keyboard's cursor on the first unless it is on one."""
        row = self.currentIndex().row()
        if len(ids) and (row < 0 or self.ids[row] not in ids):
            for row in np.flatnonzero(self.ids == ids[0]).tolist():
                self._anchor = row
                self.move_cursor(row, reveal=reveal)
        self._choose(ids)

    def move_cursor(self, row: int, *, reveal: bool = True) -> None:
        index = self._model.index(row, max(self.currentIndex().column(), 0))
        self.setAutoScroll(reveal)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.setAutoScroll(True)

    def visible_rows(self) -> range:
        return range(
            max(self.rowAt(0), 0), self.rowAt(self.viewport().height()) + 1 or len(self.ids)
        )

    def name_at(self, x: float) -> str | None:
        column = self.columnAt(int(x))
        return self._model.names[column] if column >= 0 else None

    # Choosing

    def pick(
        self, row: int, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> None:
        ids = self.ids[row : row + 1]
        if self._picks_many and modifiers & _SHIFT:
            anchor = min(self._anchor, len(self.ids) - 1)
            ids = self.ids[anchor : row + 1] if anchor <= row else self.ids[row : anchor + 1][::-1]
        else:
            self._anchor = row
            if self._picks_many and modifiers & _CONTROL:
                others = self.chosen[self.chosen != ids[0]]
                ids = others if len(others) < len(self.chosen) else np.append(others, ids)
        self._announce(ids)

    def selectAll(self) -> None:
        if self._picks_many:
            self._announce(self.ids)

    def _announce(self, ids: Array) -> None:
        self._choose(ids)
        self.picked.emit(ids)

    def _choose(self, ids: Array) -> None:
        """Qt's own selection follows the first of them, since it is what screen readers see."""
        seen = self.visible_rows()
        before, self.chosen = self._are_chosen(seen), ids
        for row in np.compress(before != self._are_chosen(seen), seen).tolist():
            self._update_row(row)
        selection, last = QItemSelection(), self._model.columnCount() - 1
        rows = [self.currentIndex().row()] if len(ids) else []
        if ids is self.ids:
            rows = list(range(min(len(ids), _MOST_SPOKEN)))
        elif rows and not np.array_equal(self.ids[rows[0] : rows[0] + 1], ids):
            rows = np.flatnonzero(np.isin(self.ids, ids[:_MOST_SPOKEN])).tolist()
        for row in rows:
            selection.select(self._model.index(row, 0), self._model.index(row, last))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _are_chosen(self, rows: range) -> Bools:
        if self.chosen is self.ids or not len(self.chosen):
            return np.full(len(rows), len(self.chosen) > 0)
        return np.isin(self.ids[rows.start : rows.stop], self.chosen, kind="table")

    def _update_row(self, row: int) -> None:
        top, height = self.rowViewportPosition(row), self.rowHeight(row)
        self.viewport().update(0, top, self.viewport().width(), height)

    def currentChanged(self, current: Index, previous: Index) -> None:
        """Qt repaints only the two cells, but the cursor frames a whole row."""
        super().currentChanged(current, previous)
        for index in (current, previous):
            if index.isValid():
                self._update_row(index.row())

    def selectionCommand(self, *_: object) -> QItemSelectionModel.SelectionFlag:
        return QItemSelectionModel.SelectionFlag.NoUpdate

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt would move the cursor with a drag, and choose nothing."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.rowAt(int(event.position().y()))) < 0:
            return
        self.move_cursor(row)
        if event.button() == Qt.MouseButton.LeftButton or self.ids[row] not in self.chosen:
            self.pick(row, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, ends = event.key(), {Qt.Key.Key_Home: 0, Qt.Key.Key_End: len(self.ids) - 1}
        if not len(self.ids):
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selectAll()
        elif key == Qt.Key.Key_Escape:
            self._announce(NO_IDS)
        elif key == Qt.Key.Key_Space:
            self.pick(max(self.currentIndex().row(), 0), event.modifiers())
        elif key in ends or key in _ROW_KEYS:
            if key in ends:
                self.move_cursor(ends[Qt.Key(key)])
            else:
                super().keyPressEvent(event)
            if not event.modifiers() & _CONTROL:
                self.pick(self.currentIndex().row(), event.modifiers())
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        else:
            event.ignore()  # Qt would search every row for the typed letter

    # Layout and painting

    def _measure(self, rows: Rows) -> None:
        metrics, ids = QFontMetricsF(self.font()), rows.ids
        self._sample = measure_items(rows, ids[:: len(ids) // _ROWS_SAMPLED + 1], metrics)
        # It only grows, so that the columns stay put while a threshold is dragged.
        usual = np.percentile([item.width for item in self._sample], 80)
        self._item_width = max(self._item_width, float(usual))

    def _fit_rows(self, first: int) -> None:
        """Measure the rows as far as a page from `first` reaches, and no further until needed."""
        done = len(self._first_rows)
        stop = min(first + self.viewport().height() // ROW_HEIGHT + 2, _ROWS_FITTED)
        if self.rows is not None and self._sample and len(self.ids) <= _MOST_UNEVEN_ROWS:
            metrics = QFontMetricsF(self.font())
            self._first_rows += measure_items(self.rows, self.ids[done:stop], metrics)
            for row, item in enumerate(self._first_rows[done:], done):
                self.setRowHeight(row, item.height(self._widths.get(ITEM, 0)))

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = _ENSURE_VISIBLE) -> None:
        self._fit_rows(index.row())
        super().scrollTo(index, hint)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._fit_rows(self.verticalScrollBar().value())
        super().scrollContentsBy(dx, dy)

    def _fit(self) -> None:
        widths = self._widths = {}
        if self.rows is not None:
            metrics, kept = QFontMetricsF(self.font()), self.header.order and self.header.order[0]
            room = self.viewport().width()
            widths |= column_widths(self.rows, metrics, room, self._item_width, kept)
        room = widths.get(ITEM, 0)
        heights = [item.height(room) for item in self._sample] or [ROW_HEIGHT]
        # Told of new sizes, Qt would paint the table a second time, from a timer.
        with QSignalBlocker(self.header), QSignalBlocker(self.verticalHeader()):
            for column, name in enumerate(self._model.names):
                self.setColumnHidden(column, name not in widths)
                self.setColumnWidth(column, widths.get(name, 0))
            self.verticalHeader().setDefaultSectionSize(sorted(heights)[len(heights) * 9 // 10])
            for row, item in enumerate(self._first_rows):
                self.setRowHeight(row, item.height(room))
            self._fit_rows(self.verticalScrollBar().value())
        self.viewport().update()
        self.fitted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def stripe(self, key: int) -> int | None:
        """The number of the colour in which the timeline shows this chosen row, if it does."""
        return None

    def update_stripes(self) -> None:
        self.viewport().update(0, 0, _STRIPE_WIDTH, self.viewport().height())

    def update_column(self, name: str) -> None:
        column, viewport = self._model.names.index(name), self.viewport()
        left = self.columnViewportPosition(column)
        viewport.update(left, 0, self.columnWidth(column), viewport.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if self.rows is None or not len(self.ids):
                draw_message(painter, QRectF(self.viewport().rect()), self.message)
                return
            seen, width, due = self.visible_rows(), self.viewport().width(), event.region()
            for row, is_chosen in zip(seen, self._are_chosen(seen), strict=True):
                line = QRect(0, self.rowViewportPosition(row), width, self.rowHeight(row))
                if not (part := due.intersected(line).boundingRect()).isEmpty():
                    painter.setClipRect(part)
                    self._paint_row(painter, QRectF(line), row, is_chosen)

    def figure_legend(self) -> str:
        return ""

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """As many rows as fit, from the first that is in view; it says which these are."""
        if (rows := self.rows) is None or not len(rows.ids):
            draw_message(painter, rect, self.message)
            return
        metrics = QFontMetricsF(painter.font())
        widths = column_widths(rows, metrics, rect.width(), rect.width() / 3, None)
        for name in [name for name in widths if name == STAR or not any(rows.heading(name))]:
            widths[ITEM] += widths.pop(name)  # these are buttons
        if (shrink := rect.width() / sum(widths.values())) < 1:  # rather than lose a column
            painter.scale(shrink, shrink)
            rect = QRectF(rect.topLeft() / shrink, rect.size() / shrink)
        line = QRectF(rect.left(), rect.top(), rect.width(), HEIGHT)
        for name, cell in cells(line, widths):
            draw_heading(painter, cell, self.header.heading(name), name)
        first = last = self.visible_rows().start
        for row in range(first, len(rows.ids)):
            item = measure_items(rows, rows.ids[row : row + 1], metrics)[0]
            height = item.height(widths[ITEM]) if self._wraps else ROW_HEIGHT
            if line.bottom() + height > rect.bottom() - LINE:
                break
            line, last = QRectF(line.left(), line.bottom(), line.width(), height), row + 1
            if row % 2:
                painter.fillRect(line, theme.colour("alternate"))
            rows.draw_row(painter, line, row, widths)
        legend = f"{self.figure_legend()} Rows {first + 1:,}–{last:,} of {len(rows.ids):,}.".strip()
        draw_text(painter, QRectF(rect.left() + 6, line.bottom(), rect.width() - 6, LINE), legend)

    def _paint_row(self, painter: QPainter, line: QRectF, row: int, is_chosen: bool) -> None:
        top, height = line.top(), line.height()
        if is_chosen:
            painter.fillRect(line, theme.colour("selection"))
            if (series := self.stripe(int(self.ids[row]))) is not None:
                painter.fillRect(QRectF(0, top, _STRIPE_WIDTH, height), theme.series_colour(series))
        elif row % 2:
            painter.fillRect(line, theme.colour("alternate"))
        if height > ROW_HEIGHT:  # or its lines would run into those of its neighbours
            painter.fillRect(QRectF(0, line.bottom() - 1, line.width(), 1), theme.colour("grid"))
            if row and self.rowHeight(row - 1) <= ROW_HEIGHT:
                painter.fillRect(QRectF(0, top, line.width(), 1), theme.colour("grid"))
        if self.rows is not None:
            self.rows.draw_row(
                painter, line.translated(-self.header.offset(), 0), row, self._widths
            )
        if self.hasFocus() and row == self.currentIndex().row():
            painter.setPen(pen(theme.colour("accent", 140)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(line.adjusted(0, 0, -1, -1))
