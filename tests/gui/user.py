"""Someone at the whole window, who has only a mouse and a keyboard."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from episode_studio.gui import worker
from episode_studio.gui.app.window import MainWindow
from tests.gui.driving import CONTROL, LEFT, PLAIN, Key, click_row, column

PATIENCE = 120  # seconds; the first job may compile kernels, on a busy machine


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    QApplication.processEvents()
    while not condition():
        assert time.monotonic() < deadline, "the window did not get there"
        time.sleep(0.002)  # unlike Qt's own waits, this lets the workers have the GIL
        QApplication.processEvents()


def settle():
    """Return once every worker has handed over its value, and started no other."""
    for _ in range(2):
        wait_until(worker.all_idle)


class User:
    def __init__(self, width=1280, height=720):
        self.window = MainWindow()
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(width, height)
        self.window.show()
        wait_until(lambda: self.window.is_ready)
        self.state, self.views = self.window.state, self.window.workspace
        self.settle()

    def leave(self):
        """End the window at once, whatever it was doing or asking."""
        worker.join_all()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        settle()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def notice(self):
        return self.views.tabs.notices.text.text()

    @property
    def rows(self):
        """The patterns of the table, as it spells them."""
        return column(self.table)

    @property
    def table(self):
        """The table of episodes, brought into view."""
        if not self.views["episodes"].isVisible():
            self.press("Ctrl+2")
        return self.views["episodes"].grid

    def find(self, name, kind=QWidget):
        """The visible control with this accessible name or text, in the dialog if one is open."""
        for widget in (self.dialog or self.window).findChildren(kind):
            text = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else None
            if widget.isVisible() and name in (widget.accessibleName(), text):
                return widget
        raise LookupError(f"nothing called {name!r} is on screen")

    def click(self, button, wait=True):
        button = self.find(button, QAbstractButton) if isinstance(button, str) else button
        is_tick = isinstance(button, QCheckBox | QRadioButton)
        QTest.mouseClick(
            button, LEFT, PLAIN, QPoint(7, button.height() // 2) if is_tick else QPoint()
        )
        if wait:
            self.settle()

    def type(self, field, text):
        field = self.find(field, QLineEdit) if isinstance(field, str) else field
        field.setFocus()
        QTest.keyClick(field, Key.Key_A, CONTROL)
        QTest.keyClick(field, Key.Key_Delete)
        QTest.keyClicks(field, text)
        if isinstance(field, QLineEdit) and field.completer() is not None:
            field.completer().popup().hide()

    def choose(self, name, text):
        box = self.find(name, QComboBox)
        QTest.keyClick(box, Key.Key_Home)
        for _ in range(box.count()):
            if box.currentText() != text:
                QTest.keyClick(box, Key.Key_Down)
        assert box.currentText() == text
        self.settle()

    def press(self, keys, wait=True):
        window = self.dialog or self.window
        window.activateWindow()
        QApplication.processEvents()
        QTest.keySequence(window.focusWidget() or window, QKeySequence(keys))
        if wait:
            self.settle()

    def pick(self, text, grid=None, modifier=PLAIN):
        if grid is not None and grid.isHidden():
            self.click("List")
        click_row(grid or self.table, text, modifier)
        self.settle()

    def menu(self, submenu, text):
        menu = self.window.menus.submenus[submenu]
        action = next(each for each in menu.actions() if each.text().replace("&", "") == text)
        menu.popup(self.window.pos())
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
        self.settle()

    def save_figure(self, name, path):
        self.menu("figures", f"{name}…")
        self.click("Save…")
        self.name_file(path)

    def name_file(self, path, wait=True):
        assert isinstance(self.dialog, QFileDialog)
        field = self.dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))  # typed, it would be rewritten by the dialog's own completion
        QTest.keyClick(field, Key.Key_Return)
        if wait:
            self.settle()

    def drop(self, *paths):
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = Qt.DropAction.CopyAction, files, LEFT, PLAIN
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(9, 9), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(9, 9), *how))
        self.settle()

    def open(self, *paths):
        """Drop logs on the window and press Enter."""
        self.drop(*paths)
        self.press("Return")
        assert self.dialog is None

    def mine(self, **fields):
        for key, text in fields.items():
            field = self.views.mining.fields[key]
            assert field.isVisible()
            self.type(field.focusProxy() or field, text)
        self.click(self.views.mining.mine)

    def export(self, path, *options, format=None):
        self.press("Ctrl+E")
        for option in options:
            self.click((self.dialog.scopes | self.dialog.contents)[option])
        if format is not None:
            self.choose("Format", format)
        self.click("Export…")
        self.name_file(path)
