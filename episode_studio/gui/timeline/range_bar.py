"""Floats over the lanes while a range is marked, and offers what can be done with it."""

from dataclasses import replace

from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.floating_bar import FloatingBar
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import icon_button, push_button


class RangeBar(FloatingBar):
    def __init__(self, state: State, canvas: Canvas) -> None:
        tip = "Leave out every event before and after the range, in all cases, and mine again."
        mine = push_button("Mine only this range", tip, "primary")
        zoom = icon_button("magnify-plus-outline", "Zoom to the range", "Zoom to the range")
        clear = icon_button("close", "Clear the range", "Clear the range (Esc)")
        super().__init__(canvas, mine, zoom, clear)
        self._state, self._canvas = state, canvas
        self.mine, self.zoom, self.clear = mine, zoom, clear
        self._named: tuple[int, int] | None = None
        self.mine.clicked.connect(self._mine)
        self.zoom.clicked.connect(self._zoom)
        self.clear.clicked.connect(self._clear)
        canvas.changed.connect(self._follow)

    def _follow(self) -> None:
        """Under the middle of the range, as far as the lanes reach."""
        canvas, ends = self._canvas, self._canvas.range
        if ends is None or canvas.is_marking or (frame := canvas.frame()) is None:
            self._named = None
            self.hide()
            return
        if ends != self._named:
            self._named = ends
            self.text.setText("from {}\nto {}".format(*map(frame.scene.log.clock.time_text, ends)))
        self.show_in(frame.area, (frame.x(ends[0]) + frame.x(ends[1])) / 2)

    def _mine(self) -> None:
        scene, ends = self._canvas.scene, self._canvas.range
        if scene is not None and ends is not None:
            start, end = map(scene.log.clock.time_text, ends)
            preparation = replace(self._state.work.project.preparation, start=start, end=end)
            self._state.work.set_preparation(preparation, "mine only a range")

    def _zoom(self) -> None:
        if self._canvas.range is not None:
            self._canvas.move_to(Viewport.around(*self._canvas.range, margin=0.05), glide=True)

    def _clear(self) -> None:
        self._canvas.set_range(None)
        self._canvas.setFocus()
