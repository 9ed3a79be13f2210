"""Material Design icons, each drawn once for a size and a theme."""

from collections.abc import Callable
from functools import cache

import qtawesome
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap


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
    glyph: QIcon = _font().icon(f"mdi6.{name}", color=QColor.fromRgba(rgba))
    return glyph.pixmap(QSize(width, height), 1.0)


@cache
def _font() -> qtawesome.IconicFont:
    """`qtawesome.icon` would load eleven more."""
    _, files = qtawesome.get_fonts_info()
    font = next(name for name in files if name.startswith("materialdesignicons6"))
    names = font.replace("webfont", "webfont-charmap").replace(".ttf", ".json")
    return qtawesome.IconicFont(("mdi6", font, names))
