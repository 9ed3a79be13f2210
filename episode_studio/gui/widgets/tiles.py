"""A finding's numbers, each after its name, on as many lines as they need."""

from collections.abc import Mapping
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from episode_studio.gui import theme
from episode_studio.gui.widgets.paint import plot_font
from episode_studio.model.columns import MISSING, Column


class Tiles(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.values: Mapping[Column, str] = {}
        self.setFont(plot_font(self.font()))
        theme.signals.changed.connect(self._write)

    def show_values(self, values: Mapping[Column, str]) -> None:
        self.values = {column: text for column, text in values.items() if text != MISSING}
        self.setAccessibleName(", ".join(f"{c.full_title}: {t}" for c, t in self.values.items()))
        self.setToolTip(theme.plain("\n".join(f"{c.full_title}: {c.meaning}" for c in self.values)))
        self.setVisible(bool(self.values))
        self._write()

    def _write(self) -> None:
        muted = theme.colour("muted").name()
        pairs = (
            f'<font color="{muted}">{_unbroken(column.title)}</font>&nbsp;<b>{_unbroken(text)}</b>'
            for column, text in self.values.items()
        )
        self.setText("&nbsp;&nbsp; ".join(pairs))


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;").replace("-", "\N{NON-BREAKING HYPHEN}")
