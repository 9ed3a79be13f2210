"""A field in which labels of the log are typed, with completion."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from episode_studio.gui.state import State
from episode_studio.gui.widgets import described
from episode_studio.mining.queries.label_search import SEPARATOR, labels_holding
from episode_studio.model.pattern import label_text

_MOST_OFFERED = 50


class LabelEdit(QLineEdit):
    """Offers the labels that hold what was typed since the last arrow or comma."""

    def __init__(self, state: State, placeholder: str, name: str, tip: str) -> None:
        super().__init__(placeholderText=placeholder, clearButtonEnabled=True, maxLength=2000)
        described(self, name, tip)
        self._state = state
        self._offered = QStringListModel(self)
        self.offerer = QCompleter(self._offered, self)
        self.offerer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offerer.setWidget(self)
        self.offerer.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def _last_word(self) -> str:
        return SEPARATOR.split(self.text())[-1].lstrip()

    def offers(self) -> list[str]:
        word, log = self._last_word(), self._state.log
        return labels_holding(word, log.label_names) if word and log is not None else []

    def _offer(self) -> None:
        offers, popup = self.offers(), self.offerer.popup()
        if popup is None:
            return
        if offers in ([], [self._last_word()]):
            popup.hide()
            return
        self._offered.setStringList(offers[:_MOST_OFFERED])
        popup.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        popup.setMinimumWidth(min(popup.sizeHintForColumn(0) + 20, 360))
        self.offerer.complete()

    def _complete(self, label: str) -> None:
        self.setText(self.text().removesuffix(self._last_word()) + label_text(label))
