"""The strip above the results: what they are, and whether they can be taken as they stand."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, row_in, set_role, text_label
from episode_studio.gui.widgets.progress import Progress

_ICONS = {
    "info": ("information-outline", "muted"),
    "warning": ("alert-outline", "warning"),
    "danger": ("alert-circle-outline", "danger"),
}
_LONGEST_TEXT = 600


@dataclass(frozen=True)
class _Notice:
    level: str  # a key of _ICONS
    text: str
    offer: str = ""
    accept: Callable[[], None] | None = None


class NoticeBar(QFrame):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setObjectName("notices")
        self._state = state
        self._mark = text_label()
        self.text = text_label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text.setMinimumHeight(26)
        self.button = QPushButton()
        self.button.clicked.connect(self._accept)
        soon = QTimer(self, singleShot=True, interval=0)  # a worker is idle before it delivers
        soon.timeout.connect(self._refresh)
        state.miner.busy_changed.connect(lambda _: soon.start())
        self.progress = Progress(state.miner, state.miner.stop, "Stop, and keep what was found")
        row = row_in(self, margins=(10, 3, 8, 3))
        row.addWidget(self._mark)
        row.addWidget(self.text, 1)
        row.addWidget(self.button)
        row.addWidget(self.progress)
        for signal in (
            state.search_changed,
            state.failure_changed,
            theme.signals.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        notice = self._notice = _notice_for(self._state)
        set_role(self, notice.level)
        self._mark.setPixmap(theme.icon(*_ICONS[notice.level]).pixmap(18, 18))
        is_long = len(notice.text) > _LONGEST_TEXT
        self.text.setText(notice.text[:_LONGEST_TEXT] + "…" if is_long else notice.text)
        self.text.setToolTip(theme.plain(notice.text if is_long else ""))
        self.button.setText(notice.offer)
        described(self.button, notice.offer or "Mine", "Do what this line suggests")
        self.button.setVisible(notice.accept is not None and not self._state.is_working)

    def _accept(self) -> None:
        if self._notice.accept is not None:
            self._notice.accept()


def _notice_for(state: State) -> _Notice:
    result = state.result
    if state.failure:
        earlier = " The results below are from the earlier settings." if state.is_stale else ""
        return _Notice("danger", state.failure + earlier)
    if result is None:
        if state.is_working:
            return _Notice("info", "Looking for patterns…")
        return _Notice("info", "Nothing has been mined yet.", "Mine", state.mine)
    if state.is_stale and state.is_working:
        return _Notice("warning", "Mining again. The results below are from the earlier settings.")
    if state.is_stale:
        text = "Out of date: these results are from the earlier settings."
        return _Notice("warning", text, "Mine again", state.mine)
    said = " ".join(result.notices)
    if not result.complete:
        return _Notice("warning", said)
    if len(result.nodes) == 0:
        return _Notice("warning", said, "Suggest settings", state.suggest)
    noun = "sequence" if result.search.kind == "sequences" else "episode"
    found = f"{len(result.nodes):,} frequent {noun}{'s' * (len(result.nodes) != 1)}. {said}".strip()
    if state.lacks_chance:
        return _Notice("info", found, "Compare with chance", state.add_chance)
    return _Notice("info", found)
