"""The head of the inspector: the selection's name, star and note, its sentence and its numbers."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QSizePolicy, QWidget

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, described, icon_button, paint, row_in, text_label
from episode_studio.gui.widgets.tiles import Tiles
from episode_studio.model.pattern import Pattern

_SENTENCE_SHARE = 0.24  # of the inspector's height; a longer sentence scrolls


class Heading(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._work, self._selection = state.work, state.selection
        self._title, self._room = "", 0
        self.title = text_label(role="heading")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.others = text_label(role="muted")
        self.star = icon_button("star-outline", "Star", "Star this pattern, to find it again")
        self.annotate = icon_button("note-edit-outline", "Write a note", "Name it, or write a note")
        self.name = QLineEdit(placeholderText="A name")
        described(self.name, "Name", "Stands before the pattern in tables and reports.")
        self.note = QLineEdit(placeholderText="Your note on this pattern")
        described(self.note, "Note", "Kept in the project, and written in exports.")
        self.sentence = text_label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.tiles = Tiles()
        self._lay_out()

        self.star.clicked.connect(self._toggle_star)
        self.annotate.clicked.connect(self._open_note)
        self.name.textEdited.connect(partial(self._write, "names"))
        self.note.textEdited.connect(partial(self._write, "notes"))
        self._selection.changed.connect(self._texts.hide)
        self._selection.located.connect(self._refresh)
        state.work.marks_changed.connect(self._show_marks)
        self._refresh()

    def fit_into(self, height: int) -> None:
        self._room = height
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    @property
    def _pattern(self) -> Pattern | None:
        return next(iter(self._selection.patterns[:1]), None)

    def _fit(self) -> None:
        self.title.setText(paint.title_within(self.title.width(), self._title, self.title.font()))
        wanted = self.sentence.heightForWidth(self.width() - 16)
        line = self.sentence.fontMetrics().lineSpacing()
        lines = max(int(self._room * _SENTENCE_SHARE / line), 2)
        self._scroller.setFixedHeight(min(max(wanted, line), lines * line + 1))

    def _lay_out(self) -> None:
        head = self._head = row_in(spacing=2)
        head.addWidget(self.title, 1)
        for part in (self.others, self.annotate, self.star):
            head.addWidget(part)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self.sentence)
        self._scroller.setAccessibleName("The pattern in words")
        self._texts = QWidget()
        texts = row_in(self._texts, spacing=4)
        texts.addWidget(self.name, 1)
        texts.addWidget(self.note, 2)
        stack = column_in(self, spacing=3, margins=(10, 3, 6, 0))
        stack.addLayout(head)
        for widget in (self._scroller, self.tiles, self._texts):
            stack.addWidget(widget)

    def _refresh(self) -> None:
        selection, item = self._selection, self._selection.first
        others = max(len(selection.patterns), len(selection.items)) - 1
        self._title = str(selection.rule or self._pattern or "") if item is None else item.name
        self.title.setToolTip(theme.plain(self._title))
        self.others.setText(f"and {others:,} more" if others > 0 else "")
        self._show_marks()
        # The earlier words stay while the new are on their way, or the pages below would jump.
        if item is not None or selection.failure or not selection:
            self.sentence.setText(selection.failure if item is None else item.sentence)
            self.tiles.show_values({} if item is None else item.values)
        self._head.activate()
        self._fit()

    def _show_marks(self) -> None:
        marks, pattern = self._work.project.marks, self._pattern
        for button in (self.star, self.annotate):
            button.setVisible(pattern is not None)
        if pattern is None:
            return
        is_starred = pattern in marks.stars
        self.star.setIcon(theme.icon("star", "star") if is_starred else theme.icon("star-outline"))
        self.star.setAccessibleName("Unstar" if is_starred else "Star")
        for field, texts in ((self.name, marks.names), (self.note, marks.notes)):
            if (text := texts.get(pattern, "")) != field.text():
                field.setText(text)
            if text:
                self._texts.show()

    def _toggle_star(self) -> None:
        self._work.toggle_stars(self._selection.patterns[:1])

    def _open_note(self) -> None:
        self._texts.show()
        self.note.setFocus()

    def _write(self, kind: Literal["notes", "names"], text: str) -> None:
        if self._pattern is not None:
            self._work.write(kind, self._pattern, text)
