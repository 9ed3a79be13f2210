"""The import dialog's controls: every guess about one file, open to change."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from episode_studio.gui.importing.pickers import Choice, NamePicker, role_label
from episode_studio.gui.widgets import described, text_label
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.preview import FilePreview
from episode_studio.reading.times.interpreting import TIME_FORMATS

_ROLES = {  # the tooltip, and the choice of no column
    "time": ("The column that says when each event happened.", "None: row order"),
    "event": ("The column that says what happened.", None),
    "case": ("The machine, patient or visit. No pattern crosses cases.", "None: one stream"),
}
_LENGTHS = {
    None: "None",
    "end_time": "Until an end time",
    "duration": "From a duration",
    "state": "From start and end rows",
}
_SWITCHES = {
    "templates": "Label each message by its text with numbers, ids and addresses masked.",
    "case_per_file": "Keep the files apart, as for recordings that each have their own clock.",
    "case_per_restart": "Start a new case wherever the clock starts again.",
}
_UNITS = {
    "ns": "Nanoseconds",
    "us": "Microseconds",
    "ms": "Milliseconds",
    "s": "Seconds",
    "min": "Minutes",
    "h": "Hours",
    "d": "Days",
}
_ZONES = ("UTC", "Europe/London", "Europe/Berlin", "America/New_York", "Asia/Shanghai")
_TIES = {"simultaneous": "Simultaneous", "row-order": "Row order"}
_LAYOUTS = {
    "rows": "A row for each event",
    "lines": "A sequence on each line",
    "wide": "A row for each case",
    "log": "A program's log",
}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Spaces"}
_ENCODINGS = ("UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "cp932", "GB18030")


class OptionsForm(QWidget):
    changed = Signal(object)  # the new ReadOptions

    def __init__(self, file_count: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._file_count = file_count
        self._given = self._resolved = ReadOptions()
        self._columns: list[str] = []
        self._length_role: str | None = None
        self._form = QFormLayout(self, verticalSpacing=5)
        self._form.setContentsMargins(0, 0, 4, 0)
        self._add_columns()
        self._add_times()
        self._add_file()

    def present(self, given: ReadOptions, preview: FilePreview) -> None:
        self._given = given
        self._resolved = preview.draft.options if preview.draft else given
        self._columns = preview.table.frame.columns if preview.table else []
        self._present_columns(preview)
        self._present_times(preview)
        self._present_file(preview)

    def _add_columns(self) -> None:
        self.roles = {role: NamePicker(f"{role.title()} column", *_ROLES[role]) for role in ROLES}
        self.switches = {}
        for field, tip in _SWITCHES.items():
            name = field.replace("_", " ").capitalize()
            self.switches[field] = described(QCheckBox(name), name, tip)
            self.switches[field].clicked.connect(partial(self._switch, field))
        self.length = Choice("Length", "Where the file says how long each event lasts.")
        self.length_columns = NamePicker("Length column", "The column that gives the length.", None)
        self._form.addRow(_heading("Columns", 0))
        height = self.length.sizeHint().height()
        for role, picker in self.roles.items():
            self._form.addRow(role_label(role, height), picker)
            picker.chosen.connect(partial(self._change_role, role))
            for field in (each for each in _SWITCHES if _role_of(each) == role):
                self._form.addRow("", self.switches[field])
        self._form.addRow(role_label("length", height), self.length)
        self._form.addRow("", self.length_columns)
        self.length.chosen.connect(self._choose_length)
        self.length_columns.chosen.connect(self._change_length)

    def _add_times(self) -> None:
        self.time_format = Choice(
            "Time format",
            "Choose how times are written, or type a pattern such as %d/%m/%Y %H:%M.",
            editable=True,
        )
        self.time_unit = Choice("Time unit", "What numeric times count, so that you can type 30s.")
        self.time_zone = Choice(
            "Time zone",
            "Choose or type the zone of the times that have no offset. They are then shown in UTC.",
            editable=True,
        )
        self.ties = Choice("Ties", "Whether a later row with the same time follows an earlier one.")
        self._meaning = text_label(role="muted", wrap=True)
        self._form.addRow(_heading("Times", 8))
        self._add("time_format", self._change)
        self._form.addRow(self._meaning)
        for field in ("time_unit", "time_zone", "ties"):
            self._add(field, self._change)

    def _add_file(self) -> None:
        self.file_layout = Choice("Layout", "How the file arranges its events.")
        self.sheet = NamePicker("Sheet", "A sheet or an archive's file that holds the log.", None)
        self.delimiter = Choice("Delimiter", "What lies between the cells of a row.", editable=True)
        self.encoding = Choice(
            "Encoding", "Change this if accented letters look wrong.", editable=True
        )
        self.header_row = described(
            QSpinBox(maximum=10_000),
            "Header row",
            "The row that names the columns. Rows above it are passed over.",
        )
        self.header_row.setSpecialValueText("None")
        self.header_row.setKeyboardTracking(False)
        self._form.addRow(_heading("File", 8))
        self._form.addRow("Layout", self.file_layout)
        self.file_layout.chosen.connect(partial(self._change_table, "layout"))
        self._form.addRow("Sheet", self.sheet)
        self.sheet.chosen.connect(partial(self._change_table, "sheet"))
        for field in ("delimiter", "encoding"):
            self._add(field, self._change_table)
        self._form.addRow("Header row", self.header_row)
        self.header_row.valueChanged.connect(partial(self._change_table, "header_row"))

    def _add(self, field: str, change: Callable[[str, Any], None]) -> None:
        box = getattr(self, field)
        self._form.addRow(box.accessibleName(), box)
        box.chosen.connect(partial(change, field))

    def _present_columns(self, preview: FilePreview) -> None:
        resolved, table, clock = self._resolved, preview.table, preview.clock
        for role, picker in self.roles.items():
            picker.offer(self._columns, getattr(resolved, role))
            picker.setEnabled(table is not None)
        events = preview.events
        labels = None if events is None else events.get_column("event", default=None)
        is_useful = {
            "templates": labels is not None and labels.str.contains("[0-9].* | .*[0-9]").any(),
            "case_per_file": self._file_count > 1 or bool(table and table.part_column),
            "case_per_restart": clock is not None and (not clock.is_date or clock.lacks == "date"),
        }
        for field, box in self.switches.items():
            is_on = getattr(resolved, field) or (field == "templates" and self._has_templates())
            box.setChecked(is_on)
            self._form.setRowVisible(box, is_on or is_useful[field])
        self.length.setEnabled(table is not None)
        self._show_length(next((role for role in LENGTH_ROLES if getattr(resolved, role)), None))

    def _has_templates(self) -> bool:
        """A program's log is read with a column of them."""
        return self._resolved.event == ("template",) and "message" in self._columns

    def _show_length(self, role: str | None) -> None:
        self._length_role = role
        self.length.offer(_LENGTHS, role)
        self.length_columns.offer(self._columns, getattr(self._resolved, role) if role else ())
        self.length_columns.more.setVisible(role == "end_time")
        self._form.setRowVisible(self.length_columns, role is not None)

    def _present_times(self, preview: FilePreview) -> None:
        given, clock = self._given, preview.clock
        self.time_format.offer({None: "Automatic", **TIME_FORMATS}, given.time_format)
        self._meaning.setText(f"Read as {preview.time_meaning}")
        guessed_unit = None if given.time_unit or not clock else clock.unit
        self.time_unit.offer(
            _UNITS if guessed_unit else {None: "Not known", **_UNITS},
            given.time_unit or guessed_unit,
        )
        self.time_zone.offer({None: "As written", **{z: z for z in _ZONES}}, given.time_zone)
        of_format = preview.table.found.ties if preview.table else None
        self.ties.offer(_TIES, given.ties or of_format or "simultaneous")
        is_numbers = preview.time_meaning.startswith("numbers")
        has_dates = clock is None or (clock.is_date and not clock.lacks and not is_numbers)
        self._form.setRowVisible(self._meaning, preview.time_meaning not in ("", "dates"))
        self._form.setRowVisible(self.time_unit, is_numbers or bool(given.time_unit))
        self._form.setRowVisible(self.time_zone, has_dates or bool(given.time_zone))
        for control in (self.time_format, self.time_zone, self.ties):
            control.setEnabled(bool(self._resolved.time))

    def _present_file(self, preview: FilePreview) -> None:
        given, table = self._given, preview.table
        found = table.found if table else ReadOptions()
        self.file_layout.offer(
            _LAYOUTS, given.layout or found.layout or ("rows" if table else None)
        )
        self.sheet.offer(table.sheets if table else (), found.sheet or given.sheet)
        self.delimiter.offer(_DELIMITERS, given.delimiter or found.delimiter)
        encoding = given.encoding or found.encoding or "UTF-8"
        if encoding.lower().startswith("utf"):
            encoding = encoding.upper().removesuffix("-SIG")
        self.encoding.offer({name: name for name in _ENCODINGS}, encoding)
        self.header_row.blockSignals(True)
        self.header_row.setValue((found if given.header_row is None else given).header_row or 0)
        self.header_row.blockSignals(False)
        # A file that could not be read keeps the controls that might help.
        shown = {
            self.sheet: table is not None and len(table.sheets) > 1,
            self.delimiter: table is None or found.delimiter is not None,
            self.encoding: table is None or not (table.sheets or table.format_name == "Parquet"),
            self.header_row: table is None or found.header_row is not None,
        }
        for control, is_shown in shown.items():
            self._form.setRowVisible(control, is_shown)

    def _change(self, field: str, value: Any) -> None:
        self._announce(replace(self._given, **{field: value}))

    def _switch(self, field: str, _checked: bool = False) -> None:
        is_on = self.switches[field].isChecked()
        changes: dict[str, Any] = {field: is_on}
        if field == "templates":
            changes["no_templates"] = not is_on
            if self._has_templates():
                changes["event"] = ("message",)
        self._announce(replace(self._given, **changes))

    def _change_table(self, field: str, value: Any) -> None:
        """Other cells mean other columns, so their roles are guessed afresh."""
        given = self._given
        kept = ReadOptions(ties=given.ties, encoding=given.encoding, sheet=given.sheet)
        if field not in ("sheet", "layout"):
            kept = replace(
                kept, delimiter=given.delimiter, header_row=given.header_row, layout=given.layout
            )
        self._announce(replace(kept, **{field: value}))

    def _change_role(self, role: str, names: tuple[str, ...]) -> None:
        """The other roles stay as they are shown, unless this one takes their column."""
        fields: dict[str, Any] = {}
        for each in ROLES:
            shown = getattr(self._resolved, each)
            fields[each] = names if each == role else tuple(n for n in shown if n not in names)
            if each != "event":
                fields[f"no_{each}"] = not (names if each == role else shown)
        if fields["time"] != self._resolved.time:
            fields |= {"time_format": None, "time_unit": None, "time_zone": None}
            fields |= {"end_time": (), "duration": ()}
        if set(names) & set(self._given.state):
            fields["state"] = ()
        fields["templates"] = self._resolved.templates and fields["event"] == self._resolved.event
        self._announce(replace(self._given, **fields))

    def _choose_length(self, role: str | None) -> None:
        self._show_length(role)
        if role is None:
            self._change_length(())
        else:
            self.length_columns.boxes[0].setFocus()

    def _change_length(self, names: tuple[str, ...]) -> None:
        fields: dict[str, Any] = {r: names * (r == self._length_role) for r in LENGTH_ROLES}
        self._announce(replace(self._given, **fields, no_end=not names, no_state=not names))

    def _announce(self, options: ReadOptions) -> None:
        self._given = options
        self.changed.emit(options)


def _role_of(switch: str) -> str:
    return "event" if switch == "templates" else "case"


def _heading(text: str, space_above: int) -> QWidget:
    label = text_label(text, "heading")
    label.setContentsMargins(0, space_above, 0, 0)
    label.setIndent(0)
    return label
