"""Material Design icons, each drawn once for a size and a theme."""

from collections.abc import Callable
from functools import cache

import qtawesome
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap

_GLYPH_SHARE = 0.875  # of an icon's height, which leaves room for the font's bearing


class KeptIcon(QIconEngine):
    """`ink` gives the colour for a mode at this moment, so the icon follows the theme."""

    def __init__(self, name: str, ink: Callable[[QIcon.Mode], QColor]) -> None:
        super().__init__()
        self._name, self._ink = name, ink

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        size = rect.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(rect, self.pixmap(size, mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return _picture(self._name, self._ink(mode).rgba(), size.width(), size.height())


@cache
def _picture(name: str, rgba: int, width: int, height: int) -> QPixmap:
    picture = QPixmap(width, height)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(_font().font("mdi6", _GLYPH_SHARE * height))
        painter.setPen(QColor.fromRgba(rgba))
        glyph = _font().charmap["mdi6"][name]
        painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, glyph)
    return picture


@cache
def _font() -> qtawesome.IconicFont:
    """`qtawesome.icon` would load eleven more."""
    _, files = qtawesome.get_fonts_info()
    font = next(name for name in files if name.startswith("materialdesignicons6"))
    names = font.replace("webfont", "webfont-charmap").replace(".ttf", ".json")
    return qtawesome.IconicFont(("mdi6", font, names))
