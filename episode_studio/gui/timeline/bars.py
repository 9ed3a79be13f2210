"""Events as a bar in each column of pixels, taller where more of them fall."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath

from episode_studio.events.arrays import Floats, Longs

_SHORTEST = 0.15  # of a lane, so that a lone event beside a burst is still seen
_SPARSE = 0.12  # below this share of columns in use, bars are drawn twice as wide
_VECTOR_DETAIL = 2


def columns_of(painter: QPainter, width: float) -> int:
    return max(round(width * _detail(painter)), 1)


def bar_heights(counts: Longs, peak: int, detail: float) -> Floats:
    """Each column's share of the full height. Single events fill it once none share a column."""
    used = counts > 0
    heights: Floats = used * (_SHORTEST + (1 - _SHORTEST) * np.sqrt(counts / max(peak, 1)))
    for _ in range(round(detail * (2 if used.mean() * detail < _SPARSE else 1)) - 1):
        heights[1:] = np.maximum(heights[1:], heights[:-1])
    return heights


def draw_bars(painter: QPainter, rect: QRectF, counts: Longs, peak: int, colour: QColor) -> None:
    """Bars centred in `rect`, one for each of `columns_of(painter, rect.width())` counts."""
    if not counts.any():
        return
    heights = bar_heights(counts, peak, _detail(painter))
    if _is_raster(painter):
        _draw_as_image(painter, rect, heights, colour)
    else:
        _draw_as_shapes(painter, rect, heights, colour)


def _is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def _detail(painter: QPainter) -> float:
    return painter.device().devicePixelRatioF() if _is_raster(painter) else _VECTOR_DETAIL


def _draw_as_image(painter: QPainter, rect: QRectF, heights: Floats, colour: QColor) -> None:
    rows = max(round(rect.height() * _detail(painter)), 1)
    from_middle = np.abs(np.arange(rows, dtype=np.float32) * 2 + 1 - rows) - (1 - rows % 2)
    covered = from_middle[:, None] < (heights * rows).astype(np.float32)
    image = QImage(covered.data, len(heights), rows, len(heights), QImage.Format.Format_Indexed8)
    image.setColorTable([0, colour.rgba()])
    painter.drawImage(rect, image)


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
