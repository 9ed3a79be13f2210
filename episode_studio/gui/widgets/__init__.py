"""Small parts that every view builds with, so that they all look and behave alike."""

import re
from typing import TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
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
    """A line of text that never widens its view. The tooltip has what does not fit."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._role = "muted"
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def say(self, text: str, role: str = "muted") -> None:
        self._role = role
        self.setText(text)
        self.setToolTip(theme.plain(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, self.width()
            )
            draw_text(painter, QRectF(self.rect()).adjusted(0, 0, 2, 0), text, self._role)
