"""The controls of Q_f: thresholds, a typed condition, and maximal, closed or significant."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPushButton, QWidget

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, described, row_in, text_label
from episode_studio.gui.widgets.threshold import Threshold, histogram
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.filters.conditions import MAX_LENGTH
from episode_studio.model.columns import COLUMNS
from episode_studio.model.kinds import why_not
from episode_studio.model.settings import PAPER_QUALITY, Quality, Search

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

_INDEXES = ("conf", "coh", "conf_b")
_PAPER = {f"min_{index}": getattr(PAPER_QUALITY, f"min_{index}") for index in _INDEXES}
_SWITCHES = {
    "maximal": ("Maximal", "Of the patterns that pass, hide those that are part of a longer one."),
    "closed": ("Closed", "Hide a sequence if a longer one that holds it has the same support."),
    "significant": (
        "Only significant",
        "Keep the episodes in which every step happens more often than chance explains.",
    ),
}
_TYPING_PAUSE_MS = 500


class QualityPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._counter = Worker(self)
        self._typing_error = ""
        self._shown_where: str | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.thresholds = {index: Threshold(index, _PAPER[f"min_{index}"]) for index in _INDEXES}
        self.no_indexes = text_label(role="muted", wrap=True)
        self.joining = described(
            QComboBox(), "All or any", "Whether a pattern must meet all thresholds, or any one."
        )
        self.joining.addItems(["Meet all", "Meet any"])
        self.paper = described(
            QPushButton("Preset: " + " / ".join(f"{value:g}" for value in _PAPER.values())),
            "The paper's thresholds",
            "Set the three thresholds as the Fminevent paper does. Press again to clear them.",
        )
        self.paper.setCheckable(True)
        self.switches = {
            key: described(QCheckBox(name), name, tip) for key, (name, tip) in _SWITCHES.items()
        }
        self.condition = described(
            QLineEdit(clearButtonEnabled=True, maxLength=MAX_LENGTH + 1),
            "Condition",
            "A further condition on the table's columns, with <, <=, =, !=, >=, >, and, or, not "
            "and brackets. For example: size >= 3 and (conf > 0.8 or fr > 100)",
        )
        self.error = text_label(role="danger", wrap=True)
        self.count = text_label(role="heading", wrap=True)
        self._lay_out()
        self._connect()
        self._show_result()

    def _lay_out(self) -> None:
        column = column_in(self, spacing=4)
        for widget in (self.count, *self.thresholds.values(), self.no_indexes):
            column.addWidget(widget)
        for widgets in ((self.joining, self.paper), self.switches.values()):
            column.addLayout(row := row_in())
            for widget in widgets:
                row.addWidget(widget)
        column.addWidget(self.condition)
        column.addWidget(self.error)
        column.addStretch()

    def _connect(self) -> None:
        for index, threshold in self.thresholds.items():
            threshold.changed.connect(partial(self._set, f"min_{index}"))
        for key, switch in self.switches.items():
            switch.clicked.connect(lambda is_on, key=key: self._set(key, is_on))
        self.joining.activated.connect(lambda choice: self._set("any", choice == 1))
        self.paper.clicked.connect(self._use_paper)
        self.condition.textEdited.connect(lambda _: self._pause.start())
        self.condition.editingFinished.connect(self._apply_condition)
        self._pause.timeout.connect(self._apply_condition)
        self._state.episodes.result_changed.connect(self._show_result)
        self._state.work.quality_changed.connect(self._show_quality)
        self._state.episodes.shown_changed.connect(self._show_count)
        self._state.episodes.status_changed.connect(self._show_count)

    def _set(self, key: str, value: Any) -> None:
        self._state.work.change("quality", **{key: value})
        self._state.tab_wanted.emit("episodes")

    def _use_paper(self, is_on: bool) -> None:
        values = _PAPER if is_on else dict.fromkeys(_PAPER)
        self._state.work.change("quality", any=False, **values)
        self._state.tab_wanted.emit("episodes")

    def _apply_condition(self) -> None:
        """A condition that cannot be used is explained, and the last good one stays in force."""
        from episode_studio.mining.filters.quality import check_quality

        self._pause.stop()
        text, result = self.condition.text().strip(), self._state.episodes.result
        try:
            if text and result is not None:
                check_quality(result.resolved, Quality(where=text), rules=self._state.project.rules)
        except InputError as error:
            self._typing_error = str(error)
        else:
            self._typing_error, self._shown_where = "", text or None
            if (text or None) != self._state.project.quality.where:
                self._set("where", text or None)
        self._show_count()

    def _show_result(self) -> None:
        result = self._state.episodes.result
        self.setEnabled(result is not None)
        kind = "serial" if result is None else result.search.kind
        have = [index for index in _INDEXES if result is None or index in result.columns]
        for index, threshold in self.thresholds.items():
            threshold.setVisible(index in have)
            threshold.show_histogram(None)
        self.joining.setVisible(len(have) > 1)
        self.paper.setVisible(kind == "serial")
        self.no_indexes.setText(_unavailable_text(kind, have))
        self.no_indexes.setVisible(bool(self.no_indexes.text()))
        for key, switch in self.switches.items():
            switch.setVisible(not why_not(Search() if result is None else result.search, key))
        count = "fr" if result is None else result.count_name
        self.condition.setPlaceholderText(f"Condition: size >= 3 and {count} > 50")
        self._counter.cancel()
        if result is not None:
            self._counter.run(partial(_histograms, result, have), self._show_histograms)
        self._show_quality()
        self._show_count()

    def _show_histograms(self, histograms: dict[str, Longs]) -> None:
        for index, counts in histograms.items():
            self.thresholds[index].show_histogram(counts)

    def _show_quality(self) -> None:
        quality = self._state.project.quality
        for index, threshold in self.thresholds.items():
            threshold.show_value(getattr(quality, f"min_{index}"))
        for key, switch in self.switches.items():
            switch.setChecked(getattr(quality, key))
        self.joining.setCurrentIndex(quality.any)
        shown = (f"min_{index}" for index, each in self.thresholds.items() if not each.isHidden())
        is_paper = all(getattr(quality, key) == _PAPER[key] for key in shown)
        self.paper.setChecked(is_paper and not quality.any)
        if quality.where != self._shown_where:
            self._shown_where, self._typing_error = quality.where, ""
            self.condition.setText(quality.where or "")

    def _show_count(self) -> None:
        state, result = self._state, self._state.episodes.result
        text = "Nothing mined yet"
        if result is not None:
            text = f"{state.episodes.passing:,} of {len(result):,} pass"
        if result is not None and not result.complete and state.project.quality.maximal:
            text += ", maximal among those found"
        error = state.episodes.error
        if error and state.episodes.miner.busy:
            text, error = "Working…", ""
        self.count.setText(text)
        self.error.setText(self._typing_error or error)
        self.error.setVisible(bool(self.error.text()))


def _unavailable_text(kind: str, have: list[str]) -> str:
    lacking = ", ".join(COLUMNS[index].title.lower() for index in _INDEXES if index not in have)
    if kind == "serial":
        return lacking and f"Unavailable for this way of counting: {lacking}."
    what = "parallel episodes" if kind == "parallel" else "sequences"
    return f"Unavailable for {what}: {lacking} and the test against chance."


def _histograms(result: Result, indexes: list[str], job: Job) -> dict[str, Longs]:
    return {index: histogram(result.columns[index][result.nodes]) for index in indexes}
