"""Where each pattern falls on the map, and the map's points as pictures. Made in a worker."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from episode_studio.events.arrays import Bytes, Floats, Ints
from episode_studio.events.axis_marks import Ticks, number_ticks
from episode_studio.gui.widgets.columns import COUNTS, INDEXES, full_name

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

MOST_DOTS = 1500  # more points than this are binned into a picture
_MARGIN = 0.03  # of an axis, so that no point sits on the edge
_SMALLEST_P = 1e-12
_LASSO_CELLS = 1024


@dataclass(frozen=True)
class Axis:
    column: str
    low: float  # these two are logarithms if `is_log`
    high: float
    is_log: bool

    @staticmethod
    def of(column: str, values: Floats) -> Axis:
        finite = values[np.isfinite(values)]
        if column in INDEXES or not len(finite):
            return Axis(column, 0, 1, False)
        low, high = float(finite.min()), float(finite.max())
        least = max(float(finite.min(where=finite > 0, initial=high)), _SMALLEST_P)
        if column != "size" and high > 20 * least:
            return Axis(column, math.log10(least), math.log10(high), True)
        return Axis(column, *((low, high) if low < high else (low - 1, high + 1)), False)

    @property
    def title(self) -> str:
        return full_name(self.column) + " (log scale)" * self.is_log

    def shares(self, values: Floats) -> Floats:
        """From 0 to 1 along the axis. What lies beyond an end, such as p = 0, stands at it."""
        with np.errstate(divide="ignore"):
            scaled = np.log10(values) if self.is_log else values
        inside = np.clip((scaled - self.low) / (self.high - self.low), 0, 1)
        return _MARGIN + inside * (1 - 2 * _MARGIN)

    def ticks(self, most: float) -> Ticks:
        if self.is_log:
            powers = range(math.floor(self.low), math.ceil(self.high) + 1)
            counts = (1, 2, 5) if 3 * (self.high - self.low) <= most else (1,)
            values = [
                n * 10.0**p for p in powers[:: len(powers) // int(most + 2) + 1] for n in counts
            ]
            marks = [
                ((math.log10(v) - self.low) / (self.high - self.low), f"{v:,.12g}") for v in values
            ]
        else:
            most = min(most, self.high - self.low) if self.column in COUNTS else most
            marks = list(number_ticks(self.low, self.high, most).marks)
        inside = [(share, text) for share, text in marks if 0 <= share <= 1]
        return Ticks(tuple((_MARGIN + s * (1 - 2 * _MARGIN), text) for s, text in inside))


@dataclass(frozen=True, eq=False)
class Scatter:
    result: Result
    across: Axis
    up: Axis
    x: Floats  # by node, from 0 at the left to 1; NaN if the node lacks either value
    y: Floats  # from 0 at the top

    @staticmethod
    def of(result: Result, across: str, up: str) -> Scatter:
        columns = {name: result.columns[name].astype(np.float64) for name in (across, up)}
        axes = {name: Axis.of(name, values[result.nodes]) for name, values in columns.items()}
        x, y = axes[across].shares(columns[across]), 1 - axes[up].shares(columns[up])
        x[np.isnan(y)] = np.nan
        return Scatter(result, axes[across], axes[up], x, y)

    def placed(self, nodes: Ints) -> Ints:
        return nodes[~np.isnan(self.x[nodes])]

    def point(self, node: int, area: QRectF) -> QPointF:
        return area.topLeft() + QPointF(self.x[node] * area.width(), self.y[node] * area.height())

    def cells(self, nodes: Ints, width: int, height: int) -> Ints:
        """The pixel of each node in a picture of this size, counted row by row."""
        rows, columns = self.y[nodes] * height, self.x[nodes] * width
        return rows.astype(np.int32) * width + columns.astype(np.int32)

    def inside(self, nodes: Ints, corners: Sequence[QPointF]) -> Ints:
        """Those of the nodes in a polygon whose corners are given from 0 to 1, like x and y."""
        mask = QImage(_LASSO_CELLS, _LASSO_CELLS, QImage.Format.Format_Alpha8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.black)
            outline = QPolygonF([corner * _LASSO_CELLS for corner in corners])
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        is_inside = np.frombuffer(mask.constBits(), np.uint8) > 0
        return nodes[is_inside[self.cells(nodes, _LASSO_CELLS, _LASSO_CELLS)]]


@dataclass(frozen=True, eq=False)
class Layer:
    """Points of one colour. If they are many, `opacity` holds them by pixel, darker where dense."""

    nodes: Ints
    opacity: Bytes | None

    @staticmethod
    def of(scatter: Scatter, nodes: Ints, width: int, height: int) -> Layer:
        nodes = scatter.placed(nodes)
        if len(nodes) <= MOST_DOTS:
            return Layer(nodes, None)
        counts = np.bincount(scatter.cells(nodes, width, height), minlength=width * height)
        counts = np.pad(counts.reshape(height, width).astype(np.float32), 1)
        counts = counts[:-2] + counts[1:-1] + counts[2:]  # each point covers 3 × 3 pixels
        counts = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
        density = np.log1p(counts) / np.log1p(counts.max())
        return Layer(nodes, np.where(counts > 0, 110 + 145 * density, 0).astype(np.uint8))

    def draw(self, painter: QPainter, area: QRectF, scatter: Scatter, colour: QColor) -> None:
        if self.opacity is None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            radius = 3.2 if len(self.nodes) < 300 else 2.2
            for node in self.nodes.tolist():
                painter.drawEllipse(scatter.point(node, area), radius, radius)
            return
        pixels = self.opacity.astype(np.uint32) << 24 | np.uint32(colour.rgb() & 0xFFFFFF)
        height, width = pixels.shape
        picture = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32)
        painter.drawImage(area, picture.copy())
