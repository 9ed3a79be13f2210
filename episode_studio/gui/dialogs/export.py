"""Asks what to export, and in which format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from episode_studio.gui.dialogs.prompts import dialog_buttons, form_in
from episode_studio.gui.widgets import column_in, described
from episode_studio.model.settings import Heading
from episode_studio.run.running import Run
from episode_studio.run.tables import tables_of
from episode_studio.saving.export import FORMATS, TABLE_FORMATS

Scope = Literal["selected", "starred", "shown"]

ROWS, RULES = "rows", "rules"  # the contents that are no named table
_TABLE_TIPS = {
    "occurrences": "Their events, with time, case and row",
    "features": "A row for each case, and a column of counts for each of them",
    "exceptions": "Where a rule's beginning occurred, and the rest did not follow",
}


@dataclass(frozen=True)
class Choice:
    scope: Scope
    content: str = ROWS
    suffix: str = ".csv"


class ExportDialog(QDialog):
    def __init__(
        self, run: Run, counts: Mapping[Scope, int], heading: Heading, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        form = self._form = form_in(self)
        self.setMinimumWidth(380)
        self.scopes = self._add_options(
            "Which",
            {
                "selected": (f"Selected ({counts['selected']:,})", "The rows that you selected"),
                "starred": (f"Starred ({counts['starred']:,})", "Even if no longer found"),
                "shown": (f"All shown ({counts['shown']:,})", "All that pass the filters"),
            },
        )
        contents = {ROWS: (run.findings.noun.capitalize(), "The table, with all its columns")}
        if run.name == "episodes" and run.project.search.kind != "parallel":
            contents[RULES] = ("Their rules", "A row for each rule that cuts one of them in two")
        is_of_patterns = not len(run.findings) or run.findings.pattern(0) is not None
        for name, table in (tables_of(run) if is_of_patterns else run.findings.tables()).items():
            contents[name] = (table.title, _TABLE_TIPS.get(name, table.title))
        self.contents = self._add_options("What", contents)
        self.format = described(QComboBox(), "Format", "The kind of file to write")
        self.title = described(QLineEdit(heading.title), "Title", "Heads the report")
        self.conclusion = QPlainTextEdit(heading.conclusion, tabChangesFocus=True)
        described(self.conclusion, "Conclusion", "Opens the report, in your own words")
        self.conclusion.setFixedHeight(90)
        form.addRow("Format", self.format)
        form.addRow("Title", self.title)
        form.addRow("Conclusion", self.conclusion)
        form.addRow(dialog_buttons(self, "Export…"))

        for scope in ("selected", "starred"):
            self.scopes[scope].setEnabled(counts[scope] > 0)
        # A row that was selected to be looked at is seldom all that is wanted.
        self.scopes["selected" if counts["selected"] > 1 else "shown"].setChecked(True)
        self.contents[ROWS].setChecked(True)
        self.format.currentIndexChanged.connect(self._offer_heading)
        for button in self.contents.values():
            button.clicked.connect(self._list_formats)
        self._is_mined = run.name in ("episodes", "rules")
        self._list_formats()

    @property
    def choice(self) -> Choice:
        scope = next(scope for scope in get_args(Scope) if self.scopes[scope].isChecked())
        content = next(key for key, button in self.contents.items() if button.isChecked())
        return Choice(scope, content, self.format.currentData())

    @property
    def heading(self) -> Heading:
        return Heading(self.title.text().strip(), self.conclusion.toPlainText().strip())

    def _add_options(
        self, title: str, options: Mapping[str, tuple[str, str]]
    ) -> dict[str, QRadioButton]:
        buttons = {
            key: described(QRadioButton(text), text, tip) for key, (text, tip) in options.items()
        }
        group, column = QButtonGroup(self), column_in(spacing=5, margins=(0, 3, 0, 8))
        for button in buttons.values():
            group.addButton(button)
            column.addWidget(button)
        self._form.addRow(title, column)
        return buttons

    def _list_formats(self) -> None:
        chosen = self.choice
        self.format.clear()
        for suffix in FORMATS if chosen.content in (ROWS, RULES) else TABLE_FORMATS:
            if suffix != ".txt" or self._is_mined:
                self.format.addItem(f"{FORMATS[suffix]} ({suffix})", suffix)
        self.format.setCurrentIndex(max(self.format.findData(chosen.suffix), 0))

    def _offer_heading(self) -> None:
        for field in (self.title, self.conclusion):
            self._form.setRowVisible(field, self.format.currentData() == ".html")
        self.adjustSize()
