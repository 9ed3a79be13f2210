"""A few buttons that float over the foot of a plot, beside a word on what they act on."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QFrame, QWidget

from episode_studio.gui.widgets import paint, row_in, text_label

_MARGIN = 6


class FloatingBar(QFrame):
    def __init__(self, plot: QWidget, *buttons: QWidget) -> None:
        super().__init__(plot, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text = text_label(role="muted")
        self.text.setFont(paint.plot_font(self.font()))
        self.text.setContentsMargins(4, 0, 6, 0)
        row = row_in(self, spacing=2, margins=(3, 3, 3, 3))
        for part in (self.text, *buttons):
            row.addWidget(part)
        self.hide()

    def show_in(self, area: QRectF, middle: float) -> None:
        """Centred on `middle`, as far as `area` allows."""
        self.show()
        self.adjustSize()
        left = max(middle - self.width() / 2, area.left() + _MARGIN)
        left = min(left, area.right() - self.width() - _MARGIN)
        self.move(int(left), int(area.bottom()) - self.height() - _MARGIN)
