"""What the views of a result have in common: their frame, and what they say when it is missing."""

from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, icon_button, row_in
from episode_studio.gui.widgets.paint import draw_text


class ResultView(QWidget):
    """A view that does no work while its tab is hidden, and catches up when it is shown."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._is_behind = True
        self._loaded = state.loaded
        self.column = column_in(self, spacing=0)
        state.log_changed.connect(self._log_changed)
        state.shown_changed.connect(self.invalidate)
        state.miner.busy_changed.connect(self._mining_changed)

    def refresh(self) -> None:
        raise NotImplementedError

    def restore_view(self, view: dict[str, Any]) -> None:
        """Take up what `saved_view` gave; what is missing or damaged gets its default."""
        raise NotImplementedError

    def invalidate(self) -> None:
        self._is_behind = not self.isVisible()
        if not self._is_behind:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_behind:
            self._is_behind = False
            self.refresh()

    def _log_changed(self) -> None:
        if self._loaded is not self.state.loaded:  # what was typed was meant for another file
            self._loaded = self.state.loaded
            self.restore_view({})

    def _mining_changed(self) -> None:
        if self.state.result is None:
            self.invalidate()


def bar(*widgets: QWidget) -> QWidget:
    """Controls in a row."""
    strip = QWidget()
    row = row_in(strip, margins=(8, 4, 8, 4))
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


def toggle_button(icon: str, name: str, tip: str) -> QToolButton:
    button = icon_button(icon, name, tip)
    button.setCheckable(True)
    return button


def noun(state: State) -> str:
    kind = (state.search if state.result is None else state.result.search).kind
    return "sequence" if kind == "sequences" else "episode"


def why_no_patterns(state: State) -> str:
    """What to do next if the result has no patterns at all, else nothing."""
    if state.log is None:
        return "Open a log of events to see its patterns here."
    if state.result is None:
        return "Mining…" if state.miner.busy else "Press Mine to find the patterns in this log."
    if not len(state.result.nodes):
        return " ".join(state.result.notices) or "Nothing is frequent. Lower the minimum count."
    return ""


def pass_text(state: State) -> str:
    """Such as `12 of 1,208 pass`."""
    if state.result is None:
        return ""
    return f"{len(state.passing):,} of {len(state.result.nodes):,} pass"
