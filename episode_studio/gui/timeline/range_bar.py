"""Floats over the lanes while a range is marked, and offers what can be done with it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import described, icon_button, paint, text_label

_MARGIN = 6


class RangeBar(QFrame):
    def __init__(self, state: State, canvas: Canvas) -> None:
        super().__init__(canvas, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._state, self._canvas = state, canvas
        self.mine = QPushButton("Mine only this range")
        self.mine.setProperty("role", "primary")
        tip = "Leave out every event before and after the range, in all cases, and mine again."
        described(self.mine, "Mine only this range", tip)
        self.zoom = icon_button("magnify-plus-outline", "Zoom to the range", "Zoom to the range")
        self.clear = icon_button("close", "Clear the range", "Clear the range (Esc)")
        self.ends = text_label(role="muted")
        self.ends.setFont(paint.plot_font(self.font()))
        self.ends.setContentsMargins(4, 0, 6, 0)
        self._named: tuple[int, int] | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(3, 3, 3, 3)
        row.setSpacing(2)
        row.addWidget(self.ends)
        for button in (self.mine, self.zoom, self.clear):
            row.addWidget(button)
        self.mine.clicked.connect(self._mine)
        self.zoom.clicked.connect(self._zoom)
        self.clear.clicked.connect(self._clear)
        canvas.changed.connect(self._follow)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()

    def _follow(self) -> None:
        """Under the middle of the range, as far as the lanes reach."""
        frame, ends = self._canvas.frame(), self._canvas.range
        if frame is None or ends is None or self._canvas.is_marking:
            self._named = None
            self.hide()
        else:
            if ends != self._named:
                self._named = ends
                self.ends.setText(
                    "from {}\nto {}".format(*map(frame.scene.log.clock.time_text, ends))
                )
            self.show()
            self.adjustSize()
            area, left = frame.area, (frame.x(ends[0]) + frame.x(ends[1]) - self.width()) / 2
            left = min(max(left, area.left() + _MARGIN), area.right() - self.width() - _MARGIN)
            self.move(int(left), int(area.bottom()) - self.height() - _MARGIN)

    def _mine(self) -> None:
        scene, ends = self._canvas.scene, self._canvas.range
        if scene is not None and ends is not None:
            start, end = map(scene.log.clock.time_text, ends)
            preparation = replace(self._state.project.preparation, start=start, end=end)
            self._state.work.set_preparation(preparation, "mine only a range")

    def _zoom(self) -> None:
        if self._canvas.range is not None:
            self._canvas.move_to(Viewport.around(*self._canvas.range, margin=0.05), glide=True)

    def _clear(self) -> None:
        self._canvas.set_range(None)
        self._canvas.setFocus()
