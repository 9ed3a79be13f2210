"""Real input events for tests of painted views, and what those views then show."""

from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsSimpleTextItem

from episode_studio.gui.app.figures import draw_figure
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.chart import Chart
from episode_studio.model.pattern import Pattern

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def turn_wheel(widget, point, up, sideways=0, keys=PLAIN):
    place, turn = QPointF(point), QPoint(sideways, up)
    rest = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    event = QWheelEvent(place, widget.mapToGlobal(place), QPoint(), turn, *rest)
    QApplication.sendEvent(widget, event)


def drag(widget, start, end, keys=PLAIN):
    QTest.mousePress(widget, LEFT, keys, start)
    for point in ((start + end) / 2, end):
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, keys, end)


def shown(qtbot, widget, width, height):
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    return widget


def texts_of(widget):
    """Every text that the widget paints itself, or has in a chart."""
    items = [item for chart in widget.findChildren(Chart) for item in chart.scene().items()]
    texts = [item.text() for item in items if isinstance(item, QGraphicsSimpleTextItem)]
    with (
        patch.object(paint, "draw_text", lambda _, __, text, *a, **k: texts.append(text)),
        patch.object(paint, "draw_message", lambda _, __, text: texts.append(text)),
    ):
        widget.grab()
    return texts


def pixels_of(picture):
    """[y, x, (red, green, blue)] of a widget or an image."""
    image = picture if isinstance(picture, QImage) else picture.grab().toImage()
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    flat = np.frombuffer(image.constBits(), np.uint8).astype(int)
    return flat.reshape(image.height(), image.width(), 4)[..., :3]


def is_painted_afresh(window):
    """Whether what partial repaints have left on the screen is what a whole one gives."""
    QApplication.processEvents()
    on_screen = window.screen().grabWindow(window.winId()).toImage()
    return np.array_equal(pixels_of(on_screen), pixels_of(window))


def is_near(pixels, colour, slack=12):
    return (np.abs(pixels - colour.getRgb()[:3]) <= slack).all(axis=-1)


def save_figure(view, path):
    draw_figure(view, path)()


def choose(menu, text):
    """Click the entry of an open menu."""
    action = next(each for each in menu.actions() if each.text().split("\t")[0] == text)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def serial(labels):
    return Pattern.of("serial", labels)
