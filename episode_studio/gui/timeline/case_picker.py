"""Chooses one case by typing, since a list of half a million would not do."""

import numpy as np
from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.widgets import described

_MOST_OFFERED = 2_000


class CasePicker(QLineEdit):
    picked = Signal(object)  # the case's number, or None for all

    def __init__(self) -> None:
        super().__init__()
        self._log: EventLog | None = None
        self._case: int | None = None
        self._offers = QStringListModel(self)
        self.offering = QCompleter(self._offers, self)
        self.offering.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offering.setMaxVisibleItems(12)
        self.offering.setWidget(self)
        self.offering.activated.connect(self._pick)
        self.setClearButtonEnabled(True)
        listing = self.addAction(theme.icon("menu-down"), QLineEdit.ActionPosition.LeadingPosition)
        listing.setToolTip("List the cases")
        listing.triggered.connect(self._offer_all)
        self.textEdited.connect(self._edited)
        self.returnPressed.connect(self._entered)
        self.editingFinished.connect(self._show_name)
        described(self, "Case", "Type a case's name to see it alone. Clear it to see all cases.")

    def show_case(self, log: EventLog, case: int | None) -> None:
        is_new = (log, case) != (self._log, self._case)
        self._log, self._case = log, case
        self.setPlaceholderText(f"All {log.case_count:,} cases")
        if is_new:
            self._show_name()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._offer_all()
        else:
            super().keyPressEvent(event)

    def _show_name(self) -> None:
        log, case = self._log, self._case
        self.setText("" if log is None or case is None else log.case_names[case])

    def _matches(self, text: str) -> list[str]:
        """The name itself first, then from short to long, which puts numbers in order."""
        if self._log is None:
            return []
        names = self._log.case_names
        names = names.filter(names.str.contains_any([text], ascii_case_insensitive=True))
        exact = names.filter(names == text).to_list()
        shortest = np.argsort(names.str.len_bytes().to_numpy(), kind="stable")[:_MOST_OFFERED]
        return list(dict.fromkeys(exact + names.gather(shortest).to_list()))

    def _offer(self, text: str) -> None:
        self._offers.setStringList(self._matches(text))
        self.offering.complete()

    def _offer_all(self) -> None:
        self.setFocus()
        self._offer("")

    def _edited(self, text: str) -> None:
        if text:
            self._offer(text)
        else:
            self.picked.emit(None)

    def _entered(self) -> None:
        if self.text() and (names := self._matches(self.text())):
            self._pick(names[0])

    def _pick(self, name: str) -> None:
        if self._log is not None:
            self._case = self._log.case_names.index_of(name)
            self._show_name()
            self.picked.emit(self._case)
