"""Where each pattern falls on the map, and the map's points as pictures. Made in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from episode_studio.events.arrays import Bytes, Floats, Ints, Longs
from episode_studio.gui.widgets.axis import Axis
from episode_studio.mining.result import Result
from episode_studio.model.columns import COLUMNS

MOST_DOTS = 1500  # more points than this in view are binned into a picture
_MARGIN = 0.03  # of an axis, so that no point sits on the edge
_SMALLEST_P = 1e-12


def axis_of(name: str, values: Floats) -> Axis:
    if (column := COLUMNS[name]).form == "index":
        return Axis(-_MARGIN, 1 + _MARGIN, column.full_title)
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    least = max(float(finite.min(where=finite > 0, initial=high)), _SMALLEST_P)
    if name != "size" and high > 20 * least:
        margin = (high / least) ** _MARGIN
        return Axis(least / margin, high * margin, f"{column.full_title} (log scale)", is_log=True)
    margin = (high - low) * _MARGIN or 1
    return Axis(low - margin, high + margin, column.full_title, finest=column.form == "count")


@dataclass(frozen=True, eq=False)
class Scatter:
    result: Result
    columns: tuple[str, str]
    across: Axis
    up: Axis
    x: Floats  # by node: its place on the axis; NaN if the node lacks either value
    y: Floats

    @staticmethod
    def of(result: Result, across: str, up: str) -> "Scatter":
        axes, places = [], []
        for name in (across, up):
            values = result.columns[name].astype(np.float64)
            axes.append(axis := axis_of(name, values.take(result.nodes)))
            # What lies beyond an end, such as p = 0, stands just inside it.
            low, high = axis.ends
            inset = (high - low) * _MARGIN / 2
            places.append(np.clip(axis.places(values), low + inset, high - inset))
        places[0][np.isnan(places[1])] = np.nan
        return Scatter(result, (across, up), axes[0], axes[1], places[0], places[1])

    @property
    def whole(self) -> QRectF:
        (left, right), (bottom, top) = self.across.ends, self.up.ends
        return QRectF(left, bottom, right - left, top - bottom)

    def placed(self, nodes: Ints) -> Ints:
        return nodes[~np.isnan(self.x.take(nodes))]

    def cells(self, nodes: Ints, view: QRectF, size: QSize) -> tuple[Ints, Longs]:
        """The nodes in view, and the pixel of each, counted row by row from the bottom."""
        columns = (self.x.take(nodes) - view.left()) / view.width() * size.width()
        rows = (self.y.take(nodes) - view.top()) / view.height() * size.height()
        seen = (columns >= 0) & (columns < size.width()) & (rows >= 0) & (rows < size.height())
        cells = rows.astype(np.int64) * size.width() + columns.astype(np.int64)
        return (nodes, cells) if seen.all() else (nodes[seen], cells[seen])


@dataclass(frozen=True, eq=False)
class Layer:
    """Points of one colour. If many are in view, `opacity` holds them by pixel."""

    nodes: Ints
    seen: Ints
    cells: Longs
    opacity: Bytes | None

    @staticmethod
    def of(scatter: Scatter, nodes: Ints, view: QRectF, size: QSize) -> "Layer":
        nodes = scatter.placed(nodes)
        seen, cells = scatter.cells(nodes, view, size)
        return Layer(nodes, seen, cells, _opacity(cells, size) if len(seen) > MOST_DOTS else None)


def _opacity(cells: Longs, size: QSize) -> Bytes:
    """Each point covers 3 × 3 pixels. The sums are in place, since fresh memory costs the most."""
    height, width = size.height(), size.width()
    counts = np.zeros((height + 2, width + 2), np.float32)
    counts[1:-1, 1:-1] = np.bincount(cells, minlength=width * height).reshape(height, width)
    tall = counts[:-2] + counts[1:-1]
    tall += counts[2:]
    shades = tall[:, :-2] + tall[:, 1:-1]
    shades += tall[:, 2:]
    is_covered = shades > 0
    shades += 1
    np.log(shades, out=shades)
    shades *= 145 / shades.max()
    shades += 110
    return np.multiply(shades.astype(np.uint8), is_covered)


@dataclass(frozen=True, eq=False)
class Picture:
    """The part `view` of the map, in its axes' places."""

    scatter: Scatter
    view: QRectF
    size: QSize
    hidden: Layer
    shown: Layer
    selected: Layer
    node_at: Ints  # by pixel: the strongest shown node there, else a hidden one, else -1

    @staticmethod
    def of(scatter: Scatter, shown: Ints, selected: Ints, view: QRectF, size: QSize) -> "Picture":
        is_hidden = scatter.result.is_found.copy()
        is_hidden[shown] = False
        hidden = np.flatnonzero(is_hidden).astype(np.int32)
        layers = [Layer.of(scatter, nodes, view, size) for nodes in (hidden, shown, selected)]
        node_at = np.full((size.height(), size.width()), -1, np.int32)
        for layer in layers[:2]:
            node_at.reshape(-1)[layer.cells[::-1]] = layer.seen[::-1]
        return Picture(scatter, view, size, layers[0], layers[1], layers[2], node_at)

    def selecting(self, nodes: Ints) -> "Picture":
        return replace(self, selected=Layer.of(self.scatter, nodes, self.view, self.size))

    def node_near(self, place: QPointF, reach: int) -> int | None:
        x, y = self._pixel(place).toPoint().toTuple()
        left, low = max(x - reach, 0), max(y - reach, 0)
        near = self.node_at[low : max(y + reach + 1, 0), left : max(x + reach + 1, 0)]
        rows, columns = np.nonzero(near >= 0)
        if not len(rows):
            return None
        nearest = np.argmin(np.hypot(rows + low - y, columns + left - x))
        return int(near[rows[nearest], columns[nearest]])

    def inside(self, corners: Sequence[QPointF]) -> Ints:
        """The shown nodes within a polygon of places."""
        mask = QImage(self.size, QImage.Format.Format_ARGB32)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.black)
            painter.drawPolygon(QPolygonF([*map(self._pixel, corners)]), Qt.FillRule.WindingFill)
        return self.shown.seen[np.frombuffer(mask.constBits(), np.uint32)[self.shown.cells] > 0]

    def _pixel(self, place: QPointF) -> QPointF:
        offset = place - self.view.topLeft()
        across, up = offset.x() / self.view.width(), offset.y() / self.view.height()
        return QPointF(across * self.size.width(), up * self.size.height())
