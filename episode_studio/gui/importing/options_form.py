"""The import dialog's controls: every guess about one file, open to change."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QSpinBox,
    QWidget,
)

from episode_studio.gui.importing.pickers import Choice, RolePicker, role_label
from episode_studio.gui.widgets import described, text_label
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import FilePreview
from episode_studio.reading.roles.choosing import ROLES
from episode_studio.reading.times.interpreting import TIME_FORMATS

_UNITS = {
    "ns": "Nanoseconds",
    "us": "Microseconds",
    "ms": "Milliseconds",
    "s": "Seconds",
    "min": "Minutes",
    "h": "Hours",
    "d": "Days",
}
_TIES = {"simultaneous": "Simultaneous", "row-order": "Row order"}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Spaces"}
_ENCODINGS = ("UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "cp932", "GB18030")


class OptionsForm(QWidget):
    changed = Signal(object)  # the new ReadOptions

    def __init__(self) -> None:
        super().__init__()
        self._given = self._resolved = ReadOptions()
        self.roles = {role: RolePicker(role) for role in ROLES}
        self.time_format = Choice(
            "Written as",
            "Choose how times are written, or type a pattern such as %d/%m/%Y %H:%M.",
            editable=True,
        )
        self.time_unit = Choice("Unit", "What numeric times count, so that you can type 30s or 2h.")
        self.ties = Choice(
            "Equal times", "Whether a later row with the same time follows an earlier one."
        )
        self.sheet = Choice("Sheet", "The sheet of the workbook that holds the log.")
        self.delimiter = Choice("Separator", "What lies between the cells of a row.", editable=True)
        self.encoding = Choice(
            "Encoding", "Change this if accented letters look wrong.", editable=True
        )
        self.header_row = described(
            QSpinBox(prefix="Row ", maximum=10_000),
            "Header",
            "The row that names the columns. Rows above it are passed over.",
        )
        self.header_row.setSpecialValueText("None")
        self.header_row.setKeyboardTracking(False)
        self._meaning = text_label(role="muted", wrap=True)
        self._file_heading = _heading("File", 10)
        self._form = QFormLayout(self, verticalSpacing=6)
        self._form.setContentsMargins(0, 0, 4, 0)
        self._form.addRow(_heading("Columns", 0))
        for role, picker in self.roles.items():
            self._form.addRow(role_label(role, self.ties.sizeHint().height()), picker)
            picker.chosen.connect(partial(self._change_role, role))
        self._form.addRow(_heading("Times", 10))
        self._add(self.time_format, "time_format", self._change)
        self._form.addRow(self._meaning)
        self._add(self.time_unit, "time_unit", self._change)
        self._add(self.ties, "ties", self._change)
        self._form.addRow(self._file_heading)
        for field in ("sheet", "delimiter", "encoding"):
            self._add(getattr(self, field), field, self._change_layout)
        self._form.addRow("Header", self.header_row)
        self.header_row.valueChanged.connect(partial(self._change_layout, "header_row"))

    def present(self, given: ReadOptions, preview: FilePreview) -> None:
        table, clock = preview.table, preview.clock
        found = table.found if table else ReadOptions()
        self._given = given
        self._resolved = preview.draft.options if preview.draft else given
        for role, picker in self.roles.items():
            picker.offer(table.frame.columns if table else (), getattr(self._resolved, role))
            picker.setEnabled(table is not None)
        self.time_format.offer({None: "Automatic", **TIME_FORMATS}, given.time_format)
        self._meaning.setText(f"Read as {preview.time_meaning}")
        guessed_unit = None if given.time_unit or not clock else clock.unit
        self.time_unit.offer(
            _UNITS if guessed_unit else {None: "Not known", **_UNITS},
            given.time_unit or guessed_unit,
        )
        self.ties.offer(_TIES, given.ties or found.ties or "simultaneous")
        self.sheet.offer(
            {name: name for name in table.sheets} if table else {}, next(iter(found.sheet), None)
        )
        self.delimiter.offer(_DELIMITERS, given.delimiter or found.delimiter)
        encoding = given.encoding or found.encoding or "UTF-8"
        encoding = (
            encoding.upper().removesuffix("-SIG")
            if encoding.lower().startswith("utf")
            else encoding
        )
        self.encoding.offer({name: name for name in _ENCODINGS}, encoding)
        self.header_row.blockSignals(True)
        self.header_row.setValue((found if given.header_row is None else given).header_row or 0)
        self.header_row.blockSignals(False)
        # A file that could not be read keeps the controls that might help.
        is_text = table is None or not (table.sheets or table.format_name == "Parquet")
        shown = {
            self._meaning: bool(preview.time_meaning),
            self.time_unit: preview.time_meaning.startswith("numbers") or bool(given.time_unit),
            self.sheet: bool(found.sheet),
            self.delimiter: table is None or found.delimiter is not None,
            self.encoding: is_text,
            self.header_row: table is None or found.header_row is not None,
            self._file_heading: is_text or bool(found.sheet),
        }
        for control, is_shown in shown.items():
            self._form.setRowVisible(control, is_shown)
        for control in (self.time_format, self.ties):
            control.setEnabled(bool(self._resolved.time))

    def _add(self, box: Choice, field: str, change: Callable[[str, Any], None]) -> None:
        self._form.addRow(box.accessibleName(), box)
        box.chosen.connect(partial(change, field))

    def _change(self, field: str, value: Any) -> None:
        self._announce(replace(self._given, **{field: value}))

    def _change_layout(self, field: str, value: Any) -> None:
        """Other cells mean other columns, so their roles are guessed afresh."""
        given = self._given
        kept = ReadOptions(ties=given.ties, encoding=given.encoding, sheet=given.sheet)
        if field != "sheet":
            kept = replace(kept, delimiter=given.delimiter, header_row=given.header_row)
        self._announce(replace(kept, **{field: (value,) if field == "sheet" else value}))

    def _change_role(self, role: str, names: tuple[str, ...]) -> None:
        """The other roles stay as they are shown, unless this one takes their column."""
        fields: dict[str, Any] = {}
        for each in ROLES:
            shown = getattr(self._resolved, each)
            fields[each] = names if each == role else tuple(n for n in shown if n not in names)
            if each != "event":
                fields[f"no_{each}"] = not (names if each == role else shown)
        if fields["time"] != self._resolved.time:
            fields |= {"time_format": None, "time_unit": None}
        self._announce(replace(self._given, **fields))

    def _announce(self, options: ReadOptions) -> None:
        self._given = options
        self.changed.emit(options)


def _heading(text: str, space_above: int) -> QWidget:
    label = text_label(text, "heading")
    label.setContentsMargins(0, space_above, 0, 0)
    label.setIndent(0)
    return label
