"""A part of the side bar that folds away under its title."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets import column_in, toggle_button


class Section(QWidget):
    def __init__(self, title: str, content: QWidget, role: str = "section") -> None:
        super().__init__()
        self.header = toggle_button("chevron-down", title, "Fold or unfold this part")
        self.header.setText(title)
        self.header.setChecked(True)
        self.header.setProperty("role", role)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._body = content
        column = column_in(self, spacing=0)
        column.addWidget(self.header, alignment=Qt.AlignmentFlag.AlignTop)
        column.addWidget(self._body, 1)
        self.header.toggled.connect(self._fold)
        self._fold(True)

    def _fold(self, is_open: bool) -> None:
        self.header.setIcon(theme.icon("chevron-down" if is_open else "chevron-right", "muted"))
        self._body.setVisible(is_open)
