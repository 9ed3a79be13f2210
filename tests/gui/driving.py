"""Reads a grid as it is shown, and works it with the mouse and the keyboard."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox

from episode_studio.model.pattern import Pattern

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
Key = Qt.Key

# With k = 2: A 4, B 3, C 2, A → B 3 (conf 0.75), B → C 2 (0.67), A → B → C 2 (0.67).
CHAIN = "A1 B3 C4 A11 B13 C14 A21 B23 A31"


def serial(labels):
    return Pattern.of("serial", labels)


def column(grid, name="item"):
    if grid.rows is None:
        return []
    model, place = grid.model(), grid.rows.names.index(name)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def occurrences(state):
    """Of the first selected finding: a list of events for each."""
    found = state.selection.first.occurrences
    return [found[index].tolist() for index in range(len(found))]


def numbers(tiles):
    return {column.name: text for column, text in tiles.values.items()}


def marked(grid):
    return [text for text, key in zip(column(grid), grid.ids, strict=True) if key in grid.chosen]


def click_row(grid, text, modifier=PLAIN, name="item", x=None):
    index = grid.model().index(column(grid).index(text), grid.rows.names.index(name))
    grid.scrollTo(index)
    point = grid.visualRect(index).center()
    QTest.mouseClick(grid.viewport(), LEFT, modifier, point if x is None else QPoint(x, point.y()))


def click_heading(grid, name):
    place = grid.rows.names.index(name)
    grid.scrollTo(grid.model().index(0, place))
    point = QPoint(grid.columnViewportPosition(place) + grid.columnWidth(place) // 2, 10)
    QTest.mouseClick(grid.header.viewport(), LEFT, PLAIN, point)


def click(button):
    point = QPoint(8, button.height() // 2) if isinstance(button, QCheckBox) else QPoint()
    QTest.mouseClick(button, LEFT, PLAIN, point)


def press(widget, key, modifier=PLAIN):
    QTest.keyClick(widget, key, modifier)


def retype(field, text):
    press(field, Key.Key_A, CONTROL)
    press(field, Key.Key_Delete)
    QTest.keyClicks(field, text)
    press(field, Key.Key_Return)


def slide(slider, share):
    QTest.mouseClick(slider, LEFT, PLAIN, QPoint(round(slider.x_of(share)), 10))
