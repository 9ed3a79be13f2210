"""The drop-down lists of the import dialog."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from episode_studio.gui.importing.rows_view import role_colour
from episode_studio.gui.widgets import described, icon_button, text_label


class Choice(QComboBox):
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
        if value and value not in names:
            self.addItem(value, value)
        for each, name in names.items():
            self.addItem(name, each)
        self.setCurrentIndex(self.findData(value) if value else 0 if None in names else -1)
        self._shown = self.currentText()
        if (field := self.lineEdit()) is not None:
            field.setCursorPosition(0)

    def _announce(self) -> None:
        text = self.currentText()
        if text != self._shown or not self.isEditable():
            self._shown = text
            index = self.findText(text) if self.isEditable() else self.currentIndex()
            self.chosen.emit(self.itemData(index) if index >= 0 else text or None)


class NamePicker(QWidget):
    """One column or sheet, or several that are joined. `nothing` names the choice of none."""

    chosen = Signal(tuple)

    def __init__(self, name: str, tip: str, nothing: str | None) -> None:
        super().__init__()
        self.boxes: list[Choice] = []
        self._name, self._tip, self._nothing = name, tip, nothing
        self._columns: Sequence[str] = ()
        self._names: tuple[str, ...] = ()
        self._stack = QVBoxLayout()
        self._stack.setSpacing(3)
        self.more = icon_button("plus", f"Add: {name}", "Join another to this one.")
        self.more.clicked.connect(lambda: self.offer(self._columns, self._names, spare=True))
        row = QHBoxLayout(self)
        row.setSpacing(2)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(self._stack, 1)
        row.addWidget(self.more, alignment=Qt.AlignmentFlag.AlignTop)

    def offer(self, columns: Sequence[str], names: tuple[str, ...], *, spare: bool = False) -> None:
        self._columns, self._names = columns, names
        values: list[str | None] = [*names, *[None] * (spare or not names)]
        while len(self.boxes) < len(values):
            box = Choice(f"{self._name} {len(self.boxes) + 1}", self._tip)
            box.setPlaceholderText(f"Choose a {self._name.split()[-1].lower()}")
            box.chosen.connect(partial(self._choose, len(self.boxes)))
            self._stack.addWidget(box)
            if self.boxes:
                QWidget.setTabOrder(self.boxes[-1], box)
            self.boxes.append(box)
        for index, box in enumerate(self.boxes):
            box.setVisible(index < len(values))
            if index < len(values):
                first = "Not this one" if len(values) > 1 else self._nothing
                choices = ({None: first} if first else {}) | {name: name for name in columns}
                box.offer(choices, values[index])
        self.more.setEnabled(0 < len(names) < len(columns))
        if spare:
            self.boxes[len(names)].setFocus()

    def _choose(self, index: int, name: str | None) -> None:
        names = (*self._names[:index], name, *self._names[index + 1 :])
        self.chosen.emit(tuple(dict.fromkeys(each for each in names if each is not None)))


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


def role_label(role: str, height: int) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setSpacing(5)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(_Dot(role))
    row.addWidget(text_label(role.title()))
    holder.setFixedHeight(height)
    return holder
