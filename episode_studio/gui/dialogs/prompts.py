"""Short questions and messages, and the choice of files."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QInputDialog,
    QMessageBox,
    QWidget,
)


def present(dialog: QDialog) -> None:
    """Open a dialog over its window, and delete it when it closes."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def form_in(dialog: QDialog) -> QFormLayout:
    form = QFormLayout(dialog, horizontalSpacing=16)
    form.setVerticalSpacing(12)
    form.setContentsMargins(18, 16, 18, 14)
    return form


def dialog_buttons(
    dialog: QDialog, accept: str, then: Callable[[], None] | None = None
) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
    buttons.accepted.connect(then or dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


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


def confirm(parent: QWidget, text: str, then: Callable[[], object]) -> None:
    button = QMessageBox.StandardButton
    box = message_box(parent, QMessageBox.Icon.Question, text)
    box.setStandardButtons(button.Yes | button.No)
    box.setDefaultButton(button.No)
    box.finished.connect(lambda answer: answer == button.Yes.value and then())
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


def ask_files(parent: QWidget, title: str, then: Callable[[list[str]], None]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    present(dialog)


def ask_where_to_save(
    parent: QWidget,
    title: str,
    stem: str,
    formats: Mapping[str, str],
    then: Callable[[str], None],
    also: Collection[str] = (),
) -> None:
    """`formats` names each extension. A name that ends in none of them, nor in one of `also`, gets
    that of the chosen format."""

    def chosen(paths: list[str]) -> None:
        if Path(paths[0]).suffix.lower() in (*formats, *also):
            then(paths[0])
        # Qt takes the end of `line_k0.5` for an extension, and so has asked about another file.
        elif (path := Path(f"{paths[0]}.{dialog.defaultSuffix()}")).exists():
            confirm(parent, f"{path.name} already exists. Replace it?", partial(then, str(path)))
        else:
            then(str(path))

    dialog = _file_dialog(parent, title, chosen)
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
