"""Edits the preparation of a log, and shows what would remain of it."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui.importing.banner import Banner
from episode_studio.gui.importing.checklist import Checklist
from episode_studio.gui.importing.steps_form import StepsForm
from episode_studio.gui.importing.summary import Summary, summarise
from episode_studio.gui.widgets import described, text_label
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.run.preparing import prepare

_Button = QDialogButtonBox.StandardButton


class PreparationDialog(QDialog):
    """`log` is the log as it was loaded. `preparation` holds the choice once accepted."""

    def __init__(self, log: EventLog, preparation: Preparation, parent: QWidget | None = None):
        super().__init__(parent)
        self.preparation = preparation
        self._log = log
        self._kept: defaultdict[str, set[str]] = defaultdict(set)
        self._wants_apply = False
        self._counter, self._checker = Worker(self), Worker(self)
        self._build()
        self._present(preparation)

    def accept(self) -> None:
        """Only a preparation that works is handed over, so this waits for the check."""
        self.apply_button.setFocus()  # ends the editing of a name
        if self._checker.busy:
            self._wants_apply = True
        elif self.apply_button.isEnabled():
            self.preparation = self._typed()
            super().accept()

    def done(self, result: int) -> None:
        self._counter.cancel()
        self._checker.cancel()
        super().done(result)

    def _build(self) -> None:
        self.setWindowTitle("Prepare the log")
        self.column = described(QComboBox(), "Column", "The column whose values are listed below.")
        self.column.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.column.addItems(self._log.source.column_names)
        self.column.setCurrentText(_likely_column(self._log))
        self.column.activated.connect(self._list_values)
        self.values = Checklist("Value")
        self.labels = Checklist("Event type", ticked_at_first=True, renames=True)
        self.cases = Checklist("Case")
        self._conditions = text_label(role="muted", wrap=True)
        lists = QGridLayout()
        lists.setHorizontalSpacing(18)
        lists.setVerticalSpacing(6)
        rows_heading = QHBoxLayout()
        rows_heading.setSpacing(8)
        rows_heading.addWidget(text_label("Keep rows by", "heading"))
        rows_heading.addWidget(self.column, 1)
        lists.addLayout(rows_heading, 0, 0)
        lists.addWidget(self._conditions, 1, 0)
        lists.addWidget(self.values, 2, 0)
        lists.setColumnStretch(0, 3)
        hint = "Untick to leave out. Give two the same name to merge them."
        others = [("Event types", hint, self.labels, 4)]
        if self._log.case_count > 1:
            others.append(("Cases", "Tick some to keep only those.", self.cases, 2))
        for column, (heading, hint, checklist, stretch) in enumerate(others, 1):
            lists.addWidget(text_label(heading, "heading"), 0, column)
            lists.addWidget(text_label(hint, "muted", wrap=True), 1, column)
            lists.addWidget(checklist, 2, column)
            lists.setColumnStretch(column, stretch)
        lists.setRowStretch(2, 1)
        for checklist in (self.values, self.labels, self.cases):
            checklist.model.edited.connect(self._check)
        self.steps = StepsForm(self._log)
        self.steps.edited.connect(self._check)
        self.banner = Banner()
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.addLayout(lists, 1)
        layout.addWidget(self.steps)
        layout.addWidget(self.banner)
        layout.addLayout(self._bottom())
        self.apply_button.setDefault(True)
        self.resize(1000, 660)

    def _bottom(self) -> QHBoxLayout:
        self.summary = Summary()
        buttons = QDialogButtonBox(_Button.Cancel)
        self.apply_button = buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole)
        self.clear_button = buttons.addButton(
            "Keep everything", QDialogButtonBox.ButtonRole.ResetRole
        )
        self.clear_button.setAutoDefault(False)
        self.clear_button.clicked.connect(lambda: self._present(Preparation()))
        # Or Enter would cancel whenever a disabled button hands its focus on.
        buttons.button(_Button.Cancel).setAutoDefault(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        row = QHBoxLayout()
        row.addWidget(self.summary, 1)
        row.addWidget(buttons)
        return row

    def _present(self, preparation: Preparation) -> None:
        self._kept.clear()
        for column, value in preparation.keep_rows:
            self._kept[column].add(value)
            self.column.setCurrentText(column)
        self.labels.model.new_names = dict(preparation.rename)
        self.labels.model.flipped = set(preparation.leave_out)
        self.cases.model.flipped = set(preparation.cases)
        self.steps.present(preparation)
        self._list_values()
        self._check()

    def _typed(self) -> Preparation:
        return replace(
            self.steps.typed(),
            keep_rows=tuple(
                (name, each) for name, kept in self._kept.items() for each in sorted(kept)
            ),
            leave_out=tuple(sorted(self.labels.model.flipped)),
            cases=tuple(sorted(self.cases.model.flipped)),
            rename=tuple(self.labels.model.new_names.items()),
        )

    def _list_values(self) -> None:
        column = self.column.currentText()
        self._counter.run(partial(_count, self._log, column), partial(self._fill, column))

    def _fill(self, column: str, counts: tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]) -> None:
        self.values.fill(counts[0], self._kept[column])
        self.labels.fill(counts[1], self.labels.model.flipped)
        self.cases.fill(counts[2], self.cases.model.flipped)

    def _check(self) -> None:
        conditions = [
            f"{name} is {' or '.join(sorted(kept))}" for name, kept in self._kept.items() if kept
        ]
        said = f"Only where {', and '.join(conditions)}"
        said = said if conditions else "Tick values to keep only their rows."
        self._conditions.setText(said if len(said) < 120 else f"{said[:120]}…")
        self._wants_apply = False
        self.apply_button.setEnabled(True)
        self._checker.run(
            partial(_remainder, self._log, self._typed()), self._show_remainder, self._show_error
        )

    def _show_remainder(self, remainder: tuple[str, str]) -> None:
        self.banner.hide()
        self.summary.say(*remainder)
        if self._wants_apply:
            self.accept()

    def _show_error(self, error: InputError) -> None:
        self.apply_button.setEnabled(False)
        self.banner.say(str(error))


def _likely_column(log: EventLog) -> str:
    """The column by which rows are most often kept: raised or cleared, started or completed."""
    names = log.source.column_names
    likely = [name for name in names if re.search("(?i)state|status|lifecycle|level", name)]
    others = [name for name in names if name not in log.source.files[0].time_columns]
    return next(iter(likely + others), "")


def _count(
    log: EventLog, column: str, _job: Job
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The events of each value in the column, of each label and of each case."""
    cells = log.source.column(column).gather(log.rows).alias("name")
    values = cells.value_counts().sort("count", "name", descending=[True, False])
    labels = pl.DataFrame({"name": log.label_names, "count": log.label_counts})
    return values, labels, pl.DataFrame({"name": log.case_names, "count": np.diff(log.case_starts)})


def _remainder(log: EventLog, preparation: Preparation, job: Job) -> tuple[str, str]:
    left = prepare(log, preparation, job)
    dropped = f" ({len(log) - len(left):,} dropped)" if len(left) < len(log) else ""
    return summarise(left, dropped)
