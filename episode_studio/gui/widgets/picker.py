"""A button that opens a list of choices, which typing narrows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
    QWidgetAction,
)

from episode_studio.drawing.titles import shortened
from episode_studio.gui import theme
from episode_studio.gui.widgets import column_in, described, set_role, text_label, with_native_keys
from episode_studio.gui.widgets.paint import shortened_to

MOST_LISTED = 200  # under one heading; searching reaches the rest
_WIDEST_TEXT = 250
_LIST_SIZE = (340, 300)
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Choice(NamedTuple):
    text: str
    pick: Callable[[bool], None] | None = None  # is told whether Ctrl was held; None: a heading
    is_picked: bool = False


def section(heading: str, choices: Iterable[Choice], search: str) -> Iterator[Choice]:
    """The choices that hold the searched text, under their heading if there are any."""
    found = (each for each in choices if search.casefold() in each.text.casefold())
    if listed := list(islice(found, MOST_LISTED)):
        yield from [Choice(heading)] * bool(heading) + listed


def toggled(names: tuple[str, ...], name: str, adds: bool) -> tuple[str, ...]:
    """What a click on a name leaves picked."""
    if not adds:
        return (name,)
    return tuple(each for each in names if each != name) if name in names else (*names, name)


class _Search(QLineEdit):
    """Leaves the keys that move through a list to that list."""

    def __init__(self, choices: QListWidget) -> None:
        super().__init__(placeholderText="Search")
        self._choices = choices

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._choices.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._choices.currentRow() >= 0:
                self._choices.itemClicked.emit(self._choices.currentItem())
        else:
            super().keyPressEvent(event)


class Picker(QPushButton):
    def __init__(
        self,
        name: str,
        prompt: str,
        tip: str,
        several: str,
        offer: Callable[[str], Iterable[Choice]],
    ) -> None:
        """`offer` is given the searched text. `several` names what Ctrl can add."""
        super().__init__()
        described(self, name, tip)
        self._prompt, self._offer = prompt, offer
        self._choices: list[Choice] = []
        self.list = described(QListWidget(), f"{name}: choices", tip)
        self.list.setSpacing(2)
        self.list.setFixedSize(*_LIST_SIZE)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.search = described(_Search(self.list), f"{name}: search", "Type to narrow the list.")
        panel = QWidget()
        column = column_in(panel, margins=(8, 4, 8, 4))
        hint = text_label(with_native_keys(f"Hold Ctrl to pick several {several}."), "muted")
        for widget in (self.search, self.list, hint):
            column.addWidget(widget)
        self.popup = QMenu(self)
        action = QWidgetAction(self.popup)
        action.setDefaultWidget(panel)
        self.popup.addAction(action)
        self.clicked.connect(self._open)
        self.search.textEdited.connect(self.refill)
        self.list.itemClicked.connect(self._pick)

    def show_choice(self, text: str) -> None:
        """With nothing chosen yet, it stands out as the first step."""
        set_role(self, "" if text else "primary")
        text = shortened_to(_WIDEST_TEXT, text or self._prompt, self.font())
        self.setText(text.replace("&", "&&") + "  ▾")

    def refill(self) -> None:
        self._choices = list(self._offer(self.search.text().strip()))
        self.list.clear()
        for choice in self._choices:
            item = QListWidgetItem(shortened(choice.text, 200), self.list)
            font = item.font()
            font.setBold(choice.is_picked)
            item.setFont(font)
            if choice.pick is None:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setForeground(theme.colour("muted"))
            else:
                item.setText(("✓ " if choice.is_picked else "    ") + item.text())
        rows = (row for row, choice in enumerate(self._choices) if choice.pick is not None)
        self.list.setCurrentRow(next(rows, -1))

    def _open(self) -> None:
        self.search.clear()
        self.refill()
        self.popup.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.search.setFocus()

    def _pick(self, item: QListWidgetItem) -> None:
        row, adds = self.list.row(item), bool(QGuiApplication.keyboardModifiers() & _ADDING)
        if (pick := self._choices[row].pick) is None:
            return
        if not adds:
            self.popup.hide()
        pick(adds)
        if adds:
            scrolled = self.list.verticalScrollBar().value()
            self.refill()
            self.list.setCurrentRow(row)
            self.list.verticalScrollBar().setValue(scrolled)
