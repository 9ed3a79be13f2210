"""Events as a bar in each column of pixels, taller where more of them fall."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath

from episode_studio.events.arrays import Bools, Bytes, Floats, Longs
from episode_studio.gui.timeline import palette

_SHORTEST = 0.15  # of a lane, so that a lone event beside a burst is still seen
_SPARSE = 0.12  # below this share of columns in use, bars are drawn twice as wide
_FLAT = 2  # pixels in which a bar's height cannot be seen
_SPAN_HEIGHT = 0.7
_VECTOR_DETAIL = 2


def detail_of(painter: QPainter) -> float:
    """The columns to a pixel."""
    return painter.device().devicePixelRatioF() if _is_raster(painter) else _VECTOR_DETAIL


def columns_of(painter: QPainter, width: float) -> int:
    return max(round(width * detail_of(painter)), 1)


def draw_bars(painter: QPainter, rect: QRectF, counts: Longs, peak: int, colour: QColor) -> None:
    """Bars centred in `rect`, one for each of `columns_of(painter, rect.width())` counts."""
    if not counts.any():
        return
    heights = _heights(counts, peak)
    for _ in range(_width(painter, counts) - 1):
        heights[1:] = np.maximum(heights[1:], heights[:-1])
    if _is_raster(painter):
        covered = _covered(painter, rect, heights)
        rows, columns = covered.shape
        image = QImage(covered.data, columns, rows, columns, QImage.Format.Format_Indexed8)
        image.setColorTable([0, colour.rgba()])
        painter.drawImage(rect, image)
    else:
        _draw_as_shapes(painter, rect, heights, colour)


def draw_bars_on_grey(
    painter: QPainter, rect: QRectF, counts: Longs, totals: Longs, peak: int, colours: Bytes
) -> None:
    """Each bar has its own colour of the palette, and stands in a grey one for its total."""
    if rect.height() <= _FLAT:
        colours = np.maximum(colours, (totals > 0) * np.uint8(palette.GREY))
        for _ in range(_width(painter, totals) - 1):
            is_plain = colours[1:] <= palette.GREY
            colours[1:] = np.maximum(colours[1:], colours[:-1] * is_plain)
        _draw_band(painter, rect, colours)
        return
    inner, outer = _heights(counts, peak), _heights(totals, peak)
    for _ in range(_width(painter, totals) - 1):
        colours[1:] = np.where(inner[:-1] > inner[1:], colours[:-1], colours[1:])
        for heights in (inner, outer):
            heights[1:] = np.maximum(heights[1:], heights[:-1])
    if _is_raster(painter):
        grey = _covered(painter, rect, outer) * np.uint8(palette.GREY)
        coloured = _covered(painter, rect, inner) * colours
        palette.draw_cells(painter, rect, np.maximum(grey, coloured))
    else:
        _draw_as_shapes(painter, rect, outer * (outer > inner), palette.colour_at(palette.GREY))
        _draw_by_colour(painter, rect, inner, colours)


def draw_spans(painter: QPainter, rect: QRectF, colours: Bytes) -> None:
    """A band of one height through the columns that have a colour."""
    if not colours.any():
        return
    inset = round(rect.height() * (1 - _SPAN_HEIGHT) / 2)
    _draw_band(painter, rect.adjusted(0, inset, 0, -inset), colours)


def _draw_band(painter: QPainter, band: QRectF, colours: Bytes) -> None:
    if _is_raster(painter):
        palette.draw_cells(painter, band, colours[None])
    else:
        _draw_by_colour(painter, band, np.ones(len(colours)), colours)


def _heights(counts: Longs, peak: int) -> Floats:
    """Each column's share of the full height. Single events fill it once none share a column."""
    scale = (1 - _SHORTEST) / math.sqrt(max(peak, 1))
    heights: Floats = np.sqrt(counts.astype(np.float32)) * scale
    np.add(heights, _SHORTEST, out=heights, where=counts > 0)
    return heights


def _width(painter: QPainter, counts: Longs) -> int:
    detail = detail_of(painter)
    return round(detail * (2 if np.count_nonzero(counts) * detail < _SPARSE * len(counts) else 1))


def _is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def _covered(painter: QPainter, rect: QRectF, heights: Floats) -> Bools:
    return _least_heights(max(round(rect.height() * detail_of(painter)), 1)) < heights


@cache
def _least_heights(rows: int) -> Floats:
    """For each row of pixels, the height that a bar must exceed to cover it."""
    from_middle = np.abs(np.arange(rows, dtype=np.float32) * 2 + 1 - rows) - (1 - rows % 2)
    return np.asarray(from_middle[:, None] / rows)


def _draw_by_colour(painter: QPainter, rect: QRectF, heights: Floats, colours: Bytes) -> None:
    for number in np.unique(colours[colours > 0]).tolist():
        _draw_as_shapes(painter, rect, heights * (colours == number), palette.colour_at(number))


def _draw_as_shapes(painter: QPainter, rect: QRectF, heights: Floats, colour: QColor) -> None:
    width, path = rect.width() / len(heights), QPainterPath()
    # Rounded to what print resolves, neighbours merge into fewer shapes.
    levels = max(rect.height() * _VECTOR_DETAIL, 1)
    heights = np.ceil(heights * levels) / levels
    changes = np.flatnonzero(np.diff(heights, prepend=0, append=0)).tolist()
    for left, right in pairwise(changes):
        if height := heights[left] * rect.height():
            top = rect.center().y() - height / 2
            path.addRect(rect.left() + left * width, top, (right - left) * width, height)
    painter.fillPath(path, colour)
