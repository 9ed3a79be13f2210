"""The strip in which the import dialog asks a question or names a problem."""

import textwrap
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from episode_studio.gui import theme
from episode_studio.gui.widgets import described, text_label
from episode_studio.reading.problems import Candidate

_CANDIDATES_IN_A_ROW, _LETTERS_IN_A_ROW = 5, 125


class Banner(QWidget):
    answered = Signal(object)  # a Candidate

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
        self._cards: list[QWidget] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        layout = QVBoxLayout(self)
        layout.addWidget(self.message)
        layout.addLayout(self._grid)
        layout.addWidget(self.details)
        self.hide()

    def say(
        self, message: str, details: Sequence[str] = (), candidates: Sequence[Candidate] = ()
    ) -> None:
        """Candidates stand side by side, each as a button above what it gives."""
        self.message.setText(message)
        self.details.setPlainText("\n".join(details))
        self.details.setFixedHeight(min(len(details), 4) * self.fontMetrics().lineSpacing() + 16)
        self.details.setVisible(bool(details))
        for card in self._cards:
            self._grid.removeWidget(card)
            card.hide()
            card.deleteLater()
        self.buttons = []
        # A button does not wrap its text, so each gets as many lines as the longest title needs.
        width = _LETTERS_IN_A_ROW // max(min(len(candidates), _CANDIDATES_IN_A_ROW), 1)
        titles = [
            textwrap.wrap(each.title, width, max_lines=3, placeholder="…") for each in candidates
        ]
        self._cards = [self._card(*each) for each in zip(candidates, titles, strict=True)]
        height = max((button.sizeHint().height() for button in self.buttons), default=0)
        for button in self.buttons:
            button.setMinimumHeight(height)
        for index, card in enumerate(self._cards):
            self._grid.addWidget(card, *divmod(index, _CANDIDATES_IN_A_ROW))
        self.show()

    def _card(self, candidate: Candidate, title: list[str]) -> QWidget:
        # Enter stays with the dialog.
        button = QPushButton("\n".join(title).replace("&", "&&"), autoDefault=False)
        button.clicked.connect(partial(self._answer, candidate))
        self.buttons.append(button)
        card = QWidget()
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        column = QVBoxLayout(card)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(
            described(button, candidate.title, f"{candidate.title}: {candidate.gives}")
        )
        gives = text_label(candidate.gives, wrap=True)
        gives.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        column.addWidget(gives, 1)
        return card

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("warning_base"))
            painter.drawRoundedRect(self.rect(), 6, 6)

    def _answer(self, answer: Candidate, _checked: bool = False) -> None:
        self.answered.emit(answer)
