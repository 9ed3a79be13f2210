"""The strip above the results: what they are, and whether they can be taken as they stand."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from episode_studio.drawing.titles import shortened
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, row_in, set_role, text_label
from episode_studio.gui.widgets.progress import Progress
from episode_studio.model.settings import SIGNIFICANCE_LEVEL
from episode_studio.wording import counted

_ICONS = {
    "info": ("information-outline", "muted"),
    "warning": ("alert-outline", "warning"),
    "danger": ("alert-circle-outline", "danger"),
}
_LONGEST_TEXT = 600
_REASON = re.compile(r"(Suggested \w+ = \S+) \([^)]*\)")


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
        self._is_on_mining = True
        self._mark = text_label()
        self.text = text_label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.button = QPushButton("Mine")
        # Or the table below would jump whenever the button or a second line comes or goes.
        two_lines = self.fontMetrics().size(0, "\n").height()
        self.text.setMinimumHeight(max(self.button.sizeHint().height(), two_lines))
        self.button.clicked.connect(self._accept)
        soon = QTimer(self, singleShot=True, interval=0)  # a worker is idle before it delivers
        soon.timeout.connect(self._refresh)
        state.episodes.status_changed.connect(soon.start)
        miner = state.episodes.miner
        self.progress = Progress(miner, miner.stop, "Stop, and keep what was found")
        row = row_in(self, margins=(10, 3, 8, 3))
        row.addWidget(self._mark)
        row.addWidget(self.text, 1)
        row.addWidget(self.button)
        row.addWidget(self.progress)
        changes = state.episodes.result_changed, state.work.search_changed, theme.signals.changed
        for signal in changes:
            signal.connect(self._refresh)
        self._notice = _notice_for(state)

    def set_on_mining(self, is_on: bool) -> None:
        """On the other tabs it appears only while the log is not as the user asked for it."""
        if is_on != self._is_on_mining:
            self._is_on_mining = is_on
            self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _refresh(self) -> None:
        prepared = self._state.prepared
        self.setVisible(self._is_on_mining or (prepared.is_behind and not prepared.worker.busy))
        notice = self._notice = _notice_for(self._state)
        set_role(self, notice.level)
        self._mark.setPixmap(theme.icon(*_ICONS[notice.level]).pixmap(18, 18))
        self.button.setText(notice.offer)
        described(self.button, notice.offer or "Mine", "Do what this line suggests")
        self.button.setVisible(notice.accept is not None and not self._state.episodes.is_working)
        self._fit()

    def _fit(self) -> None:
        """The reasons for suggestions go to the tooltip, rather than take a row from the table."""
        text = whole = self._notice.text
        room = self.width() - 50 - self.button.sizeHint().width() * bool(self._notice.accept)
        if self.fontMetrics().horizontalAdvance(whole) > room:
            text = shortened(_REASON.sub(r"\1", whole), _LONGEST_TEXT)
        self.text.setText(text)
        self.text.setToolTip(theme.plain("" if text == whole else whole))

    def _accept(self) -> None:
        if self._notice.accept is not None:
            self._notice.accept()


def _notice_for(state: State) -> _Notice:
    episodes, result = state.episodes, state.episodes.result
    if failure := state.prepared.failure or episodes.failure:
        earlier = " The results below are from the earlier settings." if episodes.is_stale else ""
        return _Notice("danger", failure + earlier)
    if result is None:
        if episodes.is_working:
            return _Notice("info", "Looking for patterns…")
        return _Notice("info", "Nothing has been mined yet.", "Mine", episodes.mine)
    if episodes.is_stale and episodes.is_working:
        return _Notice("warning", "Mining again. The results below are from the earlier settings.")
    if episodes.is_stale:
        text = "Out of date: these results are from the earlier settings."
        return _Notice("warning", text, "Mine again", episodes.mine)
    said = " ".join(result.notices)
    if not result.complete:
        return _Notice("warning", said)
    if len(result) == 0:
        return _Notice("warning", said, "Suggest settings", episodes.suggest)
    noun = "sequence" if result.search.kind == "sequences" else "episode"
    found = counted(len(result), f"frequent {noun}")
    level = "info"
    if episodes.has_chance:
        beating = int((result.columns["p"][result.nodes] <= SIGNIFICANCE_LEVEL).sum())
        verb = "beats" if beating == 1 else "beat"
        found += f"; {beating:,} {verb} chance" if beating else ", but none beats chance"
        level = "info" if beating else "warning"
    offer = ("Compare with chance", episodes.add_chance) if episodes.lacks_chance else ()
    return _Notice(level, f"{found}. {said}".strip(), *offer)
