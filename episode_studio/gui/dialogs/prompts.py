"""Short questions and messages, and the choice of files."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget


def present(dialog: QDialog) -> None:
    """Open a dialog over its window, and delete it when it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Episode Studio", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def tell(parent: QWidget, text: str) -> None:
    present(message_box(parent, QMessageBox.Icon.Warning, text))


def ask_to_save(
    parent: QWidget, title: str, save: Callable[[], object], discard: Callable[[], object]
) -> None:
    button = QMessageBox.StandardButton
    text = f"Save your work on {title} as a project?\n\nOtherwise its changes will be lost."
    box = message_box(parent, QMessageBox.Icon.Question, text)
    box.setStandardButtons(button.Save | button.Discard | button.Cancel)
    box.setDefaultButton(button.Save)
    answers = {button.Save.value: save, button.Discard.value: discard}
    box.finished.connect(lambda answer: answer in answers and answers[answer]())
    present(box)


def ask_to_stop_export(parent: QWidget, stop: Callable[[], object]) -> None:
    button = QMessageBox.StandardButton
    text = "An export is still running. Stop it and quit?\n\nIts file will not be written."
    box = message_box(parent, QMessageBox.Icon.Question, text)
    box.setStandardButtons(button.Yes | button.No)
    box.setDefaultButton(button.No)
    box.finished.connect(lambda answer: answer == button.Yes.value and stop())
    present(box)


def ask_text(
    parent: QWidget, title: str, question: str, text: str, then: Callable[[str], None]
) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(then)
    present(dialog)


def ask_files(parent: QWidget, then: Callable[[list[str]], None]) -> None:
    dialog = _file_dialog(parent, "Open logs or a project", then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    present(dialog)


def ask_where_to_save(
    parent: QWidget, title: str, stem: str, formats: Mapping[str, str], then: Callable[[str], None]
) -> None:
    """`formats` names each extension. A file name without one gets that of the chosen format."""
    dialog = _file_dialog(parent, title, lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(stem + next(iter(formats)))
    present(dialog)


def _file_dialog(parent: QWidget, title: str, then: Callable[[list[str]], None]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))

    def chosen() -> None:
        paths = dialog.selectedFiles()
        QSettings().setValue("folder", str(Path(paths[0]).parent))
        then(paths)

    dialog.accepted.connect(chosen)
    return dialog
