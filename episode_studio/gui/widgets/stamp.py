"""Small drawings that recur, such as chips. The screen gets a kept picture, and a figure shapes."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QFont, QImage, QPainter
from PySide6.QtWidgets import QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import smooth

Drawing = Callable[..., None]  # takes a painter and a rectangle, and then what it shows
_MARGIN = 4  # outlines and tall letters reach beyond their rectangle


class Stamp:
    def __init__(self, painter: QPainter) -> None:
        device = painter.device()
        self._painter, self._is_screen = painter, isinstance(device, QWidget)
        self._look = QFont(painter.font()), device.devicePixelRatioF(), theme.is_dark()

    def __call__(
        self, x: float, y: float, width: float, height: int, draw: Drawing, *shown: Hashable
    ) -> None:
        if self._is_screen:
            picture = _picture(width, height, draw, shown, *self._look)
            self._painter.drawImage(QPoint(round(x) - _MARGIN, round(y) - _MARGIN), picture)
        else:
            with smooth(self._painter):
                draw(self._painter, QRectF(x, y, width, height), *shown)


@lru_cache(512)
def _picture(
    width: float,
    height: int,
    draw: Drawing,
    shown: tuple[Hashable, ...],
    font: QFont,
    pixel_ratio: float,
    is_dark: bool,
) -> QImage:
    across, up = (math.ceil((each + 2 * _MARGIN) * pixel_ratio) for each in (width, height))
    picture = QImage(across, up, QImage.Format.Format_ARGB32_Premultiplied)
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter, smooth(painter):
        painter.setFont(font)
        draw(painter, QRectF(_MARGIN, _MARGIN, width, height), *shown)
    return picture
