"""Asks what to export, and in which format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QRadioButton,
    QWidget,
)

from episode_studio.gui.state import State
from episode_studio.gui.widgets import column_in, described
from episode_studio.saving.export import FORMATS, OCCURRENCE_FORMATS

Scope = Literal["selected", "starred", "shown"]


@dataclass(frozen=True)
class Choice:
    scope: Scope
    rules: bool = False
    occurrences: bool = False
    suffix: str = ".csv"


class ExportDialog(QDialog):
    def __init__(self, state: State, rules: bool, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        assert state.result is not None
        counts = {
            "selected": len(state.selection),
            "starred": len(state.stars),
            "shown": len(state.shown),
        }
        form = QFormLayout(self, horizontalSpacing=16)
        form.setVerticalSpacing(12)
        form.setContentsMargins(18, 16, 18, 14)
        self.setMinimumWidth(320)
        self.scopes = self._add_options(
            form,
            "Which",
            {
                "selected": (f"Selected ({counts['selected']:,})", "The patterns you selected"),
                "starred": (f"Starred ({counts['starred']:,})", "Even if no longer frequent"),
                "shown": (f"All shown ({counts['shown']:,})", "All that pass the filters"),
            },
        )
        self.contents = self._add_options(
            form,
            "What",
            {
                "patterns": ("Patterns", "A row a pattern, with its counts and indexes"),
                "rules": ("Their rules", "A row for each rule that cuts one of them in two"),
                "occurrences": ("Their occurrences", "Their events, with time, case and row"),
            },
        )
        self.format = described(QComboBox(), "Format", "The kind of file to write")
        form.addRow("Format", self.format)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

        for scope in ("selected", "starred"):
            self.scopes[scope].setEnabled(counts[scope] > 0)
        self.scopes["selected" if state.selection else "shown"].setChecked(True)
        self.contents["rules"].setEnabled(state.result.has_rules)
        self.contents["rules" if rules and state.result.has_rules else "patterns"].setChecked(True)
        self.contents["occurrences"].toggled.connect(self._list_formats)
        self._list_formats(False)

    @property
    def choice(self) -> Choice:
        scope = next(scope for scope in get_args(Scope) if self.scopes[scope].isChecked())
        rules, occurrences = (self.contents[key].isChecked() for key in ("rules", "occurrences"))
        return Choice(scope, rules, occurrences, self.format.currentData())

    def _add_options(
        self, form: QFormLayout, title: str, options: Mapping[str, tuple[str, str]]
    ) -> dict[str, QRadioButton]:
        buttons = {
            key: described(QRadioButton(text), text, tip) for key, (text, tip) in options.items()
        }
        group, column = QButtonGroup(self), column_in(spacing=5)
        for button in buttons.values():
            group.addButton(button)
            column.addWidget(button)
        form.addRow(title, column)
        return buttons

    def _list_formats(self, for_occurrences: bool) -> None:
        chosen = self.format.currentData()
        self.format.clear()
        for suffix in OCCURRENCE_FORMATS if for_occurrences else FORMATS:
            self.format.addItem(f"{FORMATS[suffix]} ({suffix})", suffix)
        self.format.setCurrentIndex(max(self.format.findData(chosen), 0))
