"""The head of the inspector: the selection's name, star and note, its sentence and its indexes."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, icon_button, paint, text_label
from episode_studio.gui.widgets.columns import MEASURES, full_name, value_text
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality

if TYPE_CHECKING:
    from episode_studio.mining.result import Result
    from episode_studio.model.pattern import Rule

_SENTENCE_SHARE = 0.24  # of the inspector's height; a longer sentence scrolls


class Summary(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._worker = state, Worker(self)
        self._name, self._room = "", 0
        self.title = text_label(role="heading")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.others = text_label(role="muted")
        self.star = icon_button("star-outline", "Star", "Star this pattern, to find it again")
        self.add_note = icon_button("note-edit-outline", "Write a note", "Write a note")
        self.note = QLineEdit(placeholderText="Your note on this pattern")
        described(self.note, "Note", "Kept in the project, and written in exports.")
        self.sentence = text_label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.indexes = {column: text_label(role="heading") for column in MEASURES}
        self._captions = {column: text_label(column, "muted") for column in MEASURES}
        self._lay_out()

        self.star.clicked.connect(self._toggle_star)
        self.add_note.clicked.connect(self._open_note)
        self.note.textEdited.connect(self._write_note)
        for signal in (state.selection_changed, state.result_changed):
            signal.connect(self._refresh)
        for signal in (state.stars_changed, state.notes_changed):
            signal.connect(self._show_marks)
        self._refresh()

    def fit_into(self, height: int) -> None:
        self._room = height
        self._fit_sentence()

    def _fit_sentence(self) -> None:
        wanted = self.sentence.heightForWidth(self.width() - 16)
        line = self.sentence.fontMetrics().lineSpacing()
        lines = max(int(self._room * _SENTENCE_SHARE / line), 2)
        self._scroller.setFixedHeight(min(max(wanted, line), lines * line + 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()
        self._fit_sentence()

    def _lay_out(self) -> None:
        head = self._head = QHBoxLayout()
        head.setSpacing(2)
        head.addWidget(self.title, 1)
        for part in (self.others, self.add_note, self.star):
            head.addWidget(part)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self.sentence)
        self._scroller.setAccessibleName("The pattern in words")
        tiles = QGridLayout()
        tiles.setHorizontalSpacing(12)
        tiles.setVerticalSpacing(0)
        for place, (column, value) in enumerate(self.indexes.items()):
            self._captions[column].setFont(paint.plot_font(self.font()))
            for row, label in enumerate((value, self._captions[column])):
                label.setToolTip(theme.plain(f"{full_name(column)}\n{MEASURES[column].meaning}"))
                tiles.addWidget(label, row, place)
        tiles.setColumnStretch(len(self.indexes), 1)
        stack = QVBoxLayout(self)
        stack.setContentsMargins(10, 3, 6, 0)
        stack.setSpacing(3)
        stack.addLayout(head)
        stack.addWidget(self._scroller)
        stack.addLayout(tiles)
        stack.addWidget(self.note)

    def _refresh(self) -> None:
        state = self._state
        if state.result is None or not state.selection:
            self._worker.cancel()
            self._show(("", {}))
            return
        self._name, others = str(state.rule or state.selection[0]), len(state.selection) - 1
        self.title.setToolTip(theme.plain(self._name))
        self.others.setText(f"and {others:,} more" if others else "")
        self._head.activate()
        self._fit_title()
        self.note.hide()
        self._show_marks()
        work = partial(_describe, state.result, state.selection[0], state.rule)
        self._worker.run(work, self._show, self._show_refusal)

    def _fit_title(self) -> None:
        self.title.setText(paint.shortened_to(self.title.width(), self._name, self.title.font()))

    def _show(self, described: tuple[str, dict[str, float]]) -> None:
        sentence, values = described
        self.sentence.setText(sentence)
        for column, label in self.indexes.items():
            value = values.get(column, math.nan)
            label.setText(value_text(column, value))
            label.setAccessibleName(f"{full_name(column)}: {label.text()}")
            for part in (label, self._captions[column]):
                part.setVisible(column != "size" and not math.isnan(value))
        self._fit_sentence()

    def _show_refusal(self, error: InputError) -> None:
        self._show((str(error), {}))

    def _show_marks(self) -> None:
        for pattern in self._state.selection[:1]:
            is_starred, note = pattern in self._state.stars, self._state.notes.get(pattern, "")
            self.star.setIcon(
                theme.icon("star", "star") if is_starred else theme.icon("star-outline")
            )
            self.star.setAccessibleName("Unstar" if is_starred else "Star")
            if note != self.note.text():
                self.note.setText(note)
            if note:
                self.note.show()

    def _toggle_star(self) -> None:
        self._state.toggle_stars(self._state.selection[:1])

    def _open_note(self) -> None:
        self.note.show()
        self.note.setFocus()

    def _write_note(self, text: str) -> None:
        self._state.set_note(self._state.selection[0], text)


def _describe(
    result: Result, pattern: Pattern, rule: Rule | None, job: Job
) -> tuple[str, dict[str, float]]:
    from episode_studio.mining.queries.asking import ask  # the miner is not loaded at start-up
    from episode_studio.mining.queries.sentences import rule_sentence, sentence

    def values_of(wanted: Pattern) -> dict[str, float]:
        node = result.find(wanted)
        return ask(result, Quality(), wanted, job).values if node is None else result.values(node)

    values = values_of(pattern)
    if rule is None:
        return sentence(result, pattern, values), values
    before = values_of(rule.pre)[result.count_name]
    own = {"conf": values[result.count_name] / before if before else math.nan}
    return rule_sentence(result, rule), values | own
