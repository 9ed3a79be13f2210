"""The three choices of the case mode: by what, from where, and in which order."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from episode_studio.drawing.titles import shortened
from episode_studio.events.log import EventLog
from episode_studio.gui.state import State
from episode_studio.gui.timeline.cases.navigator import CaseNavigator
from episode_studio.gui.timeline.cases.sorting import Sort
from episode_studio.gui.widgets import described, row_in

SORTS: dict[Sort, str] = {
    "variant": "Group by variant",
    "events": "Group by length",
    "pattern": "Group by selected pattern",
    "duration": "Sort by duration",
    "start": "Sort by start",
    "unexplained": "Sort by unexplained share",
    "name": "Sort by name",
}
_LONGEST_ENTRY = 60


class CaseControls(QWidget):
    def __init__(self, state: State, navigator: CaseNavigator) -> None:
        super().__init__()
        self._state, self._navigator = state, navigator
        self._log: EventLog | None = None
        self._anchors: list[str | None] = []
        self._sorts: list[tuple[Sort, str | None]] = []
        self.scale = _box("Scale", "Place each event one step after the last, or at its time.", 7)
        self.scale.addItems(["By order", "By time"])
        self.anchor = _box(
            "Alignment", "Line the cases up on their start, or on a first event of one type.", 13
        )
        tip = "A variant is the same events in the same order. Of a column, the first value counts."
        self.sort = _box("Order of the cases", tip, 18)
        row = row_in(self, spacing=3)
        for box in (self.scale, self.anchor, self.sort):
            row.addWidget(box, box.minimumContentsLength())
            box.activated.connect(partial(self._take, box))
        navigator.choice_changed.connect(self._follow)
        state.log_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if (log := self._state.log) is None or not self.isVisible():  # the labels may be thousands
            return
        if log is not self._log:
            self._log = log
            self._offer(log)
        choice = self._navigator.in_force
        self.scale.setCurrentIndex(choice.by_time)
        self.anchor.setCurrentIndex(self._anchors.index(choice.anchor))
        column = choice.column if choice.sort == "column" else None
        self.sort.setCurrentIndex(self._sorts.index((choice.sort, column)))

    def _offer(self, log: EventLog) -> None:
        labels = [log.label_names[label] for label in log.labels_by_count]
        columns = log.source.column_names
        self._anchors = [None, *labels]
        self._sorts = [(sort, None) for sort in SORTS]
        self._sorts += [("column", column) for column in columns]
        _fill(self.anchor, ["From the start", *(f"From {label}" for label in labels)])
        _fill(self.sort, [*SORTS.values(), *(f"Group by “{column}”" for column in columns)])

    def _take(self, box: QComboBox, index: int) -> None:
        choice = self._navigator.choice
        if box is self.scale:
            choice = replace(choice, by_time=bool(index))
        elif box is self.anchor:
            choice = replace(choice, anchor=self._anchors[index])
        else:
            choice = replace(choice, sort=self._sorts[index][0], column=self._sorts[index][1])
        self._navigator.choose(choice)


def _box(name: str, tip: str, letters: int) -> QComboBox:
    box = QComboBox(maxVisibleItems=16, minimumContentsLength=letters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    box.setMinimumWidth(70)
    box.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
    return described(box, name, tip)


def _fill(box: QComboBox, texts: list[str]) -> None:
    """The list is as wide as its entries, however narrow the box."""
    texts = [shortened(text, _LONGEST_ENTRY) for text in texts]
    box.clear()
    box.addItems(texts)
    box.view().setMinimumWidth(box.fontMetrics().horizontalAdvance(max(texts, key=len)) + 40)
