"""What the user sees of a fault in the program."""

import platform
import traceback

from PySide6.QtCore import qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from episode_studio import __version__
from episode_studio.gui.widgets import described, push_button, text_label

_MOST_FAULTS = 5  # a fault in painting repeats with every frame


def versions() -> str:
    return (
        f"Episode Studio {__version__}, Python {platform.python_version()}, Qt {qVersion()}, "
        f"{platform.platform()}"
    )


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self._faults: list[str] = []
        self.details = described(QPlainTextEdit(readOnly=True), "Details", "What went wrong, where")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy = push_button("Copy details", "Copy them, to put in a report of the fault")
        self.copy.clicked.connect(self._copy)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.copy, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        heading = text_label("The last step failed through a fault in the program.", "heading")
        comfort = text_label("Your work is still open, and can be saved.")
        for part in (heading, comfort, self.details, buttons):
            column.addWidget(part)
        self.resize(680, 380)

    def add(self, error: BaseException) -> None:
        """Show the dialog, unless this very fault has been shown already."""
        fault = "".join(traceback.format_exception(error))
        if self._faults[-1:] != [fault]:
            self._faults = [*self._faults, fault][-_MOST_FAULTS:]
            self.details.setPlainText("\n".join([*reversed(self._faults), versions()]))
            self.show()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
