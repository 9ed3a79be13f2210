"""The preparing steps that are typed or ticked, below the lists of the preparation dialog."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.gui.widgets import described, text_label


class StepsForm(QWidget):
    """Each control is kept under the name of its field in `Preparation`."""

    edited = Signal()

    def __init__(self, log: EventLog) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit] = {}
        self.patterns: dict[str, QPlainTextEdit] = {}
        self.switches: dict[str, QCheckBox] = {}
        self._gap = "such as 30s" if log.clock.unit else "such as 5"
        row = QHBoxLayout(self)
        row.setSpacing(18)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(self._time_steps(log), 3)
        row.addLayout(self._event_steps(log), 3)
        row.addLayout(self._case_steps(), 4)

    def present(self, preparation: Preparation) -> None:
        self.blockSignals(True)
        for name, field in self.fields.items():
            field.setText(getattr(preparation, name) or "")
        for name, lines in self.patterns.items():
            lines.setPlainText("\n".join(getattr(preparation, name)))
        for name, box in self.switches.items():
            box.setChecked(getattr(preparation, name))
            box.setEnabled(box.isEnabled() or box.isChecked())
        self.blockSignals(False)

    def typed(self) -> Preparation:
        steps: dict[str, Any] = {name: box.isChecked() for name, box in self.switches.items()}
        steps |= {name: field.text().strip() or None for name, field in self.fields.items()}
        for name, lines in self.patterns.items():
            steps[name] = tuple(filter(None, map(str.strip, lines.toPlainText().split("\n"))))
        return Preparation(**steps)

    def _time_steps(self, log: EventLog) -> QFormLayout:
        clock = log.clock
        example = "such as 2026-01-31 or 2026-01-31 14:30 (UTC)" if clock.is_date else "as a number"
        if clock.lacks:
            example = f"such as {clock.time_text(log.time_range[0])}"
        form = _form("Time")
        self._add_field(form, "start", "From", "the start", f"The first time to keep, {example}.")
        self._add_field(form, "end", "To", "the end", f"The last time to keep, {example}.")
        tip = "Start a new case after a longer pause than this."
        self._add_field(form, "split_at", "Split cases at", f"a pause {self._gap}", tip)
        return form

    def _event_steps(self, log: EventLog) -> QFormLayout:
        form = _form("Events")
        tip = "Drop an event that comes this soon after the previous one of its type and case."
        self._add_field(form, "collapse", "Collapse repeats within", self._gap, tip)
        tip = "Add an event “A (end)” at the end of each A. The log has to be read with lengths."
        self._add_switch(form, "ends_as_events", "Add the ends as events", tip)
        self.switches["ends_as_events"].setEnabled(log.ends is not None)
        tip = "Keep only the events that no motif of the summary holds."
        self._add_switch(form, "residue", "Keep only the summary's residue", tip)
        return form

    def _case_steps(self) -> QFormLayout:
        form = _form("Cases by what happens in them")
        for name, title, tip in (
            ("keep_cases_with", "Keep those with", "A case stays if it has all of these."),
            ("leave_out_cases_with", "Leave out those with", "A case goes if it has any of these."),
        ):
            lines = QPlainTextEdit(tabChangesFocus=True, placeholderText="a label, or A -> B")
            lines.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 16)
            lines.textChanged.connect(self.edited)
            self.patterns[name] = described(lines, title, f"A label or pattern a line. {tip}")
            form.addRow(title, lines)
        tip = "The largest gap between the steps of these patterns."
        self._add_field(form, "pattern_gap", "Pattern gap", "any", tip)
        return form

    def _add_field(self, form: QFormLayout, name: str, title: str, hint: str, tip: str) -> None:
        self.fields[name] = described(QLineEdit(placeholderText=hint), title, tip)
        self.fields[name].textEdited.connect(self.edited)
        form.addRow(title, self.fields[name])

    def _add_switch(self, form: QFormLayout, name: str, title: str, tip: str) -> None:
        self.switches[name] = described(QCheckBox(title), title, tip)
        self.switches[name].clicked.connect(self.edited)
        form.addRow(self.switches[name])


def _form(heading: str) -> QFormLayout:
    form = QFormLayout(verticalSpacing=6)
    form.addRow(text_label(heading, "heading"))
    return form
