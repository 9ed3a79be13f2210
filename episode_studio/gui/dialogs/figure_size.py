"""Asks how large a figure, and its text, are to be on paper."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QWidget

from episode_studio.gui.app.figures import FigureSize
from episode_studio.gui.dialogs.prompts import dialog_buttons, form_in
from episode_studio.gui.widgets import described

_FIELDS = {  # of FigureSize: name, unit, least, most
    "width": ("Width", " cm", 6, 60),
    "height": ("Height", " cm", 4, 60),
    "font_size": ("Font size", " pt", 5, 24),
}


class FigureSizeDialog(QDialog):
    """It opens with the sizes that were last used."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save figure")
        form, self.boxes = form_in(self), {}
        for key, (name, unit, least, most) in _FIELDS.items():
            box = QDoubleSpinBox(minimum=least, maximum=most, decimals=1, suffix=unit)
            last = QSettings().value(f"figure/{key}", getattr(FigureSize(), key), float)
            box.setValue(last if isinstance(last, float) else least)
            self.boxes[key] = described(box, name, f"{name} of the figure when it is printed")
            form.addRow(name, box)
        form.addRow(dialog_buttons(self, "Save…"))
        self.accepted.connect(self._remember)

    @property
    def figure_size(self) -> FigureSize:
        return FigureSize(**{key: box.value() for key, box in self.boxes.items()})

    def _remember(self) -> None:
        for key, box in self.boxes.items():
            QSettings().setValue(f"figure/{key}", box.value())
