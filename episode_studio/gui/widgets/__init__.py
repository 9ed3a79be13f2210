"""Small parts that every view builds with, so that they all look and behave alike."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QToolButton, QWidget

from episode_studio.gui import theme

Control = TypeVar("Control", bound=QWidget)
Margins = tuple[int, int, int, int]  # left, top, right, bottom


def described(control: Control, name: str, tip: str) -> Control:
    """Give a control the name that a screen reader says, and a tooltip in plain words."""
    control.setAccessibleName(name)
    control.setAccessibleDescription(tip)
    control.setToolTip(theme.plain(tip))
    return control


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
