"""The import dialog's controls: every guess about one file, open to change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from episode_studio.gui.importing.rows_view import role_colour
from episode_studio.gui.widgets import described, icon_button, text_label
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.preview import FilePreview
from episode_studio.reading.roles import ROLES
from episode_studio.reading.times import TIME_FORMATS

_ROLES = {  # the tooltip, and the choice of no column
    "time": ("The column that says when each event happened.", "None: row order"),
    "event": ("The column that says what happened.", None),
    "case": ("The machine, patient or visit. No pattern crosses cases.", "None: one stream"),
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
_TIES = {"simultaneous": "Simultaneous", "row-order": "Row order"}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Spaces"}
_ENCODINGS = ("UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "cp932", "GB18030")


class _Choice(QComboBox):
    """Shows a value by its name. If it is editable, what is typed is a value too."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, *, editable: bool = False) -> None:
        super().__init__(editable=editable)
        described(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._shown = ""
        self.activated.connect(self._announce)
        if (field := self.lineEdit()) is not None:
            self.setCompleter(None)  # type: ignore[arg-type]
            field.editingFinished.connect(self._announce)

    def offer(self, names: Mapping[Any, str], value: str | None) -> None:
        self.clear()
        for each, name in (
            {value: value or ""} | dict(names) if value and value not in names else names
        ).items():
            self.addItem(name, each)
        self.setCurrentIndex(
            self.findData(value) if value is not None else 0 if None in names else -1
        )
        self._shown = self.currentText()
        if (field := self.lineEdit()) is not None:
            field.setCursorPosition(0)

    def _announce(self) -> None:
        text = self.currentText()
        if text != self._shown or not self.isEditable():
            self._shown = text
            index = self.findText(text) if self.isEditable() else self.currentIndex()
            self.chosen.emit(self.itemData(index) if index >= 0 else text or None)


class _Dot(QWidget):
    """The colour that a role's columns have in the tables."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role
        self.setFixedSize(10, 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(role_colour(self._role))
            painter.drawEllipse(0, 7, 9, 9)


class RolePicker(QWidget):
    """One column, or several that are joined."""

    chosen = Signal(tuple)

    def __init__(self, role: str) -> None:
        super().__init__()
        self.boxes: list[_Choice] = []
        self._role = role
        self._columns: Sequence[str] = ()
        self._names: tuple[str, ...] = ()
        self._stack = QVBoxLayout(spacing=3)
        self.more = icon_button("plus", f"Add a {role} column", "Join another column to this one.")
        self.more.clicked.connect(lambda: self.offer(self._columns, self._names, spare=True))
        row = QHBoxLayout(self, spacing=2)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(self._stack, 1)
        row.addWidget(self.more, alignment=Qt.AlignmentFlag.AlignTop)

    def offer(self, columns: Sequence[str], names: tuple[str, ...], *, spare: bool = False) -> None:
        self._columns, self._names = columns, names
        tip, nothing = _ROLES[self._role]
        values: list[str | None] = [*names, *[None] * (spare or not names)]
        while len(self.boxes) < len(values):
            box = _Choice(f"{self._role.title()} column {len(self.boxes) + 1}", tip)
            box.setPlaceholderText("Choose a column")
            box.chosen.connect(partial(self._choose, len(self.boxes)))
            self._stack.addWidget(box)
            if self.boxes:
                QWidget.setTabOrder(self.boxes[-1], box)
            self.boxes.append(box)
        for index, box in enumerate(self.boxes):
            box.setVisible(index < len(values))
            if index < len(values):
                first = "Not this one" if len(values) > 1 else nothing
                choices = ({None: first} if first else {}) | {name: name for name in columns}
                box.offer(choices, values[index])
        self.more.setEnabled(0 < len(names) < len(columns))
        if spare:
            self.boxes[len(names)].setFocus()

    def _choose(self, index: int, name: str | None) -> None:
        names = (*self._names[:index], name, *self._names[index + 1 :])
        self.chosen.emit(tuple(dict.fromkeys(each for each in names if each is not None)))


class OptionsForm(QWidget):
    changed = Signal(object)  # the new ReadOptions

    def __init__(self) -> None:
        super().__init__()
        self._given = self._resolved = ReadOptions()
        self.roles = {role: RolePicker(role) for role in ROLES}
        self.time_format = _Choice(
            "Written as",
            "Choose how times are written, or type a pattern such as %d/%m/%Y %H:%M.",
            editable=True,
        )
        self.time_unit = _Choice(
            "Unit", "What numeric times count, so that you can type 30s or 2h."
        )
        self.ties = _Choice(
            "Equal times", "Whether a later row with the same time follows an earlier one."
        )
        self.sheet = _Choice("Sheet", "The sheet of the workbook that holds the log.")
        self.delimiter = _Choice(
            "Separator", "What lies between the cells of a row.", editable=True
        )
        self.encoding = _Choice(
            "Encoding", "Change this if accented letters look wrong.", editable=True
        )
        self.header_row = described(
            QSpinBox(
                prefix="Row ", specialValueText="None", maximum=10_000, keyboardTracking=False
            ),
            "Header",
            "The row that names the columns. Rows above it are passed over.",
        )
        self._meaning = text_label(role="muted", wrap=True)
        self._file_heading = _heading("File", 10)
        self._form = QFormLayout(self, verticalSpacing=6)
        self._form.setContentsMargins(0, 0, 4, 0)
        self._form.addRow(_heading("Columns", 0))
        for role, picker in self.roles.items():
            self._form.addRow(_role_label(role, self.ties.sizeHint().height()), picker)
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
        self.ties.offer(_TIES, given.ties)
        self.sheet.offer({name: name for name in table.sheets} if table else {}, found.sheet)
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

    def _add(self, box: _Choice, field: str, change: Callable[[str, Any], None]) -> None:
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


def _role_label(role: str, height: int) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder, spacing=5)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(_Dot(role))
    row.addWidget(text_label(role.title()))
    holder.setFixedHeight(height)
    return holder
