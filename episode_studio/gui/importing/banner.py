"""The strip in which the import dialog asks a question or names a problem."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets import described, text_label

_CONTROL_OF_FLAG = {
    "--time-format": "“Written as”",
    "--time-unit": "“Unit”",
    "--header-row": "“Header”",
    "--delimiter": "“Separator”",
    "--encoding": "“Encoding”",
    "--no-time": "“Time: none”",
    "--no-case": "“Case: none”",
    "--time": "“Time”",
    "--event": "“Event”",
    "--case": "“Case”",
}


def without_flags(message: str) -> str:
    """Names the dialog's controls where a message names the command line's flags."""
    return re.sub(r"--[a-z-]+", lambda flag: _CONTROL_OF_FLAG.get(flag[0], flag[0]), message)


class Banner(QWidget):
    answered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.message = text_label(role="warning", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True),
            "Rows that cannot be read",
            "Rows are counted from 1, without the header and blank rows.",
        )
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.buttons: list[QPushButton] = []
        self._top = QHBoxLayout()
        self._top.addWidget(self.message, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(self._top)
        layout.addWidget(self.details)
        self.hide()

    def say(
        self, message: str, details: Sequence[str] = (), answers: Mapping[str, str] | None = None
    ) -> None:
        """`answers` maps what `answered` sends to the text of its button."""
        self.message.setText(message)
        self.details.setPlainText("\n".join(details))
        self.details.setFixedHeight(min(len(details), 4) * self.fontMetrics().lineSpacing() + 16)
        self.details.setVisible(bool(details))
        while self.buttons:
            self.buttons[-1].hide()
            self.buttons.pop().deleteLater()
        for answer, text in (answers or {}).items():
            button = QPushButton(text, autoDefault=False)  # Enter stays with the dialog
            button.clicked.connect(partial(self._answer, answer))
            self._top.addWidget(described(button, text, "Read the times this way."))
            self.buttons.append(button)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("warning_base"))
            painter.drawRoundedRect(self.rect(), 6, 6)

    def _answer(self, answer: str, _checked: bool = False) -> None:
        self.answered.emit(answer)
