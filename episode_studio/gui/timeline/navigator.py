"""Keeps the canvas showing what the state holds: the log, a case, the selection, the stop."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from episode_studio.events.log import EventLog
from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.highlights import Highlighting
from episode_studio.gui.timeline.scene import Scene, bare_scene, revised
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.worker import Worker


class Navigator(QObject):
    def __init__(self, state: State, canvas: Canvas, highlighting: Highlighting) -> None:
        super().__init__(canvas)
        self._state, self._canvas, self._highlighting = state, canvas, highlighting
        self._indexer, self._reviser = Worker(self), Worker(self)
        self._log: EventLog | None = None
        self.case: int | None = None
        self._case_is_the_users = False  # otherwise stepping led there, and leaving it ends that
        self._wish: Viewport | None = None  # where to go once the scene is ready
        state.log_changed.connect(self._log_changed)
        highlighting.changed.connect(self._revise)
        state.selection.current_changed.connect(self._current_changed)
        self._log_changed()

    def show_case(self, case: int | None, viewport: Viewport | None = None) -> None:
        self.case, self._case_is_the_users, self._wish = case, case is not None, viewport
        self._state.selection.set_current(None)

    def step_case(self, by: int) -> None:
        if self._log is not None and self._log.case_count > 1:
            case = min(by, 0) if self.case is None else self.case + by
            self.show_case(case % self._log.case_count)

    def step(self, by: int) -> None:
        """In a case that the user chose, stepping begins there."""
        selection, log = self._state.selection, self._log
        if selection.current is None and self.case is not None and log and selection.stops:
            firsts, edge = selection.stops.firsts, log.case_starts[self.case + (by < 0)]
            order = np.argsort(firsts, kind="stable")
            place = np.searchsorted(firsts[order], edge) + min(by, 0)
            selection.set_current(int(order[place % len(order)]))
        else:
            selection.step(by)

    def fit_selection(self) -> None:
        scene = self._canvas.scene
        marks = [each.marks for each in scene.chains if len(each.occurrences)] if scene else []
        if marks:
            first, last = min(each.first for each in marks), max(each.last for each in marks)
            self._canvas.move_to(self._around(first, last, 0.04), glide=True)

    def _log_changed(self) -> None:
        if (log := self._state.log) is self._log:
            return
        self._log, self.case, self._wish = log, None, None
        self._reviser.cancel()
        self._canvas.stop = None
        self._canvas.show_scene(None)
        if log is None:
            self._indexer.cancel()
        else:
            self._indexer.run(lambda _: bare_scene(log), self._indexed)

    def _indexed(self, scene: Scene) -> None:
        self._canvas.show_scene(scene)
        self._revise()

    def _current_changed(self) -> None:
        stop, log = self._highlighting.stop, self._log
        if stop is not None and log is not None:
            first, last = log.times[stop.events[[0, -1]]].tolist()
            self._wish = self._around(first, last + stop.wait, 0.5)
            if log.case_count > 1 and (case := int(log.cases_of(stop.events)[0])) != self.case:
                self.case, self._case_is_the_users = case, False
        elif not self._case_is_the_users:
            self.case = None
        self._revise()

    def _around(self, first: int, last: int, margin: float) -> Viewport:
        """A moment is shown with k on each side, or with a little of the log."""
        if first == last:
            item, span = self._state.selection.first, self._canvas.whole.span
            room = int(min((item.k if item else None) or span / 50, span))
            return Viewport.around(first - room, last + room)
        return Viewport.around(first, last, margin)

    def _revise(self) -> None:
        if (scene := self._canvas.scene) is None:
            return
        shown = scene.events.case, tuple(chains.highlight for chains in scene.chains), scene.overlay
        wanted = self.case, self._highlighting.all, self._highlighting.overlay
        if shown == wanted:
            self._reviser.cancel()
            self._show(scene)
        else:
            self._reviser.run(partial(revised, scene, *wanted), self._show)

    def _show(self, scene: Scene) -> None:
        canvas = self._canvas
        is_same_case = canvas.scene is not None and canvas.scene.events is scene.events
        is_new = canvas.scene is None or _names(canvas.scene) != _names(scene)
        canvas.stop = self._highlighting.stop
        canvas.show_scene(scene)
        if self._wish is not None:
            canvas.move_to(self._wish, glide=is_same_case)
            if canvas.stop is not None:
                canvas.scroll_to(0)
        elif is_new and not any(len(each.seen_in(canvas.viewport)) for each in scene.chains):
            self.fit_selection()
        self._wish = None


def _names(scene: Scene) -> list[str]:
    return [chains.highlight.name for chains in scene.chains]
