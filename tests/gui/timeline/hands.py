"""Real input events for tests of painted views, and what those views then show."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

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
