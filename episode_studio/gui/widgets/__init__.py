"""Small parts that every view builds with, so that they all look and behave alike."""

import re
from typing import TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QSizePolicy, QToolButton, QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import draw_text

Control = TypeVar("Control", bound=QWidget)
Margins = tuple[int, int, int, int]  # left, top, right, bottom


def described(control: Control, name: str, tip: str) -> Control:
    """Give a control the name that a screen reader says, and a tooltip in plain words."""
    tip = with_native_keys(tip)
    control.setAccessibleName(name)
    control.setAccessibleDescription(tip)
    control.setToolTip(theme.plain(tip))
    return control


def with_native_keys(text: str) -> str:
    """Keys as this desktop writes them: on macOS, `Ctrl+E` is ⌘E and `Ctrl` is ⌘."""

    def native(keys: re.Match[str]) -> str:
        written = keys[0] if "+" in keys[0] else f"{keys[0]}+A"
        text = QKeySequence(written).toString(QKeySequence.SequenceFormat.NativeText)
        return text if "+" in keys[0] else text.removesuffix("A").removesuffix("+")

    return re.sub(r"\bCtrl\b(\+Shift)?(\+\w+)?", native, text)


def text_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads markup. Its role is muted, heading, warning, danger or none."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def empty_state(text: str = "") -> QLabel:
    """What a view shows in place of its content: a line that says what to do next."""
    label = text_label(text, "muted", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setMargin(16)
    return label


def icon_button(icon: str, name: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(theme.icon(icon))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return described(button, name, tip)


def push_button(text: str, tip: str, role: str = "") -> QPushButton:
    """The role `primary` marks the one button that a place is about."""
    button = QPushButton(text)
    button.setProperty("role", role)
    return described(button, text.replace("&", "").rstrip("…"), tip)


def set_role(widget: QWidget, role: str) -> None:
    """Change the look that the style sheet gives a widget."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def row_in(
    parent: QWidget | None = None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)
) -> QBoxLayout:
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, parent)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    return layout


def column_in(
    parent: QWidget | None = None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)
) -> QBoxLayout:
    layout = row_in(parent, spacing, margins)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout


def toggle_button(icon: str, name: str, tip: str) -> QToolButton:
    button = icon_button(icon, name, tip)
    button.setCheckable(True)
    return button


def bar(*widgets: QWidget) -> QWidget:
    """Controls in a row."""
    strip = QWidget()
    row = row_in(strip, margins=(8, 3, 8, 3))
    for widget in widgets:
        row.addWidget(widget, isinstance(widget, Footer))
    return strip


class Footer(QLabel):
    """Text of at most so many lines that never widens its view. The tooltip has all of it."""

    def __init__(self, text: str = "", lines: int = 1) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._role, self._most_lines = "muted", lines
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def say(self, text: str, role: str = "muted") -> None:
        self._role = role
        self.setText(text)
        self.setToolTip(theme.plain(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        lines = self._lines()
        box = QRectF(0, 0, self.width() + 2, self.height() / len(lines))
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                draw_text(painter, box.translated(0, number * box.height()), line, self._role)

    def _fit(self) -> None:
        self.setMinimumHeight(len(self._lines()) * self.fontMetrics().height())

    def _lines(self) -> list[str]:
        lines: list[str] = []
        rest = self.text()
        while True:
            line = self.fontMetrics().elidedText(rest, Qt.TextElideMode.ElideRight, self.width())
            if line == rest or len(lines) + 1 == self._most_lines or " " not in line:
                return [*lines, line]
            lines.append(line.rpartition(" ")[0])
            rest = rest[len(lines[-1]) + 1 :]
