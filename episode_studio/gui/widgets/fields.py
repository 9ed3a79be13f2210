"""Fields for settings. Each sends `edited` with its value, None if it is empty."""

from collections.abc import Mapping

from PySide6.QtCore import QRegularExpression, QStringListModel, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QButtonGroup, QComboBox, QCompleter, QLineEdit, QPushButton, QWidget

from episode_studio.errors import InputError
from episode_studio.events.clock import SECONDS_IN, split_duration
from episode_studio.events.log import EventLog
from episode_studio.gui.widgets import described, push_button, row_in

_MOST_COMPLETIONS = 10_000


class TextField(QLineEdit):
    edited = Signal(object)

    def __init__(self, name: str, tip: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        described(self, name, tip)
        self.textEdited.connect(self._announce)

    def value(self) -> object:
        return self.text().strip() or None

    def set_value(self, value: object) -> None:
        if value != self.value():  # else leave the cursor, and the user's spelling, alone
            self.setText("" if value is None else str(value))

    def _announce(self) -> None:
        self.edited.emit(self.value())


class CountField(TextField):
    def __init__(self, name: str, tip: str, placeholder: str = "") -> None:
        super().__init__(name, tip, placeholder)
        self.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), self))

    def value(self) -> int | None:
        return int(self.text()) if self.text() else None


class LabelField(TextField):
    """An event type, completed as it is typed."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, "any event")
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self, filterMode=Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        completer.activated.connect(self._announce)

    def offer(self, names: tuple[str, ...]) -> None:
        self._names.setStringList(names[:_MOST_COMPLETIONS])


class DurationField(QWidget):
    """A number and, if the log's times have a known unit, a choice of unit. `30s` can be typed."""

    edited = Signal(object)

    def __init__(self, name: str, tip: str, placeholder: str = "") -> None:
        super().__init__()
        self.number = described(QLineEdit(placeholderText=placeholder), name, tip)
        self.unit = described(QComboBox(), f"Unit of {name}", "The unit of the number beside it")
        self.unit.addItems(list(SECONDS_IN))
        self._own_unit: str | None = None
        row = row_in(self, spacing=4)
        row.addWidget(self.number, 1)
        row.addWidget(self.unit)
        self.setFocusProxy(self.number)
        self.number.textEdited.connect(self._announce)
        self.number.editingFinished.connect(lambda: self._show(self._value))
        self.unit.activated.connect(self._announce)
        self._value: str | None = None

    def set_log_unit(self, unit: str | None) -> None:
        self._own_unit = unit
        self.unit.setVisible(unit is not None)
        self.unit.setCurrentText(unit or "s")
        self._show(self._value)

    def set_value(self, value: str | None) -> None:
        if value != self._value:
            self._value = value
            self._show(value)

    def _show(self, value: str | None) -> None:
        text = value or ""
        if (parts := _parts(text)) is not None and self._own_unit is not None:
            text = parts[0]
            self.unit.setCurrentText(parts[1] or self._own_unit)
        self.number.setText(text)

    def _announce(self) -> None:
        text = self.number.text().strip()
        parts = _parts(text)
        if parts is not None and parts[1] is not None:
            self.unit.setCurrentText(parts[1])
        elif parts is not None and self._own_unit is not None:
            text += self.unit.currentText()
        self._value = text or None
        self.edited.emit(self._value)


class SuggestedDuration(DurationField):
    """While it is empty it shows the suggestion in grey, whose unit is the one offered."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.number.setFixedWidth(76)
        self._log: EventLog | None = None

    def show_setting(self, typed: str | None, suggested: str | None, log: EventLog | None) -> None:
        if log is not self._log:
            self._log = log
            self.set_log_unit(None if log is None else log.clock.unit)
        self.set_value(typed)
        if typed is None:
            number, unit = split_duration(suggested) if suggested else ("auto", None)
            self.number.setPlaceholderText(str(number))
            self.unit.setCurrentText(unit or self.unit.currentText())


def _parts(duration: str) -> tuple[str, str | None] | None:
    try:
        number, unit = split_duration(duration)
    except InputError:
        return None  # mining says what is wrong with it
    return f"{number:f}", unit


class Switch(QWidget):
    """A row of buttons of which one is down, at first the first."""

    edited = Signal(object)

    def __init__(self, options: Mapping[str, tuple[str, str]]) -> None:
        """`options` gives each value its text and its tooltip."""
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        group = QButtonGroup(self)
        row = row_in(self, spacing=0)
        for value, (text, tip) in options.items():
            role = {0: "left", len(options) - 1: "right"}.get(len(self.buttons), "middle")
            button = push_button(text, tip, role)
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, value=value: self.edited.emit(value))
            group.addButton(button)
            row.addWidget(button, 1)
            self.buttons[value] = button
        self.set_value(next(iter(options)))

    def value(self) -> str:
        return next(value for value, button in self.buttons.items() if button.isChecked())

    def set_value(self, value: str) -> None:
        self.buttons[value].setChecked(True)
