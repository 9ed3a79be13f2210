"""What all views of the findings have in common."""

from typing import Any

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from episode_studio.events.arrays import Longs
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in


class View(QWidget):
    """It does no work while it is hidden, and catches up when it is shown."""

    analysis = "episodes"  # whose rows are exported and copied while this view is on show

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._is_behind = True
        self.column = column_in(self, spacing=0)
        state.opened.connect(self._reset)

    def refresh(self) -> None:
        raise NotImplementedError

    def saved_view(self) -> dict[str, Any]:
        """JSON values for the project: whatever is not a setting, such as a typed search."""
        return {}

    def restore_view(self, view: dict[str, Any]) -> None:
        """Take up what `saved_view` gave; what is missing or damaged gets its default."""

    def shown_rows(self) -> Longs | None:
        """The analysis's rows that are on show, if these are fewer than it lists."""
        return None

    def chosen_rows(self) -> Longs:
        """The analysis's rows that are selected here, if it is rows that are."""
        return np.empty(0, np.int64)

    def invalidate(self) -> None:
        self._is_behind = not self.isVisible()
        if not self._is_behind:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_behind:
            self._is_behind = False
            self.refresh()

    def _reset(self) -> None:
        self.restore_view({})  # what was typed was meant for another file
        self.invalidate()


class MinedView(View):
    """A view of the mined patterns."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.episodes = state.episodes
        self.episodes.shown_changed.connect(self.invalidate)
        self.episodes.status_changed.connect(self._follow_status)

    @property
    def noun(self) -> str:
        result = self.episodes.result
        kind = (self.state.project if result is None else result).search.kind
        return "sequence" if kind == "sequences" else "episode"

    def why_no_patterns(self) -> str:
        """What to do next if the result has no patterns at all, else nothing."""
        result = self.episodes.result
        if self.state.log is None:
            return "Open a log of events to see its patterns here."
        if result is None:
            is_working = self.episodes.is_working
            return "Mining…" if is_working else "Press Mine to find the patterns in this log."
        return "" if len(result) else self.episodes.why_empty or " ".join(result.notices)

    def _follow_status(self) -> None:
        if self.episodes.result is None:
            self.invalidate()
