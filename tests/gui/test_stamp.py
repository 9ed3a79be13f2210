import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import draw_text
from episode_studio.gui.widgets.stamp import Stamp


def badge(painter, rect, text):
    painter.setBrush(theme.colour("selection"))
    painter.drawRoundedRect(rect, 4, 4)
    draw_text(painter, rect, text, "text")


class Badges(QWidget):
    def draw(self, device):
        with QPainter(device) as painter:
            painter.setFont(self.font())
            painter.fillRect(self.rect(), theme.colour("base"))
            for x, width, text in ((5, 40, "Ag"), (50, 40, "Ag"), (95, 40, "B"), (140, 25, "B")):
                Stamp(painter)(x, 5, width, 17, badge, text)

    def paintEvent(self, event):
        self.draw(self)


def greys(image):
    image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(image.constBits(), int)


@pytest.mark.parametrize("size", [9, 14])
def test_kept_pictures_look_as_the_shapes_do_in_each_theme_and_font(qtbot, size):
    qtbot.addWidget(widget := Badges())
    widget.resize(180, 30)
    font = widget.font()
    font.setPointSize(size)
    font.setStyleStrategy(font.StyleStrategy.NoSubpixelAntialias)
    widget.setFont(font)
    for choice in ("dark", "light"):
        theme.apply(choice)
        widget.draw(shapes := QImage(widget.size(), QImage.Format.Format_RGB32))
        assert np.ptp(greys(shapes)) > 150
        assert np.abs(greys(widget.grab().toImage()) - greys(shapes)).max() <= 8
